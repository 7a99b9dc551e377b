"""Reading settings, so that a slip stops the program with one line that names the variable."""

import os
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import environ

T = TypeVar("T")


def setting(name: str, parse: Callable[[str], T], default: T) -> T:
    """An empty variable is the same as none."""
    text = os.environ.get(name, "").strip()
    try:
        return parse(text) if text else default
    except ValueError as error:
        raise SystemExit(f"{name}: {error}") from None


def count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ValueError("this must be a whole number, 1 or more")
    return int(text)


def words(text: str) -> Sequence[str]:
    return text.replace(",", " ").split()


def origin(text: str) -> str:
    if not re.fullmatch(r"https?://[^/\s]+/?", text):
        raise ValueError("this must look like https://ladder.example.com, with no path")
    return text.rstrip("/")


def log_level(text: str) -> str:
    if text.lower() not in ("debug", "info", "warning", "error"):
        raise ValueError("this must be debug, info, warning or error")
    return text.upper()


def database(text: str) -> dict[str, Any]:
    if not text.startswith(("postgres://", "postgresql://", "sqlite://")):
        raise ValueError("this must look like postgres://user:password@host/name")
    return dict(environ.Env.db_url_config(text))

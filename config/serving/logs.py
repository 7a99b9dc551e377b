"""Logs as one JSON object a line, so that no text can forge a record."""

import logging
import os
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

import msgspec

STANDARD_ERROR = 2

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)
_access_log = logging.getLogger("ladderkeep.access")


class JsonFormatter(logging.Formatter):
    """Adds whatever a caller passed as `extra={"fields": {...}}`."""

    def format(self, record: logging.LogRecord) -> str:
        fields = getattr(record, "fields", {})
        if record.exc_info:
            fields = {**fields, "exception": self.formatException(record.exc_info)}
        return _line(record.levelname.lower(), record.name, record.getMessage(), fields).decode()


def log_request(fields: dict[str, Any]) -> None:
    """Past `logging`, whose records and locks cost a thirtieth of a request."""
    if _access_log.isEnabledFor(logging.INFO):
        with suppress(OSError):
            os.write(STANDARD_ERROR, _line("info", _access_log.name, "request", fields) + b"\n")


def _line(level: str, logger: str, message: str, fields: dict[str, Any]) -> bytes:
    head = {"time": datetime.now(UTC), "level": level, "logger": logger, "message": message}
    return msgspec.json.encode({**head, "requestId": request_id.get(), **fields})

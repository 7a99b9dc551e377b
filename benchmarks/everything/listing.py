"""An instance tells the benchmark in this form what it serves."""

from typing import Any

from msgspec import Struct

# This is the user name of the superuser.
HOST = "host"


class Route(Struct):
    path: str
    is_post: bool
    example: dict[str, Any]


class Page(Struct):
    # This is the same on every ledger, because it has a star in place of each id.
    pattern: str
    path: str
    sample: str = ""

    @property
    def name(self) -> str:
        return f"{self.pattern} {self.sample}".strip()


class Listing(Struct):
    routes: list[Route]
    pages: list[Page]

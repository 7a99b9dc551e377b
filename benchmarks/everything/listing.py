"""What an instance serves, as it reports it to the benchmark."""

from typing import Any

from msgspec import Struct

# The superuser's user name.
HOST = "host"


class Route(Struct):
    path: str
    is_post: bool
    example: dict[str, Any]


class Page(Struct):
    # The same on every ledger, because it has a star in place of each id.
    pattern: str
    path: str
    sample: str = ""

    @property
    def name(self) -> str:
        return f"{self.pattern} {self.sample}".strip()


class Listing(Struct):
    routes: list[Route]
    pages: list[Page]

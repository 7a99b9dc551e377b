from collections.abc import Iterator
from contextlib import contextmanager

from integrations.refusal import Refusal


class BadFile(Refusal):
    def __init__(self, message: str) -> None:
        super().__init__(400, "bad_file", message)


@contextmanager
def at_place(place: str) -> Iterator[None]:
    """Put a line or row in front of whatever is refused within."""
    try:
        yield
    except Refusal as refusal:
        raise BadFile(f"{place}: {refusal.message}") from None


def quoted(cell: str) -> str:
    return repr(cell if len(cell) <= 80 else cell[:80] + "…")

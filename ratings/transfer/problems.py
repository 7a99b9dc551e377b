from collections.abc import Iterator
from contextlib import contextmanager

from integrations.refusal import UserError


class BadFile(UserError):
    """A history file cannot be read as it stands."""


@contextmanager
def at_place(place: str) -> Iterator[None]:
    """Put a line or row in front of whatever is refused within."""
    try:
        yield
    except UserError as error:
        raise BadFile(f"{place}: {error.message}") from None


def quoted(cell: str) -> str:
    return repr(cell if len(cell) <= 80 else cell[:80] + "…")

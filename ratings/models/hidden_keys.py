"""Players' keys are kept from viewers and moderators.

A player is named in hundreds of places, so the admin says once for each request whose keys to leave out.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_owners = ContextVar[Collection[int]]("owners_with_hidden_keys", default=())


@contextmanager
def keys_hidden(owner_ids: Collection[int]) -> Iterator[None]:
    token = _owners.set(owner_ids)
    try:
        yield
    finally:
        _owners.reset(token)


def hides_keys(owner_id: int) -> bool:
    return owner_id in _owners.get()

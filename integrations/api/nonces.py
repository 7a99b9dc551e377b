"""A request that is sent again with the same nonce applies once."""

import time
from collections.abc import Callable, Iterable
from hashlib import blake2b
from typing import TypeVar

import msgspec

from integrations import database
from integrations.api import sql
from integrations.models import Nonce
from integrations.refusal import Refusal
from integrations.times import microseconds

# Far longer than the time for which a request's `ts` stays acceptable.
KEPT_SECONDS = 3600

AnswerT = TypeVar("AnswerT", bound=msgspec.Struct)


class RequestNonce(msgspec.Struct, frozen=True):
    """A nonce and its request as digests, because either of them could contain a player's key."""

    digest: str
    request_digest: str
    credential_id: int

    @classmethod
    def of(cls, credential_id: int, nonce: str, route: str, body: bytes) -> "RequestNonce":
        return cls(_digest(f"{credential_id} {nonce}".encode()), _digest(f"{route} ".encode() + body), credential_id)


class _NonceRow(msgspec.Struct, gc=False):
    digest: str
    request_digest: str
    answer: str
    spent_at: int
    credential_id: int


# For filing, which writes a nonce along with its own rows. A nonce that was used before raises IntegrityError.
write_spent = database.RowWriter(Nonce, _NonceRow)


def rows_for(spent: Iterable[RequestNonce]) -> list[_NonceRow]:
    now = microseconds(time.time())
    return [_NonceRow(nonce.digest, nonce.request_digest, "", now, nonce.credential_id) for nonce in spent]


def earlier_use(nonce: RequestNonce | None) -> Nonce | None:
    """Raise a 409 if a different request used the nonce."""
    earlier = Nonce.objects.filter(digest=nonce.digest).first() if nonce else None
    if nonce and earlier and earlier.request_digest.hex != nonce.request_digest:
        raise Refusal(409, "nonce_reused", "This nonce was already used for a different request.")
    return earlier


def once(nonce: RequestNonce | None, answer_type: type[AnswerT], action: Callable[[], AnswerT]) -> AnswerT:
    """Run `action` in the transaction that spends the nonce. A retry gets the same answer, marked duplicate."""
    with database.write():
        is_spent = nonce and not sql.SPEND_NONCE(
            nonce.digest, nonce.request_digest, microseconds(time.time()), nonce.credential_id
        )
        if is_spent and (earlier := earlier_use(nonce)):
            return msgspec.structs.replace(msgspec.json.decode(earlier.answer, type=answer_type), duplicate=True)
        answer = action()
        if nonce:
            Nonce.objects.filter(digest=nonce.digest).update(answer=msgspec.json.encode(answer).decode())
        return answer


def prune_nonces() -> None:
    database.delete_in_chunks(Nonce.objects.filter(spent_at__lt=microseconds(time.time() - KEPT_SECONDS)))


def _digest(data: bytes) -> str:
    return blake2b(data, digest_size=16).hexdigest()

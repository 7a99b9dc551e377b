import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Hashable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from io import SEEK_END, BytesIO
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from django.urls import Resolver404, resolve

from integrations.api.wire import MAX_BODY_BYTES, too_large
from integrations.refusal import Refusal, unavailable
from ratings.transfer.imports.files import MAX_UPLOAD_BYTES, MIB, UPLOAD_LIMIT_NOTE

BODY_SECONDS = 10
DISCARD_SECONDS = 5
DISCARD_PAUSE_SECONDS = 0.5
IN_MEMORY_BYTES = 16 * 1024


@dataclass
class Spool:
    """Write large bodies to disk, and only a few at once, so that stalled ones cannot fill the memory."""

    max_bytes: int
    limit_note: str
    seconds: int
    free_slots: int
    slots_per_sender: int
    _taken: Counter[Hashable] = field(default_factory=Counter)

    async def receive(self, protocol: Any, length: int, sender: Hashable, *, is_being_sent: bool) -> IO[bytes]:
        chunks = _chunks_of(protocol)
        if length > self.max_bytes:
            if is_being_sent:
                await _discard_the_rest(chunks)
            raise Refusal(413, "too_large", self.limit_note)
        if not self.free_slots or self._taken[sender] >= self.slots_per_sender:
            raise unavailable("Too many large requests are arriving at once. Try again shortly.")
        self.free_slots -= 1
        self._taken[sender] += 1
        with ExitStack() as on_failure:
            body = on_failure.enter_context(SpooledTemporaryFile(IN_MEMORY_BYTES))
            try:
                async with asyncio.timeout(self.seconds):
                    async for chunk in chunks:
                        body.write(chunk)
                        if body.tell() > self.max_bytes:
                            await _discard_the_rest(chunks)
                            raise Refusal(413, "too_large", self.limit_note)
            finally:
                self.free_slots += 1
                self._taken -= Counter([sender])
            on_failure.pop_all()
        return body


async def _chunks_of(protocol: Any) -> AsyncIterator[bytes]:
    """A second loop can go on with this, which it cannot with granian's own iterator."""
    async for chunk in protocol:
        yield chunk


async def _discard_the_rest(chunks: AsyncIterator[bytes]) -> None:
    """Most clients read no answer until they have sent their whole body, and would see only a broken pipe."""
    clock = asyncio.get_running_loop().time
    end = clock() + DISCARD_SECONDS
    with suppress(TimeoutError):
        async with asyncio.timeout(DISCARD_PAUSE_SECONDS) as timeout:
            async for _ in chunks:
                timeout.reschedule(min(end, clock() + DISCARD_PAUSE_SECONDS))


def _takes_uploads(path: str) -> bool:
    try:
        return getattr(resolve(path).func, "takes_uploads", False)
    except Resolver404:
        return False


class BodyReceiver:
    def __init__(self) -> None:
        self.bodies = Spool(MAX_BODY_BYTES, too_large().message, BODY_SECONDS, free_slots=64, slots_per_sender=16)
        # The limit is a mebibyte above the admin's, so that the admin's form can report a file that is too large.
        self.uploads = Spool(MAX_UPLOAD_BYTES + MIB, UPLOAD_LIMIT_NOTE, seconds=300, free_slots=8, slots_per_sender=2)

    async def receive(self, environ: dict[str, Any], protocol: Any, sender: Hashable) -> IO[bytes]:
        chunked = "HTTP_TRANSFER_ENCODING" in environ
        length = int(environ.get("CONTENT_LENGTH", 0))
        if not chunked and not length:
            return BytesIO()
        body: IO[bytes]
        try:
            if chunked or length > IN_MEMORY_BYTES:
                spool = self.uploads if _takes_uploads(environ["PATH_INFO"]) else self.bodies
                # A client that asks whether to send its body has not begun to.
                body = await spool.receive(protocol, length, sender, is_being_sent="HTTP_EXPECT" not in environ)
            else:
                async with asyncio.timeout(BODY_SECONDS):
                    body = BytesIO(await protocol())
        except TimeoutError:
            raise Refusal(408, "slow_request", "The request's body took too long to arrive.") from None
        received = body.seek(0, SEEK_END)
        if received < length:
            # The start of a form or a file may well parse, and must not be mistaken for the whole.
            body.close()
            raise Refusal(408, "incomplete_request", "The request's body was cut short.")
        environ["CONTENT_LENGTH"] = str(received)
        body.seek(0)
        return body

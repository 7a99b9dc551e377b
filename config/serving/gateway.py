"""Stands between granian's event loop and Django's threads.

A request reaches a thread only once its whole body has arrived, and an answer leaves the thread before it
is sent. So a slow client holds a socket and nothing else, and the threads, each with its database
connection, are a fixed few.
"""

import asyncio
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from io import SEEK_END, BytesIO
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from django.conf import settings
from django.urls import Resolver404, resolve
from granian.rsgi import ProtocolClosed, ProtocolError  # type: ignore[attr-defined]

from config.serving.middleware import UNREAD_BODY, is_for_machines
from integrations import database
from integrations.api.wire import MAX_BODY_BYTES, too_large
from integrations.refusal import Refusal, unavailable
from ratings.transfer.files import MAX_UPLOAD_BYTES, MIB, UPLOAD_LIMIT_NOTE

PAGE_THREADS = 2
BODY_SECONDS = 10
IN_MEMORY_BYTES = 16 * 1024
SEND_BYTES = 64 * 1024

Headers = list[tuple[str, str]]
WsgiApplication = Callable[[dict[str, Any], Any], Iterable[bytes]]


@dataclass
class Spool:
    """Takes larger bodies to disk, and only so many at once, so that stalled ones cannot fill memory."""

    max_bytes: int
    limit_note: str
    seconds: int
    free_places: int

    async def receive(self, protocol: Any, length: int) -> IO[bytes]:
        if length > self.max_bytes:
            raise Refusal(413, "too_large", self.limit_note)
        if not self.free_places:
            raise unavailable("Too many large requests are arriving at once. Try again shortly.")
        self.free_places -= 1
        with ExitStack() as on_failure:
            body = on_failure.enter_context(SpooledTemporaryFile(IN_MEMORY_BYTES))
            try:
                async with asyncio.timeout(self.seconds):
                    async for chunk in protocol:
                        body.write(chunk)
                        if body.tell() > self.max_bytes:
                            raise Refusal(413, "too_large", self.limit_note)
            finally:
                self.free_places += 1
            on_failure.pop_all()
        return body


class Gateway:
    """An RSGI application that runs a WSGI one."""

    def __init__(self, application: WsgiApplication) -> None:
        self.application = application
        self.api_threads = ThreadPoolExecutor(
            settings.WORKER_THREADS, thread_name_prefix="api", initializer=database.dedicate_thread_to_hot_statements
        )
        # Apart, so that no crowd on the public pages and no long export keeps a lobby waiting for a thread.
        self.page_threads = ThreadPoolExecutor(PAGE_THREADS, thread_name_prefix="pages")
        self.bodies = Spool(MAX_BODY_BYTES, too_large().message, BODY_SECONDS, free_places=64)
        # A mebibyte over the admin's limit for a file, which then has room to say so on its own form.
        self.uploads = Spool(MAX_UPLOAD_BYTES + MIB, UPLOAD_LIMIT_NOTE, seconds=300, free_places=4)

    async def __rsgi__(self, scope: Any, protocol: Any) -> None:
        environ = _environ(scope)
        with suppress(ProtocolClosed, ProtocolError):
            try:
                body = await self._receive(environ, protocol)
            except Refusal as refusal:
                body = BytesIO()
                environ |= {UNREAD_BODY: refusal, "CONTENT_LENGTH": "0"}
            with body:
                environ["wsgi.input"] = body
                loop = asyncio.get_running_loop()
                threads = self.api_threads if is_for_machines(environ["PATH_INFO"]) else self.page_threads
                status, headers, content = await loop.run_in_executor(threads, self._answer, environ)
            if isinstance(content, bytes):
                protocol.response_bytes(status, headers, content)
                return
            with content:
                stream = protocol.response_stream(status, headers)
                while chunk := content.read(SEND_BYTES):
                    await stream.send_bytes(chunk)

    async def _receive(self, environ: dict[str, Any], protocol: Any) -> IO[bytes]:
        chunked = "HTTP_TRANSFER_ENCODING" in environ
        length = int(environ.get("CONTENT_LENGTH", 0))
        if not chunked and not length:
            return BytesIO()
        body: IO[bytes]
        try:
            if chunked or length > IN_MEMORY_BYTES:
                spool = self.uploads if _takes_uploads(environ["PATH_INFO"]) else self.bodies
                body = await spool.receive(protocol, length)
            else:
                async with asyncio.timeout(BODY_SECONDS):
                    body = BytesIO(await protocol())
        except TimeoutError:
            raise Refusal(408, "slow_request", "The request's body took too long to arrive.") from None
        received = body.seek(0, SEEK_END)
        if received < length:
            # The start of a form or a file may well parse, and must not pass for all of it.
            body.close()
            raise Refusal(408, "incomplete_request", "The request's body was cut short.")
        environ["CONTENT_LENGTH"] = str(received)
        body.seek(0)
        return body

    def _answer(self, environ: dict[str, Any]) -> tuple[int, Headers, bytes | IO[bytes]]:
        started: list[Any] = []
        response: Any = self.application(environ, lambda status, headers: started.extend((status, headers)))
        try:
            content: bytes | IO[bytes]
            if getattr(response, "streaming", True):
                content = SpooledTemporaryFile(SEND_BYTES)  # noqa: SIM115 (closed once it is sent)
                for chunk in response:
                    content.write(chunk)
                content.seek(0)
            else:
                content = response.content
        finally:
            response.close()
        return int(started[0][:3]), started[1], content


def _takes_uploads(path: str) -> bool:
    try:
        return getattr(resolve(path).func, "takes_uploads", False)
    except Resolver404:
        return False


def _environ(scope: Any) -> dict[str, Any]:
    server_name, _, server_port = scope.server.rpartition(":")
    environ = {
        "REQUEST_METHOD": scope.method,
        # WSGI carries a URL's bytes as Latin-1.
        "PATH_INFO": scope.path.encode().decode("latin-1"),
        "QUERY_STRING": scope.query_string.encode().decode("latin-1"),
        "REMOTE_ADDR": scope.client.rpartition(":")[0].strip("[]"),
        "SERVER_NAME": server_name,
        "SERVER_PORT": server_port,
        "wsgi.url_scheme": scope.scheme,
        "wsgi.errors": sys.stderr,
    }
    for name, value in scope.headers.items():
        # X_Forwarded_For would otherwise pass for the X-Forwarded-For that a proxy vouches for.
        if "_" not in name:
            key = name.upper().replace("-", "_")
            key = key if key in ("CONTENT_LENGTH", "CONTENT_TYPE") else f"HTTP_{key}"
            environ[key] = f"{environ[key]},{value}" if key in environ else value
    return environ

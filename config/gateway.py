"""Stands between granian's event loop and Django's threads.

A request reaches a thread only once its whole body has arrived, and an answer leaves the thread before it
is sent. So a slow client holds a socket and nothing else, and the threads, each with its database
connection, are a fixed few.
"""

import asyncio
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from io import BytesIO
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from django.conf import settings
from granian.rsgi import ProtocolClosed, ProtocolError  # type: ignore[attr-defined]

from integrations.api.responses import failure_response
from integrations.api.wire import MAX_BODY_BYTES, too_large
from integrations.refusal import Refusal

BODY_SECONDS = 10
# Larger bodies wait on disk, so that many stalled ones cannot fill memory.
IN_MEMORY_BYTES = 16 * 1024
SEND_BYTES = 64 * 1024

UPLOAD_PATH_END = "/import/"
MAX_UPLOAD_BYTES = 33 * 1024 * 1024
UPLOAD_SECONDS = 300
UPLOADS_AT_ONCE = 4

Headers = list[tuple[str, str]]
WsgiApplication = Callable[[dict[str, Any], Any], Iterable[bytes]]


class Gateway:
    """An RSGI application that runs a WSGI one."""

    def __init__(self, application: WsgiApplication) -> None:
        self.application = application
        self.threads = ThreadPoolExecutor(settings.WORKER_THREADS, thread_name_prefix="request")
        self.upload_slots = asyncio.Semaphore(UPLOADS_AT_ONCE)

    async def __rsgi__(self, scope: Any, protocol: Any) -> None:
        environ = _environ(scope)
        with suppress(ProtocolClosed, ProtocolError):
            try:
                body = await self._receive(environ, protocol)
            except Refusal as refusal:
                response = failure_response(refusal)
                headers = [*response.items(), ("Connection", "close")]
                protocol.response_bytes(response.status_code, headers, response.content)
                return
            with body:
                environ["wsgi.input"] = body
                loop = asyncio.get_running_loop()
                status, headers, content = await loop.run_in_executor(self.threads, self._answer, environ)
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
        path = environ["PATH_INFO"]
        try:
            if path.startswith("/admin/") and path.endswith(UPLOAD_PATH_END):
                async with asyncio.timeout(UPLOAD_SECONDS), self.upload_slots:
                    return await _spool(environ, protocol, MAX_UPLOAD_BYTES)
            async with asyncio.timeout(BODY_SECONDS):
                if chunked or length > IN_MEMORY_BYTES:
                    return await _spool(environ, protocol, MAX_BODY_BYTES)
                return BytesIO(await protocol())
        except TimeoutError:
            raise Refusal(408, "slow_request", "The request's body took too long to arrive.") from None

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


async def _spool(environ: dict[str, Any], protocol: Any, limit: int) -> IO[bytes]:
    if int(environ.get("CONTENT_LENGTH", 0)) > limit:
        raise too_large(limit)
    body = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115 (closed once it is answered)
    try:
        async for chunk in protocol:
            body.write(chunk)
            if body.tell() > limit:
                raise too_large(limit)
    except BaseException:
        body.close()
        raise
    environ["CONTENT_LENGTH"] = str(body.tell())
    body.seek(0)
    return body


def _environ(scope: Any) -> dict[str, Any]:
    server_name, _, server_port = scope.server.rpartition(":")
    environ = {
        "REQUEST_METHOD": scope.method,
        # WSGI carries a path's bytes as Latin-1.
        "PATH_INFO": scope.path.encode().decode("latin-1"),
        "QUERY_STRING": scope.query_string,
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

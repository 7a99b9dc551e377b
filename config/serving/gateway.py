"""Pass requests from granian's event loop to Django's threads.

A request gets a thread only once its whole body has arrived. A streamed response takes a thread only to produce each
piece that the client is ready for. So a slow client holds a socket, but no thread and no database connection.
"""

import asyncio
import logging
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from typing import Any

from granian.rsgi import ProtocolClosed, ProtocolError  # type: ignore[attr-defined]

from config.serving.admission import Admission, ClientDisconnected, QueuedRequest
from config.serving.bodies import BodyReceiver
from config.serving.middleware import GATEWAY_REFUSAL
from integrations import database
from integrations.api.rate_limit import record_usage
from integrations.refusal import Refusal

log = logging.getLogger("ladderkeep.server")

SEND_BYTES = 64 * 1024
# Longer than a password check, so timing cannot reveal whether a user exists. It also slows a flood.
REFUSAL_DELAY_SECONDS = 1

WsgiApplication = Callable[[dict[str, Any], Any], Iterable[bytes]]


@dataclass
class _WsgiResponse:
    status: int
    headers: list[tuple[str, str]]
    content: bytes = b""
    # Django's response, if it is streamed. It must be closed afterwards.
    streaming: Any = None


class Gateway:
    """An RSGI application for granian, which runs Django's WSGI application."""

    def __init__(self, application: WsgiApplication) -> None:
        self.application = application
        self.admission = Admission()
        self.receiver = BodyReceiver()

    def __rsgi_init__(self, loop: asyncio.AbstractEventLoop) -> None:
        """granian calls this just before it runs the loop, which can then take the signals that were held back."""
        loop.call_soon(signal.pthread_sigmask, signal.SIG_SETMASK, ())

    def __rsgi_del__(self, loop: asyncio.AbstractEventLoop) -> None:
        """granian calls this when the worker has finished its last request."""
        record_usage()

    async def __rsgi__(self, scope: Any, protocol: Any) -> None:
        environ = _environ(scope)
        started = time.monotonic()
        request = self.admission.classify(environ)
        with suppress(ProtocolClosed, ProtocolError, ClientDisconnected):
            response = await self._get_response(request, environ, protocol)
            is_failed_sign_in = request.pool is self.admission.sign_in and response.status != 302
            if is_failed_sign_in or (request.is_anonymous and GATEWAY_REFUSAL in environ):
                await asyncio.sleep(started + REFUSAL_DELAY_SECONDS - time.monotonic())
            if response.streaming is None:
                protocol.response_bytes(response.status, response.headers, response.content)
            else:
                await _stream(request, response, protocol)

    async def _get_response(self, request: QueuedRequest, environ: dict[str, Any], protocol: Any) -> _WsgiResponse:
        try:
            self.admission.admit(request)
            body = await self.receiver.receive(environ, protocol, request.sender)
        except Refusal as refusal:
            environ |= {GATEWAY_REFUSAL: refusal, "CONTENT_LENGTH": "0", "wsgi.input": BytesIO()}
            return await self.admission.refusals.run(request, partial(self._call, environ))
        with body:
            environ["wsgi.input"] = body
            # A page whose client has left is dropped. API requests are too quick for that to help, and writes must run.
            droppable = environ["REQUEST_METHOD"] == "GET" and request.pool is not self.admission.api
            response = await request.pool.run(
                request, partial(self._call, environ), protocol.client_disconnect if droppable else None
            )
        self.admission.remember_tenant(request, environ)
        return response

    def _call(self, environ: dict[str, Any]) -> _WsgiResponse:
        started: list[Any] = []
        django_response: Any = self.application(environ, lambda status, headers: started.extend((status, headers)))
        status_line, headers = started
        response = _WsgiResponse(int(status_line[:3]), headers)
        if django_response.streaming:
            response.streaming = django_response
        else:
            response.content = django_response.content
            django_response.close()
        return response


async def _stream(request: QueuedRequest, response: _WsgiResponse, protocol: Any) -> None:
    pieces = iter(response.streaming)
    try:
        stream = protocol.response_stream(response.status, response.headers)
        size = 1
        while data := await request.pool.run(request, partial(_read_pieces, pieces, size)):
            await stream.send_bytes(data)
            size = SEND_BYTES
    finally:
        await request.pool.run(request, response.streaming.close)


def _read_pieces(pieces: Iterator[bytes], size: int) -> bytes:
    data = bytearray()
    try:
        database.drop_dead_connection()
        for piece in pieces:
            data += piece
            if len(data) >= size:
                break
    except Exception:
        log.exception("A streamed response failed part of the way through")
    return bytes(data)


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

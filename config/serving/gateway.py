"""Stands between granian's event loop and Django's threads.

A request reaches a thread only once its whole body has arrived, and a long answer takes one only for each piece that
the client is ready for. So a slow client holds a socket and nothing else, and the threads, each with its database
connection, are a fixed few.
"""

import asyncio
import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from typing import Any

from granian.rsgi import ProtocolClosed, ProtocolError  # type: ignore[attr-defined]

from config.serving.admission import Admission, HungUp, Visit
from config.serving.bodies import BodyReceiver
from config.serving.middleware import GATEWAY_REFUSAL
from integrations import database
from integrations.refusal import Refusal

log = logging.getLogger("ladderkeep.server")

SEND_BYTES = 64 * 1024
# Longer than checking a password, so that no wait tells whether the user exists. It also slows a flood down.
REBUFF_SECONDS = 1

WsgiApplication = Callable[[dict[str, Any], Any], Iterable[bytes]]


@dataclass
class _WsgiResponse:
    status: int
    headers: list[tuple[str, str]]
    content: bytes = b""
    # A response that has more to give, and is then closed.
    streaming: Any = None


class Gateway:
    """An RSGI application that runs a WSGI one."""

    def __init__(self, application: WsgiApplication) -> None:
        self.application = application
        self.admission = Admission()
        self.receiver = BodyReceiver()

    async def __rsgi__(self, scope: Any, protocol: Any) -> None:
        environ, started = _environ(scope), time.monotonic()
        visit = self.admission.classify(environ)
        with suppress(ProtocolClosed, ProtocolError, HungUp):
            answer = await self._get_answer(visit, environ, protocol)
            is_failed_sign_in = visit.door is self.admission.sign_in and answer.status != 302
            if is_failed_sign_in or (visit.is_anonymous and GATEWAY_REFUSAL in environ):
                await asyncio.sleep(started + REBUFF_SECONDS - time.monotonic())
            if answer.streaming is None:
                protocol.response_bytes(answer.status, answer.headers, answer.content)
            else:
                await _stream(visit, answer, protocol)

    async def _get_answer(self, visit: Visit, environ: dict[str, Any], protocol: Any) -> _WsgiResponse:
        try:
            self.admission.admit(visit, environ)
            body = await self.receiver.receive(environ, protocol, visit.sender)
        except Refusal as refusal:
            environ |= {GATEWAY_REFUSAL: refusal, "CONTENT_LENGTH": "0", "wsgi.input": BytesIO()}
            return await self.admission.refusals.run(visit, partial(self._call, environ))
        with body:
            environ["wsgi.input"] = body
            # The API's requests are too quick for it to pay, and a write goes ahead whoever waits for it.
            droppable = environ["REQUEST_METHOD"] == "GET" and visit.door is not self.admission.api
            answer = await visit.door.run(
                visit, partial(self._call, environ), protocol.client_disconnect if droppable else None
            )
        self.admission.learn(visit, environ)
        return answer

    def _call(self, environ: dict[str, Any]) -> _WsgiResponse:
        started: list[Any] = []
        response: Any = self.application(environ, lambda status, headers: started.extend((status, headers)))
        answer = _WsgiResponse(int(started[0][:3]), started[1])
        if response.streaming:
            answer.streaming = response
        else:
            answer.content = response.content
            response.close()
            _untangle(response)
        return answer


def _untangle(response: Any) -> None:
    """DRF's view, request and response refer to each other. Left to the collector, they slow a read by a thirtieth."""
    if context := getattr(response, "renderer_context", None):
        vars(context["view"]).clear()
        vars(context["request"]).clear()
        context.clear()


async def _stream(visit: Visit, answer: _WsgiResponse, protocol: Any) -> None:
    pieces = iter(answer.streaming)
    try:
        stream = protocol.response_stream(answer.status, answer.headers)
        size = 1
        while data := await visit.door.run(visit, partial(_gather, pieces, size)):
            await stream.send_bytes(data)
            size = SEND_BYTES
    finally:
        await visit.door.run(visit, answer.streaming.close)


def _gather(pieces: Iterator[bytes], size: int) -> bytes:
    data = bytearray()
    try:
        database.drop_dead_connection()
        for piece in pieces:
            data += piece
            if len(data) >= size:
                break
    except Exception:
        log.exception("An answer failed part way")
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

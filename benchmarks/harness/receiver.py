"""A webhook receiver on loopback. It can be told to fail, to hang, and to go away."""

import json
import socket
import ssl
import threading
import time
from collections import deque
from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer
from typing import Any, NamedTuple

LOOPBACK = {"LADDERKEEP_WEBHOOK_NETWORKS": "127.0.0.1/32"}


class Received(NamedTuple):
    at: float
    target: str
    headers: dict[str, str]
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)


class Answer(NamedTuple):
    status: int = 204
    headers: str = ""
    body: bytes = b""
    after_seconds: float = 0


class Listener:
    def __init__(self, tls: ssl.SSLContext | None = None) -> None:
        self._tls = tls
        self.accepted: list[Received] = []
        self.requests = 0
        # The next requests get these answers, in order.
        self.answers: deque[Answer] = deque()
        self.port = 0
        self._connections: set[socket.socket] = set()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}/hooks/a-secret-path"

    def __enter__(self) -> "Listener":
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def start(self) -> None:
        serve = self._serve

        class Handler(StreamRequestHandler):
            def handle(self) -> None:
                with suppress(OSError):
                    serve(self)

        class Server(ThreadingTCPServer):
            allow_reuse_address = daemon_threads = True

        self._server = Server(("127.0.0.1", self.port), Handler)
        if self._tls:
            self._server.socket = self._tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_address[1]
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def stop(self) -> None:
        self._server.shutdown()
        self._server.server_close()
        while self._connections:
            with suppress(OSError):
                self._connections.pop().shutdown(socket.SHUT_RDWR)

    def answer_to(self, request: Received) -> Answer:
        """Return the answer to a request for which none is queued."""
        return Answer()

    def _serve(self, handler: StreamRequestHandler) -> None:
        """Handle HTTP by hand, because http.server would cost a benchmark as much as the sender does."""
        self._connections.add(handler.connection)
        while request_line := handler.rfile.readline():
            headers = {}
            while line := handler.rfile.readline().decode().strip():
                name, _, value = line.partition(": ")
                headers[name.lower()] = value
            length = int(headers.get("content-length", -1))
            if length < 0:
                return
            body = handler.rfile.read(length)
            if len(body) < length:
                return
            self.requests += 1
            request = Received(time.perf_counter(), request_line.decode().split()[1], headers, body)
            answer = self.answers.popleft() if self.answers else self.answer_to(request)
            if answer.after_seconds:
                time.sleep(answer.after_seconds)
            if answer.status < 300:
                self.accepted.append(request)
            head = f"HTTP/1.1 {answer.status} -\r\nContent-Length: {len(answer.body)}\r\n{answer.headers}\r\n"
            handler.wfile.write(head.encode() + answer.body)

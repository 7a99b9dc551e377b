"""This module posts to a webhook's receiver. It follows no redirect, and its errors never repeat the secret URL."""

import socket
import ssl
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from http.client import HTTPConnection, HTTPException, HTTPMessage, HTTPSConnection
from typing import NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from rest_framework.status import is_success

from ratings.connectors.guard import NOT_PUBLIC, may_call

TIMEOUT_SECONDS = 15
CONNECT_SECONDS = 5
ANSWER_BYTES = 4096
MAX_ASKED_WAIT_SECONDS = 3600
NO_ANSWER = f"No answer within {TIMEOUT_SECONDS} s."
ERROR_MESSAGES: dict[type[Exception], str] = {
    socket.gaierror: "No address was found for the host.",
    ssl.SSLCertVerificationError: "Its certificate is not valid for this host.",
    ssl.SSLError: "No secure connection could be made.",
    TimeoutError: NO_ANSWER,
    ConnectionRefusedError: "The connection was refused.",
    Exception: "The connection broke before a whole answer came.",
}

_tls = cache(ssl.create_default_context)


class Reply(NamedTuple):
    # The status is None if there was no answer.
    status: int | None
    text: str
    # The receiver asked us to wait this many seconds before the next request.
    wait: float = 0

    @property
    def is_accepted(self) -> bool:
        return is_success(self.status or 0)


class _NotPublic(Exception):
    pass


class WebhookConnection:
    """A connection to one URL, which is kept open between requests."""

    def __init__(self, url: str) -> None:
        self.url = url
        parts = urlsplit(url)
        self._target = parts.path or "/"
        if parts.query:
            self._target += f"?{parts.query}"
        self._is_secure = parts.scheme == "https"
        host = parts.hostname or ""
        self._connection = (
            HTTPSConnection(host, parts.port or 443, context=_tls())
            if self._is_secure
            else HTTPConnection(host, parts.port or 80)
        )
        # If http.client connected by itself, it would look the name up again and could get an unchecked address.
        self._connection.auto_open = 0
        self._socket: socket.socket | None = None
        self._was_cut_off = False

    def post(self, body: bytes, headers: Mapping[str, str]) -> Reply:
        was_open = self._connection.sock is not None
        self._was_cut_off = False
        try:
            if not was_open:
                self._connection.sock = self._socket = self._connect()
            self._connection.request("POST", self._target, body, headers)
            with self._connection.getresponse() as response:
                text = response.read(ANSWER_BYTES).decode(errors="replace")
                if not response.isclosed():
                    self.close()
                return Reply(response.status, text, _seconds_to_wait(response.headers))
        except _NotPublic:
            return Reply(None, NOT_PUBLIC)
        except (OSError, HTTPException, ValueError) as error:
            self.close()
            if self._was_cut_off:
                return Reply(None, NO_ANSWER)
            # A receiver may close a connection that has been idle.
            if was_open and isinstance(error, ConnectionError | ssl.SSLEOFError):
                return self.post(body, headers)
            return Reply(None, next(text for kind, text in ERROR_MESSAGES.items() if isinstance(error, kind)))

    def cut_off(self) -> None:
        """End the request from another thread. An answer that comes byte by byte never hits the socket's time-out."""
        self._was_cut_off = True
        with suppress(OSError):
            if self._socket:
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)

    def close(self) -> None:
        self._connection.close()

    def _connect(self) -> socket.socket:
        host, port = self._connection.host, self._connection.port
        found = [str(address[0]) for *_, address in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
        allowed = [address for address in found if may_call(address, settings.WEBHOOK_NETWORKS)]
        last_error: Exception = _NotPublic()
        for address in allowed[:3]:
            try:
                plain = socket.create_connection((address, port), CONNECT_SECONDS)
            except OSError as error:
                last_error = error
                continue
            plain.settimeout(TIMEOUT_SECONDS)
            plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return _tls().wrap_socket(plain, server_hostname=host) if self._is_secure else plain
        raise last_error


def _seconds_to_wait(headers: HTTPMessage) -> float:
    """Return the wait that the receiver asks for, or the time until a used-up rate limit resets."""
    seconds = headers.get("Retry-After", "")
    if not seconds and headers.get("X-RateLimit-Remaining") == "0":
        seconds = headers.get("X-RateLimit-Reset-After", "")
    if not seconds.replace(".", "", 1).isdecimal():
        return 0
    return min(float(seconds), MAX_ASKED_WAIT_SECONDS)

"""One connection to a webhook's receiver. It follows no redirect, and no error of its repeats the URL."""

import socket
import ssl
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from rest_framework.status import is_success

from ratings.webhooks.guard import NOT_PUBLIC, may_call

TIMEOUT_SECONDS = 15
CONNECT_SECONDS = 5
ANSWER_BYTES = 4096
MAX_ASKED_WAIT_SECONDS = 3600
NO_ANSWER = f"No answer within {TIMEOUT_SECONDS} s."
TROUBLES: dict[type[Exception], str] = {
    socket.gaierror: "No address was found for the host.",
    ssl.SSLCertVerificationError: "Its certificate is not valid for this host.",
    ssl.SSLError: "No secure connection could be made.",
    TimeoutError: NO_ANSWER,
    ConnectionRefusedError: "The connection was refused.",
    Exception: "The connection broke before a whole answer came.",
}

_tls = cache(ssl.create_default_context)


class Reply(NamedTuple):
    # None if there was no answer.
    status: int | None
    text: str
    # How many seconds the receiver asked to be left alone.
    wait: float = 0

    @property
    def is_accepted(self) -> bool:
        return is_success(self.status or 0)


class _NotPublic(Exception):
    pass


class Receiver:
    def __init__(self, url: str) -> None:
        self.url, parts = url, urlsplit(url)
        self._target = (parts.path or "/") + f"?{parts.query}" * bool(parts.query)
        self._is_secure, host = parts.scheme == "https", parts.hostname or ""
        self._connection = (
            HTTPSConnection(host, parts.port or 443, context=_tls())
            if self._is_secure
            else HTTPConnection(host, parts.port or 80)
        )
        # By itself it would look the name up again, and could be given another address than the one we checked.
        self._connection.auto_open = 0
        self._socket: socket.socket | None = None
        self._was_cut_off = False

    def post(self, body: bytes, headers: Mapping[str, str]) -> Reply:
        was_open, self._was_cut_off = self._connection.sock is not None, False
        try:
            if not was_open:
                self._connection.sock = self._socket = self._connect()
            self._connection.request("POST", self._target, body, headers)
            with self._connection.getresponse() as response:
                text = response.read(ANSWER_BYTES).decode(errors="replace")
                if not response.isclosed():
                    self.close()
                is_spent = response.getheader("X-RateLimit-Remaining") == "0"
                wait = response.getheader("Retry-After") or (is_spent and response.getheader("X-RateLimit-Reset-After"))
                return Reply(response.status, text, _seconds(wait or ""))
        except _NotPublic:
            return Reply(None, NOT_PUBLIC)
        except (OSError, HTTPException, ValueError) as error:
            self.close()
            if self._was_cut_off:
                return Reply(None, NO_ANSWER)
            # A receiver may close a connection that has been idle.
            if was_open and isinstance(error, ConnectionError | ssl.SSLEOFError):
                return self.post(body, headers)
            return Reply(None, next(words for kind, words in TROUBLES.items() if isinstance(error, kind)))

    def cut_off(self) -> None:
        """From another thread, for an answer that drips in too slowly for the socket's own timeout."""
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
        trouble: Exception = _NotPublic()
        for address in allowed[:3]:
            try:
                plain = socket.create_connection((address, port), CONNECT_SECONDS)
            except OSError as error:
                trouble = error
                continue
            plain.settimeout(TIMEOUT_SECONDS)
            plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return _tls().wrap_socket(plain, server_hostname=host) if self._is_secure else plain
        raise trouble


def _seconds(header: str) -> float:
    return min(float(header), MAX_ASKED_WAIT_SECONDS) if header.replace(".", "", 1).isdecimal() else 0

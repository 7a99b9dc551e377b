"""Post to a webhook's receiver. No redirect is followed, and no error repeats the secret URL."""

import socket
import ssl
from collections.abc import Mapping
from typing import Any, NamedTuple

import pycurl
from django.conf import settings
from rest_framework.status import is_success

from ratings.connectors.guard import NOT_PUBLIC, may_call

TIMEOUT_SECONDS = 15
CONNECT_SECONDS = 5
ANSWER_BYTES = 4096
MAX_ASKED_WAIT_SECONDS = 3600
ERROR_MESSAGES = {
    pycurl.E_COULDNT_RESOLVE_HOST: "No address was found for the host.",
    pycurl.E_PEER_FAILED_VERIFICATION: "Its certificate is not valid for this host.",
    pycurl.E_SSL_CONNECT_ERROR: "No secure connection could be made.",
    pycurl.E_OPERATION_TIMEDOUT: f"No answer within {TIMEOUT_SECONDS} s.",
    pycurl.E_COULDNT_CONNECT: "The connection was refused.",
}


class Reply(NamedTuple):
    # None if there was no answer.
    status: int | None
    text: str
    # Seconds that the receiver asks us to wait before the next request.
    wait: float = 0

    @property
    def is_accepted(self) -> bool:
        return is_success(self.status or 0)


class WebhookConnection:
    def __init__(self) -> None:
        self._curl = pycurl.Curl()
        self._curl.setopt(pycurl.TIMEOUT, TIMEOUT_SECONDS)
        self._curl.setopt(pycurl.CONNECTTIMEOUT, CONNECT_SECONDS)
        self._curl.setopt(pycurl.NOSIGNAL, True)
        # Behind a proxy from the environment, the guard would see only the proxy's address.
        self._curl.setopt(pycurl.PROXY, "")
        if certificates := ssl.get_default_verify_paths().cafile:
            self._curl.setopt(pycurl.CAINFO, certificates)

    def post(self, url: str, body: bytes, headers: Mapping[str, str]) -> Reply:
        exchange = _Exchange()
        self._curl.setopt(pycurl.URL, url)
        self._curl.setopt(pycurl.POSTFIELDS, body)
        self._curl.setopt(pycurl.HTTPHEADER, [f"{name}: {value}" for name, value in headers.items()])
        self._curl.setopt(pycurl.OPENSOCKETFUNCTION, exchange.open_socket)
        self._curl.setopt(pycurl.HEADERFUNCTION, exchange.read_header)
        self._curl.setopt(pycurl.WRITEFUNCTION, exchange.read_body)
        try:
            self._curl.perform()
        except pycurl.error as error:
            code = int(error.args[0])
            if code == pycurl.E_COULDNT_CONNECT and not exchange.found_an_open_address:
                return Reply(None, NOT_PUBLIC)
            if len(exchange.body) < ANSWER_BYTES:
                return Reply(None, ERROR_MESSAGES.get(code, "The connection broke before a whole answer came."))
        text = exchange.body[:ANSWER_BYTES].decode(errors="replace")
        return Reply(self._curl.getinfo(pycurl.RESPONSE_CODE), text, _seconds_to_wait(exchange.headers))

    def close(self) -> None:
        self._curl.close()


class _Exchange:
    """curl's callbacks for one request."""

    def __init__(self) -> None:
        self.found_an_open_address = False
        self.headers: dict[str, str] = {}
        self.body = b""

    def open_socket(self, purpose: int, address: Any) -> socket.socket | int:
        if not may_call(address.addr[0], settings.WEBHOOK_NETWORKS):
            return pycurl.SOCKET_BAD
        self.found_an_open_address = True
        return socket.socket(address.family, address.socktype, address.protocol)

    def read_header(self, line: bytes) -> None:
        name, _, value = line.decode("latin-1").partition(":")
        self.headers[name.lower()] = value.strip()

    def read_body(self, chunk: bytes) -> int:
        """Taking no bytes ends the request, so that an endless answer is not read."""
        self.body += chunk
        return len(chunk) if len(self.body) < ANSWER_BYTES else 0


def _seconds_to_wait(headers: Mapping[str, str]) -> float:
    seconds = headers.get("retry-after", "")
    if not seconds and headers.get("x-ratelimit-remaining") == "0":
        seconds = headers.get("x-ratelimit-reset-after", "")
    if not seconds.replace(".", "", 1).isdecimal():
        return 0
    return min(float(seconds), MAX_ASKED_WAIT_SECONDS)

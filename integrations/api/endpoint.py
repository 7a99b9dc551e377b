"""Turns a typed function into a DRF view: authenticate, limit, validate, call, answer.

The function's annotations are the one definition of its route, for validation and for the OpenAPI schema.
"""

import logging
import time
from collections.abc import Callable
from typing import Any, ClassVar, get_type_hints
from urllib.parse import parse_qsl

import msgspec
from django.core.exceptions import DisallowedHost
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path
from rest_framework.exceptions import MethodNotAllowed
from rest_framework.request import Request
from rest_framework.views import APIView

from integrations.addresses import client_address
from integrations.api import rate_limit, wire
from integrations.api.authentication import Caller, authenticate
from integrations.api.nonces import Ticket
from integrations.api.refusal_log import record_refusal
from integrations.api.responses import failure_response, json_response
from integrations.models import Scope
from integrations.refusal import Refusal, invalid, unavailable

log = logging.getLogger("ladderkeep.api")

API_PREFIX = "/api/integration/"
CLOCK_TOLERANCE_SECONDS = 300
# As seconds this is the year 5138; as milliseconds, 1973.
MILLISECONDS_FROM = 1e11


class Call(msgspec.Struct, frozen=True):
    """What a route's function is told, beside its input."""

    caller: Caller
    ticket: Ticket | None
    log_refusal: Callable[[Refusal], None]


Function = Callable[[Call, Any], msgspec.Struct]


class Endpoint(APIView):
    route: ClassVar[str]
    scope: ClassVar[Scope | None]
    success_status: ClassVar[int]
    for_organizations: ClassVar[bool]
    input_shape: ClassVar[type[wire.Query]]
    answer_shape: ClassVar[type[msgspec.Struct]]
    function: Function

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        # In place of DRF's negotiation and policy classes: there is one format and one way in.
        plain = request._request
        plain.get_host()
        if plain.method not in self.allowed_methods:
            raise MethodNotAllowed(plain.method or "")
        self.caller = authenticate(plain)
        rate_limit.admit(self.caller)
        if not self.for_organizations:
            _ = self.caller.owner_id
        if self.scope and self.scope not in self.caller.scopes:
            raise Refusal(403, "missing_scope", f"This credential lacks the {self.scope} scope.")

    def read(self, request: Request, **from_path: str) -> HttpResponse:
        # A hundred keys come with their commas encoded, and those are slow to decode one by one.
        encoded = request._request.META.get("QUERY_STRING", "").replace("%2C", ",")
        fields = dict(parse_qsl(encoded, keep_blank_values=True)) | from_path
        query = wire.convert(fields, self.input_shape, from_text=True)
        return self._answer(query, None)

    def write(self, request: Request) -> HttpResponse:
        plain = request._request
        raw = plain.read(wire.MAX_BODY_BYTES + 1)
        if len(raw) > wire.MAX_BODY_BYTES:
            raise wire.too_large()
        body: Any = wire.convert(wire.parse_json(raw), self.input_shape)
        nonce = body.nonce or plain.META.get("HTTP_X_TMC_NONCE")
        if nonce and len(nonce) > 128:
            raise invalid("X-TMC-Nonce", "must have at most 128 characters")
        return self._answer(body, Ticket.of(self.caller.credential_id, nonce, self.route, raw) if nonce else None)

    def _answer(self, given: wire.Query, ticket: Ticket | None) -> HttpResponse:
        _check_clock(given.ts)
        answer = self.function(Call(self.caller, ticket, self._log_refusal), given)
        return json_response(answer, self.success_status)

    def handle_exception(self, exc: Exception) -> HttpResponse:  # type: ignore[override]
        refusal = _as_refusal(exc, self.allowed_methods)
        # Writing a note to a database in trouble would only double the caller's wait.
        if not isinstance(exc, OperationalError | InterfaceError):
            self._log_refusal(refusal)
        return failure_response(refusal)

    def _log_refusal(self, refusal: Refusal) -> None:
        plain = self.request._request
        if credential_id := getattr(plain, "credential_id", None):
            address = client_address(plain)
            record_refusal(credential_id=credential_id, route=self.route, address=address, refusal=refusal)


def endpoint(
    route: str, scope: Scope | None, *, status: int = 200, for_organizations: bool = False
) -> Callable[[Function], URLPattern]:
    """A route is a POST if its input is a `Body`, and a GET if it is only a `Query`."""

    def build(function: Function) -> URLPattern:
        _, input_shape, answer_shape = get_type_hints(function).values()
        method, handler = ("post", Endpoint.write) if issubclass(input_shape, wire.Body) else ("get", Endpoint.read)
        attributes = {
            "__doc__": function.__doc__,
            "route": route,
            "scope": scope,
            "success_status": status,
            "for_organizations": for_organizations,
            "input_shape": input_shape,
            "answer_shape": answer_shape,
            "function": staticmethod(function),
            "http_method_names": [method],
            "renderer_classes": [],
            "parser_classes": [],
            method: handler,
        }
        view: type[Endpoint] = type(function.__name__, (Endpoint,), attributes)
        return path(route, view.as_view())

    return build


def no_such_route(request: HttpRequest) -> HttpResponse:
    message = "No such route. Routes are under /api/integration/v1/ and have no trailing slash."
    return failure_response(Refusal(404, "no_route", message))


def _check_clock(ts: float | None) -> None:
    if ts is None:
        return
    if ts >= MILLISECONDS_FROM:
        raise invalid("ts", "looks like milliseconds; send Unix seconds")
    now = int(time.time())
    if abs(ts - now) > CLOCK_TOLERANCE_SECONDS:
        # A 408, because DotMatchmaker keeps a result after one and drops it after a 400.
        message = f"ts is more than {CLOCK_TOLERANCE_SECONDS} s from the server's clock."
        raise Refusal(408, "clock_skew", message, server_time=now)


def _as_refusal(error: Exception, allowed_methods: list[str]) -> Refusal:
    match error:
        case Refusal():
            return error
        case MethodNotAllowed():
            return Refusal(405, "wrong_method", f"This route takes {allowed_methods[0]}.")
        case DisallowedHost():
            log.warning("A request named a host that is not configured")
            message = "The server is not configured for this host name. Set LADDERKEEP_PUBLIC_URL."
            return unavailable(message, "unknown_host")
        case OperationalError() | InterfaceError():
            log.warning("The database is busy or away", extra={"fields": {"cause": str(error).partition("\n")[0]}})
            return unavailable("The database is busy or away. Try again shortly.")
    log.error("A request failed", exc_info=error)
    return unavailable("The server could not complete this request. Try again shortly.")

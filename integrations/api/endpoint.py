"""An endpoint is a DRF view whose handler takes and returns msgspec structs, which we call shapes.

A handler's type annotations are used both to validate the request and to build the OpenAPI schema.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, get_type_hints
from urllib.parse import parse_qsl

import msgspec
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from integrations.api import decoding, nonces, wire
from integrations.api.authentication import Caller, caller_of
from integrations.api.codecs import RAW_BODY
from integrations.api.refusal_log import route_of
from integrations.api.unknown_fields import refuse_unknown_fields
from integrations.models import Scope
from integrations.refusal import Refusal, invalid

CLOCK_TOLERANCE_SECONDS = 300

Handler = Callable[[Any, Any], msgspec.Struct]


class Endpoint(APIView):
    """A subclass's docstring is shown in the API docs: first a line of summary, and then any details."""

    required_scope: ClassVar[str]
    http_method_names = ["get", "post"]
    nonce: nonces.RequestNonce | None = None

    @property
    def allowed_methods(self) -> list[str]:
        return ["POST" if hasattr(self, "post") else "GET"]

    @property
    def caller(self) -> Caller:
        caller = caller_of(self.request)
        assert caller
        return caller


@dataclass(frozen=True)
class Operation:
    input_shape: type[wire.Query]
    answer_shape: type[msgspec.Struct]
    status: int
    example: dict[str, Any]


def operation(*, example: dict[str, Any], status: int = 200, once: bool = False) -> Callable[[Handler], Any]:
    """Turn a typed handler into a view's `get` or `post` method.

    `example` is shown at /api/docs, and a test sends it. With `once`, the handler runs in the transaction that spends
    the request's nonce, and a retry gets the stored answer.
    """

    def decorate(handler: Handler) -> Any:
        input_shape, answer_shape = get_type_hints(handler).values()
        read_input = _read_body if issubclass(input_shape, wire.Body) else _read_query

        def method(view: Endpoint, request: Request, **from_path: str) -> Response:
            given = read_input(view, input_shape)
            check_clock(given.ts)
            handle = partial(handler, view, given)
            return Response(nonces.once(view.nonce, answer_shape, handle) if once else handle(), status)

        method.operation = Operation(input_shape, answer_shape, status, example)  # type: ignore[attr-defined]
        return method

    return decorate


def _read_query(view: Endpoint, shape: type[wire.Query]) -> wire.Query:
    # A list of 100 keys has its commas percent-encoded. Replacing them all at once is faster than parse_qsl.
    encoded = view.request._request.META.get("QUERY_STRING", "").replace("%2C", ",")
    return decoding.convert(dict(parse_qsl(encoded, keep_blank_values=True)) | view.kwargs, shape, from_text=True)


def _read_body(view: Endpoint, shape: type[wire.Body]) -> wire.Body:
    request = view.request
    if request.stream is None:
        # DRF calls no parser for an empty body, and would treat it as an empty object.
        raise Refusal(400, "bad_json", "This is not valid JSON: the body is empty.")
    data = request.data
    if view.required_scope == Scope.RATING_MODERATE and isinstance(data, dict):
        # A caller who guesses at an option, such as a trial run, must not get the real correction.
        refuse_unknown_fields(data, shape)
    body = decoding.convert(data | view.kwargs if view.kwargs and isinstance(data, dict) else data, shape)
    if nonce := body.nonce or request._request.META.get("HTTP_X_TMC_NONCE"):
        if len(nonce) > 128:
            raise invalid("X-TMC-Nonce", "must have at most 128 characters")
        view.nonce = nonces.RequestNonce.of(
            view.caller.credential_id, nonce, route_of(request._request), request.META[RAW_BODY]
        )
    return body


def check_clock(ts: float | None) -> None:
    if ts is None:
        return
    if ts >= wire.MILLISECONDS_FROM:
        raise invalid("ts", "looks like milliseconds; send Unix seconds")
    now = int(time.time())
    if abs(ts - now) > CLOCK_TOLERANCE_SECONDS:
        # The status is 408 because DotMatchmaker keeps a result after a 408, but drops it after a 400.
        direction = "ahead of" if ts > now else "behind"
        message = (
            f"ts is {abs(ts - now):,.0f} s {direction} the server's clock; the limit is {CLOCK_TOLERANCE_SECONDS} s."
        )
        raise Refusal(408, "clock_skew", message, server_time=now)

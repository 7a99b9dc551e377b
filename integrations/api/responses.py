import msgspec
from django.http import HttpResponse
from msgspec import UNSET

from integrations.api.wire import Failure
from integrations.refusal import Refusal

_encode = msgspec.json.Encoder().encode


def json_response(answer: msgspec.Struct, status: int = 200) -> HttpResponse:
    return HttpResponse(_encode(answer), status=status, content_type="application/json")


def failure_response(refusal: Refusal) -> HttpResponse:
    failure = Failure(False, refusal.message, refusal.code, refusal.server_time or UNSET)
    response = json_response(failure, refusal.status)
    if refusal.retry_after:
        response["Retry-After"] = refusal.retry_after
    if refusal.status == 401:
        response["WWW-Authenticate"] = "Bearer"
    return response

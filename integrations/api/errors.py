"""Every error under the API's prefix is answered with the same JSON shape."""

import logging
from typing import Any, cast

from django.core.exceptions import PermissionDenied
from django.db import InterfaceError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from msgspec import UNSET
from rest_framework import exceptions

from integrations import database
from integrations.api.authentication import unauthorized
from integrations.api.codecs import encode
from integrations.api.wire import ACCOUNT_PREFIX, API_ROOT, Failure
from integrations.database import disk_alarm
from integrations.refusal import ApiCode, Refusal, unavailable

log = logging.getLogger("ladderkeep.api")


def handle_exception(error: Exception, context: dict[str, Any]) -> HttpResponse:
    """DRF's exception handler. Turn any exception into an error response, never a 500."""
    return failure_response(_as_refusal(error, context))


def as_failure(refusal: Refusal) -> Failure:
    return Failure(False, refusal.message, refusal.code, refusal.server_time or UNSET)


def failure_response(refusal: Refusal) -> HttpResponse:
    response = HttpResponse(encode(as_failure(refusal)), status=refusal.status, content_type="application/json")
    if refusal.retry_after:
        response["Retry-After"] = refusal.retry_after
    if refusal.status == 401:
        response["WWW-Authenticate"] = "Bearer"
    response.refusal = refusal  # type: ignore[attr-defined]
    return response


@csrf_exempt
def no_such_route(request: HttpRequest) -> HttpResponse:
    return failure_response(wrong_path(request))


def wrong_path(request: HttpRequest) -> Refusal:
    message = f"No such route. Routes are under /{API_ROOT} and have no trailing slash."
    path = request.path.partition(ACCOUNT_PREFIX)[0][:100]
    return Refusal(404, "no_route", message, for_admin=f"{message} The request was for {path!r}.")


def log_database_trouble(error: Exception) -> None:
    # Log only the first line, because the rest can quote a row of user data.
    log.warning("The database is busy or unreachable", extra={"fields": {"cause": str(error).partition("\n")[0]}})


def _as_refusal(error: Exception, context: dict[str, Any]) -> Refusal:
    match error:
        case Refusal():
            return error
        case exceptions.NotAuthenticated():
            return unauthorized()
        case exceptions.MethodNotAllowed():
            return Refusal(405, "wrong_method", f"This route takes {context['view'].allowed_methods[0]}.")
        case Http404():
            return _as_refusal(exceptions.NotFound(), context)
        case PermissionDenied():
            return _as_refusal(exceptions.PermissionDenied(), context)
        case exceptions.APIException() if error.status_code < 500:
            return Refusal(error.status_code, cast(ApiCode, error.default_code), _sentences(error.detail))
        case OperationalError() | InterfaceError():
            log_database_trouble(error)
            cause = "busy or unreachable"
            if database.is_out_of_space(error):
                cause = "out of disk space"
                disk_alarm.sound()
            refusal = unavailable(f"The database is {cause}. Try again shortly.")
            # Recording this refusal in a database that is failing would only double the caller's wait.
            refusal.should_log = False
            return refusal
    log.error("A request failed", exc_info=error)
    return unavailable("The server could not complete this request. Try again shortly.")


def _sentences(detail: Any) -> str:
    """Flatten DRF's error detail, which nests messages in lists and in dicts by field, into one text."""
    if isinstance(detail, dict):
        return " ".join(f"{field}: {_sentences(problems)}" for field, problems in detail.items())
    return " ".join(map(_sentences, detail)) if isinstance(detail, list) else str(detail)

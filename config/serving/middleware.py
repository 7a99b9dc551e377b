import logging
import re
import secrets
import time
from collections.abc import Callable
from functools import lru_cache

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.template.response import SimpleTemplateResponse
from django.urls import resolve
from django.utils.deprecation import MiddlewareMixin

from config.serving import logs, metrics
from integrations.api.authentication import token_of
from integrations.api.errors import failure_response, log_database_trouble, wrong_path
from integrations.api.refusal_log import record_refusal
from integrations.refusal import unavailable

Handler = Callable[[HttpRequest], HttpResponse]

log = logging.getLogger("ladderkeep.api")
access_log = logging.getLogger("ladderkeep.access")

API_PREFIX = "/api/integration/"
# The gateway leaves its refusal under this key, so that the response gets a log line and headers like any other.
GATEWAY_REFUSAL = "ladderkeep.gateway_refusal"
PLAIN_REQUEST_ID = re.compile(r"[0-9a-fA-F-]{8,64}")


# The API has few paths, and resolving one costs a tenth of a read.
_resolve = lru_cache(maxsize=256)(resolve)


def is_api_or_monitoring(path: str) -> bool:
    return path.startswith(API_PREFIX) or path in ("/healthz", "/metrics")


def observe(get_response: Handler) -> Handler:

    def middleware(request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        offered = request.META.get("HTTP_X_REQUEST_ID", "")
        request_id = offered if PLAIN_REQUEST_ID.fullmatch(offered) else secrets.token_hex(8)
        logs.request_id.set(request_id)
        response = get_response(request)
        response["X-Request-Id"] = request_id

        seconds = time.perf_counter() - started
        # The log gets the route's pattern and never the URL, which can hold player keys.
        route = "/" + request.resolver_match.route if request.resolver_match else "other"
        metrics.count_request(route, response.status_code, seconds)
        fields = {
            "method": request.method,
            "route": route,
            "status": response.status_code,
            "ms": round(seconds * 1000, 1),
            "credential": getattr(request, "credential_id", None),
        }
        access_log.info("request", extra={"fields": fields})
        return response

    return middleware


def log_refusals(get_response: Handler) -> Handler:

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if response.status_code >= 400 and "tmci_" in token_of(request):
            refusal = getattr(response, "refusal", None) or wrong_path(request)
            if refusal.should_log:
                record_refusal(request, refusal)
        return response

    return middleware


def answer_gateway_refusals(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        refusal = request.META.get(GATEWAY_REFUSAL)
        if refusal is None:
            return get_response(request)
        if request.path_info.startswith("/api/"):
            request.resolver_match = _resolve(request.path_info, settings.ROOT_URLCONF)
            response = failure_response(refusal)
        else:
            # Plain text, because a person reads it in a browser.
            headers = _try_again(request, refusal.retry_after) if refusal.retry_after else {}
            response = HttpResponse(refusal.message, status=refusal.status, content_type="text/plain", headers=headers)
        response["Connection"] = "close"
        return response

    return middleware


def answer_machines(get_response: Handler) -> Handler:
    """Take the API and the probes straight to their views, past sessions, CSRF and redirects."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not is_api_or_monitoring(request.path_info):
            return get_response(request)
        match = request.resolver_match = _resolve(request.path_info, settings.ROOT_URLCONF)
        try:
            if request.path_info.startswith(API_PREFIX):
                request.get_host()
        except DisallowedHost:
            log.warning("A request named a host that is not configured")
            message = "The server is not configured for this host name. Set LADDERKEEP_PUBLIC_URL."
            refusal = unavailable(message, "unknown_host")
            refusal.for_admin = f"{message} The request named {request.META.get('HTTP_HOST', '')[:100]!r}."
            return failure_response(refusal)
        response: HttpResponse = match.func(request, *match.args, **match.kwargs)
        return response.render() if isinstance(response, SimpleTemplateResponse) else response

    return middleware


class DatabaseOutage(MiddlewareMixin):
    """Make pages respond with a 503 rather than a 500 while the database is unavailable."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, OperationalError | InterfaceError):
            return None
        return database_is_away(request, exception)


def database_is_away(request: HttpRequest, error: Exception) -> HttpResponse:
    log_database_trouble(error)
    message = "The database is busy or unreachable. Try again shortly.\n"
    return HttpResponse(message, status=503, content_type="text/plain", headers=_try_again(request, 5))


def _try_again(request: HttpRequest, seconds: int) -> dict[str, int]:
    """Headers that ask for a retry. A browser reloads by itself, as nobody attends a wall display."""
    if request.method == "GET":
        return {"Retry-After": seconds, "Refresh": max(seconds, 5)}
    return {"Retry-After": seconds}

"""A form that is sent twice, as by a double click or a reload, acts once, and both sendings get the same answer.

Django masks its CSRF token anew on every page, so that token and the form's content identify one sending.
"""

import hashlib
import time
from collections.abc import Callable
from contextlib import suppress
from http.cookies import SimpleCookie
from typing import Any

import msgspec
from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.crypto import salted_hmac

from config.serving.middleware import database_is_away
from integrations import database
from integrations.api import sql
from integrations.models import Nonce
from integrations.times import SECOND, microseconds

ANSWER_KEPT_SECONDS = 60
WAIT_SECONDS = 20
NO_CREDENTIAL = 0
MASKED_TOKEN_LENGTH = 64


class _Answer(msgspec.Struct):
    status: int
    headers: dict[str, str]
    cookies: list[str]
    content: bytes
    # The browser's session before and after. Once it has signed out, it is not shown the answer again.
    sessions: list[str]


class _Sending:
    def __init__(self, request: HttpRequest) -> None:
        self._request = request
        # The admin's Save buttons begin with an underscore, and it does not matter which was pressed.
        fields = sorted(item for item in request.POST.lists() if not item[0].startswith("_"))
        files = [(file.name, file.size) for _, uploads in sorted(request.FILES.lists()) for file in uploads]
        self._secret = salted_hmac("form", repr((request.get_full_path(), fields, files)), algorithm="sha256").digest()
        self._digest = hashlib.sha256(self._secret).hexdigest()[:32]
        self._row = Nonce.objects.filter(digest=self._digest)

    def earlier_answer(self) -> HttpResponse | None:
        """Return the answer to an earlier sending, and wait if that is under way. None means that this is the first."""
        deadline = time.monotonic() + WAIT_SECONDS
        while time.monotonic() < deadline:
            with database.write():
                if sql.SPEND_NONCE(self._digest, self._digest, microseconds(time.time()), NO_CREDENTIAL):
                    return None
                earlier = self._row.get()
            if microseconds(time.time()) - earlier.spent_at > ANSWER_KEPT_SECONDS * SECOND:
                break
            if earlier.answer:
                return self._again(msgspec.msgpack.decode(self._masked(bytes.fromhex(earlier.answer)), type=_Answer))
            time.sleep(0.1)
        return self._already_sent()

    def keep(self, response: Any) -> None:
        with database.write():
            if not _has_acted(response):
                self._row.delete()
                return
            new_session = response.cookies.get(settings.SESSION_COOKIE_NAME)
            sessions = [self._session(), *([new_session.value] if new_session else [])]
            cookies = [cookie.OutputString() for cookie in response.cookies.values()]
            answer = _Answer(response.status_code, dict(response.headers), cookies, response.content, sessions)
            self._row.update(answer=self._masked(msgspec.msgpack.encode(answer)).hex())

    def _again(self, answer: _Answer) -> HttpResponse:
        if self._session() not in answer.sessions:
            return self._already_sent()
        response = HttpResponse(answer.content, status=answer.status, headers=answer.headers)
        for cookie in answer.cookies:
            response.cookies.update(SimpleCookie(cookie))
        return response

    def _already_sent(self) -> HttpResponse:
        context = {"title": "This form was sent before", "site_header": "Ladderkeep", "site_title": "Ladderkeep"}
        return render(None, "accounts/already_sent.html", context, status=409)

    def _session(self) -> str:
        return self._request.COOKIES.get(settings.SESSION_COOKIE_NAME, "")

    def _masked(self, data: bytes) -> bytes:
        """Encrypt or decrypt an answer, which may show a token. Its key is used once, and is never stored."""
        stream = hashlib.shake_256(self._secret).digest(len(data))
        return (int.from_bytes(data) ^ int.from_bytes(stream)).to_bytes(len(data))


def answer_resent_forms(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        if not _is_a_form(request):
            return get_response(request)
        sending = _Sending(request)
        try:
            if earlier := sending.earlier_answer():
                return earlier
        except (OperationalError, InterfaceError) as error:
            return database_is_away(request, error)
        response = get_response(request)
        # The form has acted, so its answer matters more than keeping it.
        with suppress(OperationalError, InterfaceError):
            sending.keep(response)
        return response

    return middleware


def _is_a_form(request: HttpRequest) -> bool:
    if request.method != "POST":
        return False
    is_signed_in = request.path.startswith(reverse("admin:index")) and settings.SESSION_COOKIE_NAME in request.COOKIES
    if request.path == reverse("admin:login") or not (is_signed_in or "code" in request.GET):
        return False
    token: str = request.POST.get("csrfmiddlewaretoken", "")
    return len(token) == MASKED_TOKEN_LENGTH


def _has_acted(response: Any) -> bool:
    """A refusal, a form with errors and a download change nothing, so they can be sent again."""
    if response.status_code >= 400 or response.streaming or response.has_header("Content-Disposition"):
        return False
    context = getattr(response, "context_data", None) or {}
    return not (context.get("errors") or getattr(context.get("form"), "errors", None))

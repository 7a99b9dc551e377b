"""The rules of Discord's HTTP API: how to address a request, and what its errors mean."""

import re
from contextlib import suppress
from urllib.parse import parse_qsl, urlencode, urlsplit

import msgspec
from django.conf import settings

from integrations.refusal import UserError
from integrations.version import our_version
from ratings.connectors.receiver import Reply

WEBHOOKS_PATH = r"^/api(/v[0-9]+)?/webhooks/"

# Discord's JSON error codes.
# AutoMod or the filter of harmful links blocked the message.
BLOCKED_CONTENT = {200000, 240000}
# Sending messages is switched off for a while.
TEMPORARILY_DISABLED = {40004, 40006}
# Every message would get these errors, so staff have to act.
CHANNEL_ERRORS = {
    10003: "Discord cannot find its channel or thread. Paste a URL for one that exists, and resume.",
    50083: "Its thread in Discord is archived. Open the thread again, and resume.",
    160005: "Its thread in Discord is locked. Unlock the thread, and resume.",
    220001: "Its Discord channel is a forum. Paste its URL with ?thread_id= and a post's id at the end, and resume.",
    220003: "Its Discord channel is not a forum. Paste its URL as Discord gives it, and resume.",
}


class _ErrorBody(msgspec.Struct):
    code: int


def is_discord_host(host: str) -> bool:
    return f".{host}".endswith((".discord.com", ".discordapp.com"))


def check_webhook_url(url: str) -> None:
    parts = urlsplit(url)
    if not re.fullmatch(WEBHOOKS_PATH + "[0-9]+/[^/]+/?", parts.path):
        raise UserError(
            "This is no webhook's URL. In Discord, copy one from the channel's Integrations, under Webhooks."
        )
    thread_id = dict(parse_qsl(parts.query, keep_blank_values=True)).get("thread_id")
    if thread_id is not None and not re.fullmatch("[0-9]+", thread_id):
        raise UserError("The thread_id must be a number. It is the last part of the thread's link in Discord.")


def request_url(copied_url: str) -> str:
    """Return the URL to post to, which asks for version 10 of the API and for confirmation.

    A copied URL has no version, so it gets version 6, whose Retry-After is in milliseconds. Without `wait=true`,
    Discord reports no error for a message that it did not save.
    """
    parts = urlsplit(copied_url)
    path = re.sub(WEBHOOKS_PATH, "/api/v10/webhooks/", parts.path)
    query = dict(parse_qsl(parts.query)) | {"wait": "true"}
    return parts._replace(path=path, query=urlencode(query), fragment="").geturl()


def user_agent() -> str:
    """Return a User-Agent in the form that Discord requires. Its URL is this installation's own."""
    return f"DiscordBot ({settings.PUBLIC_URL or 'http://localhost'}, {our_version()}) Ladderkeep"


def why_unusable(reply: Reply) -> str:
    """Return what staff must do if the reply means that no message can be posted, or else an empty string."""
    code = _error_code(reply)
    if code in CHANNEL_ERRORS:
        return CHANNEL_ERRORS[code]
    if reply.status == 401:
        return "Discord does not accept the token in its URL (401). Paste a new URL, and resume."
    if reply.status == 404:
        return "Discord has no such webhook (404), so it may have been deleted there. Paste a new URL, and resume."
    return ""


def refuses_message(reply: Reply) -> bool:
    """Return whether Discord will never take this message, although it may take the next one."""
    code = _error_code(reply)
    if code in CHANNEL_ERRORS or code in TEMPORARILY_DISABLED:
        return False
    return code in BLOCKED_CONTENT or reply.status in (400, 413)


def _error_code(reply: Reply) -> int | None:
    if not reply.is_accepted:
        with suppress(msgspec.DecodeError, RecursionError):
            return msgspec.json.decode(reply.text, type=_ErrorBody).code
    return None

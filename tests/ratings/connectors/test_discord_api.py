"""These tests send to a stand-in that refuses, limits and fails as Discord's documentation says."""

import re

import pytest

from benchmarks.harness.receiver import Answer
from integrations.addresses import parse_networks
from integrations.refusal import UserError
from integrations.times import SECOND
from playlists.models import Playlist
from ratings.connectors.discord import http_api
from ratings.connectors.webhooks import subscribing
from ratings.connectors.webhooks.outcomes import DELIVERIES_KEPT
from ratings.connectors.webhooks.sending import Sender
from ratings.models import Delivery, Webhook
from tests.ratings.connectors.fake_discord import RESET_SECONDS, FakeDiscord, error
from tests.support.marks import only_once
from tests.support.pages import inputs_of, text_of

pytestmark = only_once


@pytest.fixture
def discord(settings):
    settings.WEBHOOK_NETWORKS = parse_networks("127.0.0.1/32")
    with FakeDiscord() as listening:
        yield listening


@pytest.fixture
def webhook(hook, discord):
    return hook(name="Results", url=discord.url, format="discord")


def play(lobby, *winners):
    for winner in winners:
        lobby.play([{"player": f"keyOf{winner}", "name": winner}], f"opponentOf{winner}")


def winners_in(discord):
    return [re.search(r"> (\w+):", message)[1] for message in discord.channel]


def page_of(webhook):
    return f"/admin/ratings/webhook/{webhook.pk}/change/"


def paste_url(staff, webhook, url):
    form = inputs_of(staff.get(page_of(webhook))) | {"new_url": url, "format": "discord"}
    assert staff.post(page_of(webhook), form).status_code == 302


def test_a_refused_message_is_passed_over_and_stays_on_record(lobby, staff, webhook, discord, deliver):
    discord.blocked_words = ["Rude"]
    later = [f"Later{number}" for number in range(DELIVERIES_KEPT + 5)]
    play(lobby, "Ann", "Rude", *later)
    deliver()
    assert (winners_in(discord), discord.requests) == (["Ann", *later], len(later) + 2)
    page = text_of(staff.get(page_of(webhook)))
    assert "Active." in page
    assert "Refused and passed over (400)" in page
    assert "Blocked by AutoMod" in page
    assert not Delivery.objects.filter(answer__contains="Later").exists()


@pytest.mark.parametrize(
    "refusal",
    [error(400, 50035, "Invalid Form Body"), error(403, 200000, "Blocked"), Answer(400, body=b"[" * 4000), Answer(413)],
)
def test_a_message_that_had_paused_the_webhook_is_passed_over_after_resuming(lobby, webhook, discord, deliver, refusal):
    play(lobby, "Ann", "Bo")
    Webhook.objects.update(failures=14, why_paused="Every delivery failed, for over a day.")
    discord.answers.append(refusal)
    subscribing.resume(webhook)
    deliver()
    assert winners_in(discord) == ["Bo"]


def test_staff_are_told_while_every_message_is_refused(
    lobby, staff, new_lobby, staff_of, webhook, discord, deliver, settings
):
    settings.PUBLIC_URL = "https://ladder.example"
    Playlist.objects.update(published=True)
    discord.harmful_links = [settings.PUBLIC_URL]
    play(lobby, *(f"Lost{number}" for number in range(25)))
    deliver()
    assert "Discord refused the last 25 messages of the webhook “Results”" in text_of(staff.get("/admin/"))
    assert "Discord refused" not in staff_of(new_lobby()).get("/admin/").text
    assert Delivery.objects.count() == DELIVERIES_KEPT
    discord.harmful_links = []
    play(lobby, "Ann")
    deliver()
    assert winners_in(discord) == ["Ann"]
    assert "Discord refused" not in staff.get("/admin/").text


@pytest.mark.parametrize(
    ("query", "trouble", "advice"),
    [
        ("", {"is_forum": True}, "is a forum"),
        ("?thread_id=5", {}, "cannot find its channel or thread"),
        ("?thread_id=5", {"threads": {"5", "77"}, "locked_threads": {"5"}}, "is locked"),
        ("", {"token": "another-token"}, "does not accept the token"),
        ("", {"is_deleted": True}, "may have been deleted"),
    ],
)
def test_an_error_that_every_message_would_get_pauses_at_once_and_loses_nothing(
    lobby, staff, hook, discord, deliver, query, trouble, advice
):
    webhook = hook(url=discord.url + query, format="discord")
    vars(discord).update(trouble)
    play(lobby, "Ann", "Bo")
    deliver()
    deliver(waited=True)
    assert discord.requests == 1
    assert advice in text_of(staff.get("/admin/"))
    discord.is_deleted = False
    paste_url(staff, webhook, f"{discord.url}?thread_id=77")
    subscribing.resume(webhook)
    deliver()
    assert winners_in(discord) == ["Ann", "Bo"]


def test_a_test_message_that_gets_a_401_pauses_too(lobby, webhook, discord, deliver):
    discord.token = "another-token"
    subscribing.ask_for_test(webhook)
    play(lobby, "Ann")
    deliver()
    assert (discord.requests, "(401)" in Webhook.objects.get().why_paused) == (1, True)


def test_a_late_answer_from_the_old_url_does_not_pause_the_new_one(lobby, staff, webhook, discord):
    discord.token, sender = "another-token", Sender()
    play(lobby, "Ann")
    sender.look()
    sender.runs[webhook.pk].join()
    paste_url(staff, webhook, discord.url)
    while sender.runs:
        sender.runs[webhook.pk].join()
        sender.look()
    assert winners_in(discord) == ["Ann"]


@pytest.mark.parametrize(("remaining", "requests", "arrived"), [(0, 1, []), (1, 1, []), (2, 2, ["Ann"])])
def test_a_rate_limit_is_waited_out_in_seconds(lobby, webhook, discord, deliver, remaining, requests, arrived):
    discord.remaining, discord.blocked_words = remaining, ["Rude"]
    play(lobby, "Rude", "Ann", "Bo")
    deliver()
    webhook.refresh_from_db()
    assert (discord.requests, winners_in(discord)) == (requests, arrived)
    assert webhook.held_until - webhook.held_from == RESET_SECONDS * SECOND
    discord.remaining = 5
    deliver(waited=True)
    assert winners_in(discord) == ["Ann", "Bo"]


@pytest.mark.parametrize(
    "failure",
    [Answer(500), Answer(502, body=b"<html>"), error(403, 40333, "Cloudflare"), error(400, 40004, "Disabled for now")],
)
def test_a_passing_failure_loses_nothing(lobby, webhook, discord, deliver, failure):
    discord.answers.append(failure)
    play(lobby, "Ann", "Bo")
    deliver()
    deliver(waited=True)
    assert winners_in(discord) == ["Ann", "Bo"]


@pytest.mark.parametrize(
    ("stored", "query"),
    [
        ("/api/webhooks/1/TOKEN", "wait=true"),
        ("/api/v6/webhooks/1/TOKEN#copied", "wait=true"),
        ("/api/webhooks/1/TOKEN?thread_id=77", "thread_id=77&wait=true"),
        ("/api/v10/webhooks/1/TOKEN?wait=false&thread_id=77", "wait=true&thread_id=77"),
    ],
)
def test_any_stored_url_is_called_at_version_10_and_waits(lobby, hook, discord, deliver, stored, query):
    hook(url=f"http://127.0.0.1:{discord.port}{stored.replace('TOKEN', discord.token)}", format="discord")
    play(lobby, "Ann")
    deliver()
    assert [request.target for request in discord.accepted] == [f"/api/v10/webhooks/1/{discord.token}?{query}"]


def test_the_url_of_signed_json_is_called_as_it_is(lobby, hook, listener, deliver):
    hook(url=f"http://127.0.0.1:{listener.port}/api/webhooks/1?a=%20&a")
    play(lobby, "Ann")
    deliver()
    assert [request.target for request in listener.accepted] == ["/api/webhooks/1?a=%20&a"]


@pytest.mark.parametrize(("public_url", "sent"), [("https://ladder.example",) * 2, ("", "http://localhost")])
def test_the_user_agent_names_this_installation(settings, public_url, sent):
    settings.PUBLIC_URL = public_url
    assert re.fullmatch(rf"DiscordBot \({sent}, [\w.]+\) Ladderkeep", http_api.user_agent())


@pytest.mark.parametrize(
    ("path", "said"),
    [
        ("/channels/1/2", "no webhook's URL"),
        ("/api/webhooks/1", "no webhook's URL"),
        ("/api/webhooks/2/token/github", "no webhook's URL"),
        ("/api/webhooks/2/token?thread_id=results", "must be a number"),
        ("/api/v10/webhooks/1/token?wait=true", "already has a webhook"),
    ],
)
def test_a_url_that_could_not_work_is_refused_when_it_is_pasted(lobby, hook, path, said):
    hook(url="https://discord.com/api/webhooks/1/token", format="discord")
    with pytest.raises(UserError, match=said):
        subscribing.check_webhook(Webhook(owner=lobby.owner, url=f"https://discord.com{path}"))

import re
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from benchmarks.harness.receiver import Answer
from ratings.lifecycle.deleting import request_playlist_deletion
from ratings.models import Webhook
from tests.support.api import erase
from tests.support.lobby import match
from tests.support.marks import only_once
from tests.support.pages import inputs_of, text_of

pytestmark = only_once

ADD = "/admin/ratings/webhook/add/"


def page_of(webhook, tool="change"):
    return f"/admin/ratings/webhook/{webhook.pk}/{tool}/"


def test_pasting_a_url_is_enough_and_it_is_not_shown_again(lobby, staff):
    page = staff.post(ADD, {"owner": lobby.owner.pk, "new_url": "https://discord.com/api/webhooks/1/hush"}, follow=True)
    assert Webhook.objects.get().format == "discord"
    assert "hush" not in page.text + staff.get(page_of(Webhook.objects.get(), "history")).text


def test_an_address_that_is_not_public_is_refused(lobby, staff):
    assert "not a public address" in staff.post(ADD, {"owner": lobby.owner.pk, "new_url": "http://127.0.0.1/"}).text


def test_saving_keeps_the_url_and_the_choices(lobby, staff, hook, listener):
    webhook = hook(playlists=[lobby.playlist().pk], types=["season.closed"])
    form = {"name": "Results", "format": "json", "playlists": lobby.playlist().pk, "types": "season.closed"}
    assert staff.post(page_of(webhook), inputs_of(staff.get(page_of(webhook))) | form).status_code == 302
    assert list(Webhook.objects.values_list("name", "url", "playlists")) == [
        ("Results", listener.url, webhook.playlists)
    ]


def test_a_test_shows_its_answer_even_during_a_pause(lobby, staff, hook, listener, deliver):
    webhook = hook()
    staff.post(page_of(webhook, "pause"))
    lobby.play("a", "b")
    listener.answers.append(Answer(401, body=b"<b>Who?</b>"))
    assert 'id="waiting"' in staff.post(page_of(webhook, "test"), follow=True).text
    deliver()
    page = staff.get(page_of(webhook))
    assert "is paused." in staff.get("/admin/").text
    assert "paused it. 1 event is waiting." in text_of(page)
    assert ("Failed (401)" in page.text, "&lt;b&gt;Who?" in page.text) == (True, True)
    staff.post(page_of(webhook, "resume"))
    deliver()
    assert [each.json["type"] for each in listener.accepted] == ["match.rated"]


@pytest.mark.parametrize(
    ("choices", "expected"),
    [
        ({}, 7),
        ({"types": ["match.rated"]}, 2),
        ({"types": ["season.closed"]}, 0),
        ({"playlists": ["ranked"]}, 4),
        ({"format": "discord"}, 2),
        ({"format": "discord", "types": ["player.placed"]}, 4),
    ],
)
def test_the_events_said_to_be_waiting_are_those_that_are_then_sent(
    lobby, staff, hook, listener, deliver, choices, expected
):
    for slug in ("ranked", "casual", "doomed"):
        lobby.define(id=slug, placementGames=1)
    chosen_playlists = [lobby.playlist(slug).pk for slug in choices.get("playlists", [])]
    webhook = hook(**choices | {"playlists": chosen_playlists})
    for slug in ("ranked", "casual", "doomed"):
        lobby.post("rating/submit", match("a", "b", playlist=slug))
    erase(lobby, player="a")
    request_playlist_deletion(lobby.playlist("doomed"))
    said = re.search(r"(\d+) events are waiting", text_of(staff.get(page_of(webhook))))
    deliver()
    assert (int(said[1]) if said else 0, len(listener.accepted)) == (expected, expected)


def test_a_failing_webhook_is_on_its_own_staffs_home_page_until_it_recovers(
    lobby, staff, new_lobby, staff_of, hook, listener, deliver
):
    hook(name="Results")
    listener.answers += [Answer(500)] * 2
    lobby.play("a", "b")
    deliver()
    assert "The webhook “Results” is failing. Its last delivery failed" in text_of(staff.get("/admin/"))
    deliver(waited=True)
    assert "Its last 2 deliveries failed" in text_of(staff.get("/admin/"))
    assert "is failing" not in staff_of(new_lobby()).get("/admin/").text
    deliver(waited=True)
    assert "is failing" not in staff.get("/admin/").text


def test_a_webhook_stops_failing_when_it_no_longer_takes_the_event_that_failed(lobby, staff, hook, listener, deliver):
    webhook = hook()
    listener.answers.append(Answer(500))
    lobby.play("a", "b")
    deliver()
    Webhook.objects.update(types=["season.closed"])
    deliver(waited=True)
    assert "Active." in text_of(staff.get(page_of(webhook)))


@pytest.mark.parametrize(("tool", "said"), [("remove", "“Results” is deleted."), ("pause", "The webhook is paused.")])
def test_a_second_click_says_what_the_first_did(staff, hook, tool, said):
    url = page_of(hook(name="Results"), tool)
    form = inputs_of(staff.get(url))
    answers = [staff.post(url, form) for _ in range(2)]
    assert said in text_of(staff.get(answers[1]["Location"]))


def test_a_new_secret_is_made_once_however_often_its_form_is_sent(staff, hook):
    url = page_of(webhook := hook(), "new-secret")
    form = inputs_of(staff.get(url))
    for _ in range(2):
        staff.post(url, form)
    assert Webhook.objects.get().old_secret == webhook.secret


def test_the_command_prints_only_the_secret(lobby, listener):
    owner, printed = ["--org", lobby.owner.organization.slug, "--app", lobby.owner.slug], StringIO()
    call_command("add_webhook", *owner, "--url", listener.url, stdout=printed)
    assert printed.getvalue() == f"{Webhook.objects.get(format='json').secret}\n"
    with pytest.raises(CommandError, match="already has a webhook"):
        call_command("add_webhook", *owner, "--url", listener.url)

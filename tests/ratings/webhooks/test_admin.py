from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from benchmarks.harness.receiver import Answer
from ratings.models import Webhook
from tests.support.pages import inputs_of, text_of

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
    assert 'http-equiv="refresh"' in staff.post(page_of(webhook, "test"), follow=True).text
    deliver()
    page = staff.get(page_of(webhook))
    assert "is paused." in staff.get("/admin/").text
    assert "paused it. 1 event is waiting." in text_of(page)
    assert ("Failed (401)" in page.text, "&lt;b&gt;Who?" in page.text) == (True, True)
    staff.post(page_of(webhook, "resume"))
    deliver()
    assert [each.json["type"] for each in listener.accepted] == ["match.rated"]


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

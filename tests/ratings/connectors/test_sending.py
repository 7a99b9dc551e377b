import logging

import pytest
import standardwebhooks

from benchmarks.harness.receiver import Answer, Listener
from integrations import database
from integrations.times import SECOND
from ratings.connectors import receiver
from ratings.connectors.webhooks import outcomes, sending, subscribing
from ratings.events.numbering import prune_events
from ratings.models import Delivery, Webhook
from tests.support.api import erase

ANN = [{"player": "annsKey1", "name": "Ann"}]


def match_ids(listener):
    return [each.json["data"]["matchId"] for each in listener.accepted]


def seconds_held():
    webhook = Webhook.objects.get()
    return (webhook.held_until - webhook.held_from) / SECOND


def test_the_standard_library_for_receivers_verifies_a_delivery(lobby, hook, listener, deliver):
    lobby.play("a", "b")
    cursor, webhook = lobby.read("events")["next"], hook()
    lobby.play(ANN, "b")
    deliver()
    [sent] = listener.accepted
    assert [standardwebhooks.Webhook(webhook.secret).verify(sent.body, sent.headers)] == lobby.read(
        "events", after=cursor
    )["events"]
    with pytest.raises(standardwebhooks.WebhookVerificationError):
        standardwebhooks.Webhook(webhook.secret).verify(sent.body + b" ", sent.headers)


def test_after_a_new_secret_both_verify(lobby, hook, listener, deliver):
    subscribing.renew_secret(webhook := hook())
    lobby.play("a", "b")
    deliver()
    [sent], secrets = listener.accepted, {webhook.secret, Webhook.objects.get().secret}
    assert [standardwebhooks.Webhook(each).verify(sent.body, sent.headers) for each in secrets] == [sent.json] * 2


def test_a_failure_holds_back_what_follows_it(lobby, hook, listener, deliver):
    hook()
    listener.answers += [Answer(), Answer(500, body=b"Oh\0 no")]
    for number in range(30):
        lobby.play(f"a{number}", f"b{number}", matchId=str(number))
    deliver()
    assert (match_ids(listener), Delivery.objects.last().answer) == (["0"], "Oh no")
    deliver(waited=True)
    assert match_ids(listener) == list(map(str, range(30)))
    assert (Webhook.objects.get().failures, Delivery.objects.count()) == (0, outcomes.DELIVERIES_KEPT)


def test_it_backs_off_for_over_a_day_then_pauses_and_resumes_where_it_stopped(lobby, hook, listener, deliver, caplog):
    webhook, waited = hook(), 0
    listener.answers += [Answer(503)] * 14
    lobby.play("a", "b", matchId="m")
    logging.getLogger("ladderkeep.webhooks").addHandler(caplog.handler)
    for _ in range(16):
        deliver(waited=True)
        waited += seconds_held() if not Webhook.objects.get().why_paused else 0
    assert (listener.requests, waited > 86_400) == (14, True)
    assert "over a day" in Webhook.objects.get().why_paused
    logged = repr([vars(each) for each in caplog.records])
    assert ("delivery failed" in logged, "a-secret-path" in logged, webhook.secret in logged) == (True, False, False)
    subscribing.resume(webhook)
    deliver()
    assert match_ids(listener) == ["m"]


@pytest.mark.parametrize(
    ("answer", "delivered"),
    [
        (Answer(429, "Retry-After: 90\r\n"), 0),
        (Answer(204, "X-RateLimit-Remaining: 0\r\nX-RateLimit-Reset-After: 90.0\r\n"), 1),
    ],
)
def test_it_waits_as_long_as_it_is_asked_to(lobby, hook, listener, deliver, answer, delivered):
    hook(format="discord")
    listener.answers.append(answer)
    lobby.play("a", "b")
    lobby.play("a", "b")
    deliver()
    assert (listener.requests, len(listener.accepted), seconds_held()) == (1, delivered, 90)


def test_a_redirect_is_a_failure(lobby, hook, listener, deliver):
    hook()
    listener.answers.append(Answer(307, f"Location: {listener.url}\r\n"))
    lobby.play("a", "b")
    deliver()
    assert (listener.requests, Webhook.objects.get().failures) == (1, 1)


def test_a_receiver_that_hangs_holds_up_no_other_and_is_cut_off(lobby, hook, listener, monkeypatch):
    monkeypatch.setattr(receiver, "TIMEOUT_SECONDS", 3)
    with Listener() as hanging:
        hanging.answers.append(Answer(after_seconds=60))
        slow, quick, sender = hook(url=hanging.url), hook(), sending.Sender()
        for _ in range(2):
            lobby.play("a", "b")
            sender.look()
            sender.runs[quick.pk].join()
        assert (len(listener.accepted), sender.runs[slow.pk].is_alive()) == (2, True)
        sender.runs[slow.pk].join()
        sender.look()
        assert slow.deliveries.get().answer.startswith("No answer within")


def test_two_servers_do_not_both_send_until_a_lease_lapses(lobby, hook, listener, deliver, monkeypatch):
    webhook, killed, now = hook(), sending.Sender(), database.clock()
    lobby.play("a", "b", matchId="m")
    killed.look()
    killed.runs[webhook.pk].join()
    killed.runs[webhook.pk].connection.close()
    deliver()
    assert match_ids(listener) == ["m"]
    monkeypatch.setattr(database, "clock", lambda: now + 60 * SECOND)
    deliver()
    assert match_ids(listener) == ["m", "m"]


def test_it_takes_only_its_owners_events_of_the_chosen_playlists_and_types(lobby, new_lobby, hook, listener, deliver):
    lobby.define(id="casual")
    hook(playlists=[lobby.playlist().pk], types=["match.rated"])
    new_lobby().play("a", "b")
    lobby.play("a", "b", playlist="casual")
    lobby.play("a", "b", matchId="m")
    lobby.correct("rating/void", matchId="m")
    deliver()
    assert (match_ids(listener), Webhook.objects.get().position) == (["m"], 3)


def test_an_erasure_reaches_what_is_waiting_and_what_was_answered(lobby, hook, listener, deliver):
    hook()
    listener.answers.append(Answer(400, body=b"Who is Ann?"))
    lobby.play(ANN, "b")
    deliver()
    erase(lobby, player="annsKey1")
    deliver(waited=True)
    assert [b"nn" in each.body for each in listener.accepted] == [False, False]
    assert not Delivery.objects.filter(answer__contains="Ann").exists()


def test_events_that_were_deleted_during_a_pause_are_counted(lobby, hook, deliver, travel):
    hook()
    lobby.play("a", "b")
    for hour in (0, 2):
        travel(2100, 1, 1, hour)
        prune_events()
    deliver()
    assert Webhook.objects.get().missed == 1

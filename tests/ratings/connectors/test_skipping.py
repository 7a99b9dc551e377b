import pytest

from benchmarks.harness.receiver import Answer
from ratings.connectors.webhooks import subscribing
from ratings.connectors.webhooks.sending import Sender
from ratings.models import Delivery, Webhook
from tests.support.pages import inputs_of, text_of


@pytest.fixture
def stuck(lobby, hook, listener, deliver):
    """Return a webhook with three matches to send, which has failed to deliver the first."""
    webhook = hook(types=["match.rated"])
    for match_id in ("first", "second", "third"):
        lobby.play("a", "b", matchId=match_id)
    listener.answers.append(Answer(500))
    deliver()
    webhook.refresh_from_db()
    return webhook


@pytest.fixture
def send_form(staff, stuck):
    """Open the form now, and return a function that sends it."""
    url = f"/admin/ratings/webhook/{stuck.pk}/skip/"
    # Without its CSRF token, each sending is like one from another tab.
    form = inputs_of(staff.get(url)) | {"csrfmiddlewaretoken": ""}
    return lambda: text_of(staff.post(url, form, follow=True))


def match_ids(listener):
    return [request.json["data"]["matchId"] for request in listener.accepted]


def test_skipping_is_recorded_and_the_rest_arrive_at_once(send_form, listener, deliver):
    page = send_form()
    assert ("The delivery is skipped." in page, "skipped event 1." in page) == (True, True)
    assert "Skip the stuck delivery" not in page
    deliver()
    assert match_ids(listener) == ["second", "third"]


def test_a_form_that_was_left_open_does_not_skip_the_next_stuck_delivery(send_form, listener, deliver):
    send_form()
    assert "No delivery is stuck" in send_form()
    listener.answers.append(Answer(500))
    deliver()
    assert "Another delivery is stuck now." in send_form()
    deliver(waited=True)
    assert match_ids(listener) == ["second", "third"]
    assert Delivery.objects.filter(outcome="skipped").count() == 1


def test_of_two_requests_that_read_the_same_state_only_one_skips(stuck):
    event = subscribing.stuck_event(stuck)
    assert [subscribing.skip(stuck, event, "sam") for _ in range(2)] == [True, False]


def test_a_form_sent_after_the_delivery_arrived_changes_nothing(send_form, listener, deliver):
    deliver(waited=True)
    send_form()
    deliver()
    assert match_ids(listener) == ["first", "second", "third"]
    assert not Delivery.objects.filter(outcome="skipped").exists()


@pytest.mark.parametrize(("status", "arrived"), [(500, ["second", "third"]), (204, ["first", "second", "third"])])
def test_a_skip_during_an_attempt_is_kept_and_repeats_nothing(stuck, send_form, listener, deliver, status, arrived):
    listener.answers.append(Answer(status))
    subscribing.resume(stuck)
    sender = Sender()
    sender.look()
    assert "The delivery is skipped." in send_form()
    # Another server must not take over while this run is unrecorded.
    deliver()
    while sender.runs:
        sender.runs[stuck.pk].join()
        sender.look()
    assert match_ids(listener) == arrived
    assert Webhook.objects.values_list("failures", "stuck_on").get() == (0, None)


def test_a_paused_webhook_stays_paused(stuck, send_form, listener, deliver):
    subscribing.pause(stuck, "sam paused it.")
    assert "Resume the webhook to send the rest." in send_form()
    deliver()
    assert match_ids(listener) == []
    subscribing.resume(stuck)
    deliver()
    assert match_ids(listener) == ["second", "third"]

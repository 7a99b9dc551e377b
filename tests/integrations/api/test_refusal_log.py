import json
from collections import Counter

import pytest
from django.utils.html import escape

from integrations.api import refusal_log
from tests.support.lobby import API, match, refused


def test_the_log_of_refusals_is_bounded(lobby, monkeypatch):
    monkeypatch.setattr(refusal_log, "KEPT_PER_CODE", 3)
    for number in range(6):
        lobby.get("rating/seasons", playlist=f"p{number}")
    assert [each.reason[:16] for each in lobby.credential.refusals.all()] == [f'No playlist "p{n}"' for n in (5, 4, 3)]


@pytest.mark.parametrize(
    ("method", "path", "host", "status"),
    [
        ("PUT", API + "rating/submit", "testserver", 405),
        ("POST", API + "rating/submitt", "testserver", 404),
        ("POST", "/rating/submit", "testserver", 404),
        ("POST", API + "rating/submit", "unknown.example", 503),
    ],
)
def test_a_refusal_from_outside_the_views_is_noted_too(lobby, settings, method, path, host, status):
    settings.ALLOWED_HOSTS = ["testserver"]
    lobby.client.generic(method, path, json.dumps(match("a", "b")), HTTP_HOST=host)
    assert [each.status for each in lobby.credential.refusals.all()] == [status]


def test_a_refusal_names_the_playlist_and_the_match(lobby):
    lobby.post("rating/submit", match("a", "a", matchId="final-7"))
    assert lobby.credential.refusals.get().reason.endswith("(playlist ranked, matchId final-7)")


@pytest.fixture
def short_log(monkeypatch):
    monkeypatch.setattr(refusal_log, "KEPT_PER_CODE", 5)


def drop_a_result(lobby, match_id):
    refused(lobby.post("rating/submit", match("a", "a", matchId=match_id)), 400, "invalid_field")


# Each takes a lobby and the number of the repeat.
REPEATED_CALLS = {
    "another addon's route": lambda lobby, number: lobby.post("stats/submit", {}),
    "routes that all differ": lambda lobby, number: lobby.get(f"store/player/{number}"),
    "another code": lambda lobby, number: lobby.get("rating/seasons", playlist=f"p{number}"),
    "the same code on another route": lambda lobby, number: lobby.get("rating/players", playlist="ranked"),
}


@pytest.mark.parametrize("call", REPEATED_CALLS.values(), ids=REPEATED_CALLS)
def test_a_refusal_that_repeats_neither_evicts_nor_hides_another(lobby, staff, short_log, call):
    drop_a_result(lobby, "final-7")
    for number in range(30):
        call(lobby, number)
    repeated = lobby.credential.refusals.first().reason
    assert "final-7" not in repeated
    assert lobby.credential.refusals.count() <= 6
    for page in ("/admin/", f"/admin/integrations/credential/{lobby.credential.pk}/change/"):
        text = staff.get(page).text
        assert "matchId final-7" in text
        assert text.count(escape(repeated)) == 1


def test_other_addons_calls_take_no_room_from_real_refusals(lobby, short_log):
    for number in range(5):
        drop_a_result(lobby, f"final-{number}")
    for number in range(30):
        lobby.get(f"store/player/{number}")
    assert Counter(lobby.credential.refusals.values_list("code", flat=True)) == {"invalid_field": 5, "no_route": 5}


def test_a_result_that_is_sent_again_and_again_evicts_only_its_own_repeats(lobby, short_log):
    for match_id in ["first", "second", "third", *["stuck"] * 20]:
        drop_a_result(lobby, match_id)
    kept = [refusal.reason.split()[-1].rstrip(")") for refusal in lobby.credential.refusals.all()]
    assert kept == ["stuck", "stuck", "third", "second", "first"]


def test_a_result_sent_to_a_wrong_url_is_not_taken_for_another_addons_call(lobby, staff, short_log):
    lobby.post("api/integration/v1/rating/submit", match("a", "b", matchId="final-7"))
    for number in range(30):
        lobby.get(f"store/player/{number}")
    assert "matchId final-7" in staff.get("/admin/").text

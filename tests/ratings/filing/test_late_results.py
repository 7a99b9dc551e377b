import time

import pytest

from ratings.models import Job
from tests.support.api import spans
from tests.support.clock import DAY, at
from tests.support.jobs import raising, run_waiting_jobs, tick
from tests.support.lobby import MODELS, Lobby, ledger_rows, match, refused, result, succeeded

NOW = int(time.time())
HOUR_AGO = NOW - 3600


@pytest.fixture
def writer(lobby):
    return Lobby(lobby.owner, ["RATING_WRITE"])


@pytest.fixture
def waiting(lobby, writer):
    """The answer to a result from before its winner's last match."""
    lobby.play("a", "b")
    return writer.play("a", "c", matchId="late", playedAt=HOUR_AGO, nonce="n")


@pytest.mark.parametrize("model", MODELS)
def test_the_older_of_two_results_sent_second_gives_the_ratings_of_the_order_of_play(new_lobby, model):
    older, newer = result("a", "b", playedAt=NOW - 2 * DAY), result("b", "a", playedAt=HOUR_AGO)
    late, in_order = new_lobby(model=model), new_lobby(model=model)
    for lobby, results in ((late, (newer, older)), (in_order, (older, newer))):
        for each in results:
            lobby.play(**each)
        tick()
    assert late.ratings("a b") == in_order.ratings("a b")
    assert late.differences() == []


def test_it_is_rated_at_once_if_its_players_have_done_nothing_since(lobby):
    lobby.play("x", "y")
    lobby.correct("rating/adjust", player="x", delta=1)
    answer = lobby.play("a", "b", playedAt=HOUR_AGO)
    assert answer.keys() == {"ok", "ratings", "changes", "standings"}
    assert (answer["ratings"]["a"]["last_played"], lobby.history("a")[0]["at"]) == (HOUR_AGO, HOUR_AGO)
    assert lobby.differences() == []


def test_otherwise_the_answer_has_the_present_ratings_and_a_job(lobby, waiting):
    assert waiting.keys() == {"ok", "ratings", "changes", "standings", "job"}
    assert (waiting["ratings"], waiting["changes"]) == (lobby.ratings("a"), {})
    assert (waiting["ratings"]["a"]["games"], lobby.differences()) == (1, [])


def test_the_credential_that_filed_it_can_follow_its_job(writer, waiting):
    run_waiting_jobs()
    assert writer.read(f"jobs/{waiting['job']}")["state"] == "done"


def test_that_credential_can_follow_no_other_job(lobby, writer):
    job = lobby.correct("rating/adjust", player="a", delta=1)
    refused(writer.get(f"jobs/{job}"), 403, "missing_scope")


@pytest.mark.parametrize("stamp", [{"nonce": "n"}, {}])
def test_a_resend_while_it_waits_gets_the_same_job(writer, waiting, stamp):
    assert writer.play("a", "c", matchId="late", playedAt=HOUR_AGO, **stamp) == waiting | {"duplicate": True}


def test_its_id_is_claimed_while_it_waits(lobby, waiting):
    refused(lobby.post("rating/submit", match("c", "a", matchId="late")), 409, "match_conflict")


def test_it_can_be_read_while_it_waits(lobby, waiting):
    assert "waits to be rated" in lobby.read("rating/match", matchId="late")["match"]["unrated"]


def test_it_is_exported_while_it_waits(lobby, waiting):
    assert '"late"' in lobby.command("export_matches")


@pytest.mark.parametrize("target", [{"matchId": "late"}, {"player": "c"}])
def test_it_can_be_voided_while_it_waits(lobby, waiting, target):
    lobby.correct("rating/void", **target)
    assert lobby.read("rating/match", matchId="late")["match"]["voided"]
    assert (lobby.ratings("a")["a"]["games"], lobby.differences()) == (1, [])


def test_it_is_rated_in_the_end_though_its_job_fails(lobby, waiting, midway):
    midway(raising(ZeroDivisionError()))
    run_waiting_jobs()
    assert Job.objects.get(pk=waiting["job"]).state == "failed"
    tick()
    assert lobby.ratings("a")["a"]["games"] == 2


def test_one_that_comes_during_a_rebuild_is_not_lost(lobby, midway):
    midway(lambda: lobby.play("a", "b", playedAt=HOUR_AGO))
    lobby.correct("rating/adjust", player="x", delta=1)
    assert (lobby.ratings("a")["a"]["games"], lobby.differences()) == (1, [])


def test_it_lands_in_the_season_that_it_was_played_in(lobby):
    lobby.play("x", "y")
    lobby.close_season()
    lobby.play("a", "b", playedAt=HOUR_AGO)
    run_waiting_jobs()
    assert [matches for _, _, matches in spans(lobby)] == [2, 0]


def test_it_makes_a_season_of_a_month_that_had_none(new_lobby, travel):
    lobby = new_lobby(seasonLength="monthly")
    travel(2040, 3, 2)
    lobby.correct("rating/adjust", player="x", delta=1)
    lobby.play("a", "b", playedAt=at(2040, 2, 28))
    run_waiting_jobs()
    assert (spans(lobby)[0], lobby.differences()) == ((at(2040, 2, 1), at(2040, 3, 1), 1), [])


def test_it_is_rated_under_the_rules_of_its_time(new_lobby, travel):
    lobby = new_lobby(model="elo_performance")
    travel(2040, 1, 2)
    lobby.define(kFactor=10)
    assert lobby.play("a", "b", playedAt=at(2040, 1, 1))["changes"]["a"] == 32


def test_a_little_ahead_counts_as_now(lobby):
    assert lobby.play("a", "b", playedAt=time.time() + 280)["ratings"]["a"]["last_played"] <= time.time()


@pytest.mark.parametrize(
    ("played_at", "status", "error"),
    [
        (NOW + DAY, 400, "playedAt is more than 300 s in the future"),
        (NOW * 1000, 400, "playedAt looks like milliseconds"),
        (-1e14, 400, "playedAt must be at least"),
        ("yesterday", 400, "playedAt must be a number"),
        (NOW - 8 * DAY, 403, "playedAt is more than 7 days back, which takes the RATING_MODERATE scope"),
    ],
    ids=["ahead", "milliseconds", "ancient", "text", "too old"],
)
def test_a_bad_time_is_named_and_nothing_is_written(writer, played_at, status, error):
    before = ledger_rows()
    assert refused(writer.post("rating/submit", match("a", "b", playedAt=played_at)), status).startswith(error)
    assert ledger_rows() == before


def test_a_resend_is_a_duplicate_however_old(lobby, writer):
    body = match("a", "b", playedAt=NOW - 30 * DAY)
    succeeded(lobby.post("rating/submit", body))
    assert succeeded(writer.post("rating/submit", body))["duplicate"]


def test_one_that_follows_a_request_to_void_its_players_matches_stands_however_soon_the_job_runs(lobby):
    lobby.play("a", "b")
    lobby.ask("rating/void", player="a")
    lobby.play("a", "c", matchId="late", playedAt=HOUR_AGO)
    run_waiting_jobs()
    assert [entry["matchId"] for entry in lobby.history("a")] == ["late"]

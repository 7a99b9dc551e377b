import pytest

from ratings.models import Job
from ratings.worker.running import run_waiting_jobs
from ratings.worker.schedule import schedule_due_jobs
from tests.support.api import spans
from tests.support.clock import at
from tests.support.jobs import tick
from tests.support.lobby import MODELS, refused, result, succeeded


@pytest.mark.parametrize("model", MODELS)
def test_a_close_archives_the_board_as_it_stood_and_then_squishes(new_lobby, model):
    lobby = new_lobby(model=model, seasonReset="squish", seasonBand=[1000, 2000], regularGames=2, placementGames=1)
    for winner, loser in ("ab", "ab", "bc"):
        lobby.play(winner, loser)
    board = lobby.board()
    lobby.close_season()
    lobby.define(placementGames=2)
    assert lobby.board(season=1) == board
    now = {row["player"]: row for row in lobby.board()}
    assert (now["a"]["score"], now["b"]["score"], now["b"]["atPeak"]) == (2000, 1000, True)
    assert {key: row["deviation"] for key, row in now.items()} == {row["player"]: row["deviation"] for row in board}
    assert [matches for _, _, matches in spans(lobby)] == [3, 0]
    refused(lobby.get("rating/leaderboard", playlist="ranked", season=3), 404, "no_season")
    assert lobby.differences() == []


def test_without_a_reset_ratings_carry_over(lobby):
    ratings = lobby.play("a", "b")["ratings"]
    lobby.close_season()
    assert lobby.ratings("a b") == ratings
    assert len(lobby.history("a")) == 1


def test_a_retry_closes_no_second_season(lobby):
    lobby.play("a", "b")
    job = succeeded(lobby.ask("rating/season/close", season=1), 202)["job"]
    for _ in range(2):
        assert succeeded(lobby.ask("rating/season/close", season=1.0), 202) == {
            "ok": True,
            "job": job,
            "duplicate": True,
        }
        run_waiting_jobs()
    assert len(spans(lobby)) == 2
    refused(lobby.ask("rating/season/close", season=3), 409, "season_not_open")


def test_a_match_filed_during_a_close_lands_wholly_in_the_new_season(new_lobby):
    lobby = new_lobby(model="elo_performance", seasonReset="squish", regularGames=1)
    lobby.play("a", "b")
    lobby.ask("rating/season/close", season=1)
    lobby.play("a", "b", matchId="during")
    run_waiting_jobs()
    assert [row["games"] for row in lobby.board(season=1)] == [1, 1]
    assert [(lobby.history(key)[0]["season"], lobby.history(key)[0]["before"]) for key in "ab"] == [(2, 1250), (2, 750)]


def test_a_boundary_falls_at_its_instant_though_the_server_was_down(new_lobby, travel):
    lobby = new_lobby(model="margin_league", regularGames=1)
    travel(2040, 1, 20)
    lobby.play("a", "b")
    tick()
    travel(2040, 4, 9)
    lobby.play("a", "b")
    refused(lobby.ask("rating/season/close", season=1), 409, "season_closed")
    schedule_due_jobs()
    tick()
    assert spans(lobby) == [(at(2040, 1, 1), at(2040, 2, 1), 1), (at(2040, 4, 1), None, 1)]
    assert [(entry["kind"], entry["at"], entry["before"]) for entry in lobby.history("a")[:2]] == [
        ("match", at(2040, 4, 9), 2500),
        ("season", at(2040, 2, 1), pytest.approx(1558.2468)),
    ]
    assert Job.objects.filter(kind="rebuild").count() == 1
    assert lobby.differences() == []


def test_quarters_fall_inside_imported_history_and_follow_its_corrections(new_lobby):
    lobby = new_lobby(seasonLength="quarterly")
    times = [at(1969, 2, 3), at(1969, 3, 31, 23, 59, 59), at(1969, 4, 1), at(1969, 12, 25)]
    lobby.import_file([result("a", "b", matchId=str(number), playedAt=time) for number, time in enumerate(times)])
    first, second, third = (
        (at(1969, 1, 1), at(1969, 4, 1), 2),
        (at(1969, 4, 1), at(1969, 7, 1), 1),
        (at(1969, 10, 1), 0, 1),
    )
    assert spans(lobby) == [first, second, third, (0, None, 0)]
    lobby.correct("rating/void", matchId="2")
    assert spans(lobby) == [first, third, (0, None, 0)]


def test_a_change_of_length_holds_from_then_on(lobby, travel):
    travel(2040, 1, 20)
    lobby.play("a", "b")
    travel(2040, 3, 5)
    lobby.define(seasonLength="monthly")
    tick()
    assert len(spans(lobby)) == 1
    travel(2040, 4, 1, 0, 0, 5)
    tick()
    lobby.play("a", "b")
    lobby.define(seasonLength="manual")
    travel(2040, 6, 2)
    tick()
    lobby.command("recompute")
    assert [closed for _, closed, _ in spans(lobby)] == [at(2040, 4, 1), None]

"""Closing a season on request."""

import pytest

from ratings.worker.running import run_waiting_jobs
from tests.support.api import spans
from tests.support.lobby import MODELS, refused, succeeded


@pytest.fixture(params=MODELS)
def closed(request, new_lobby):
    """A lobby in its second season, and its board as the first one ended."""
    lobby = new_lobby(
        model=request.param, seasonReset="squish", seasonBand=[1000, 2000], regularGames=2, placementGames=1
    )
    for winner, loser in ("ab", "ab", "bc"):
        lobby.play(winner, loser)
    board = lobby.board()
    lobby.close_season()
    lobby.define(placementGames=2)
    return lobby, board


def test_a_close_archives_the_board_as_it_stood(closed):
    lobby, board = closed
    assert lobby.board(season=1) == board
    assert lobby.differences() == []


def test_a_close_squishes_the_regulars_into_the_band(closed):
    lobby, _ = closed
    now = {row["player"]: row for row in lobby.board()}
    assert (now["a"]["score"], now["b"]["score"], now["b"]["atPeak"]) == (2000, 1000, True)


def test_a_squish_keeps_deviations(closed):
    lobby, board = closed
    assert {row["player"]: row["deviation"] for row in lobby.board()} == {
        row["player"]: row["deviation"] for row in board
    }


def test_each_season_counts_its_own_matches(closed):
    lobby, _ = closed
    assert [matches for _, _, matches in spans(lobby)] == [3, 0]


def test_a_season_yet_to_come_has_no_board(closed):
    lobby, _ = closed
    refused(lobby.get("rating/leaderboard", playlist="ranked", season=3), 404, "no_season")


def test_without_a_reset_ratings_carry_over(lobby):
    ratings = lobby.play("a", "b")["ratings"]
    lobby.close_season()
    assert lobby.ratings("a b") == ratings
    assert len(lobby.history("a")) == 1


def test_a_retry_closes_no_second_season(lobby):
    lobby.play("a", "b")
    job = succeeded(lobby.ask("rating/season/close", season=1), 202)["job"]
    for _ in range(2):
        again = succeeded(lobby.ask("rating/season/close", season=1.0), 202)
        assert again == {"ok": True, "job": job, "duplicate": True}
        run_waiting_jobs()
    assert len(spans(lobby)) == 2


def test_a_season_yet_to_come_cannot_be_closed(lobby):
    lobby.play("a", "b")
    lobby.close_season()
    refused(lobby.ask("rating/season/close", season=3), 409, "season_not_open")


def test_a_match_filed_during_a_close_lands_wholly_in_the_new_season(new_lobby):
    lobby = new_lobby(model="elo_performance", seasonReset="squish", regularGames=1)
    lobby.play("a", "b")
    lobby.ask("rating/season/close", season=1)
    lobby.play("a", "b", matchId="during")
    run_waiting_jobs()
    assert [row["games"] for row in lobby.board(season=1)] == [1, 1]
    assert [(lobby.history(key)[0]["season"], lobby.history(key)[0]["before"]) for key in "ab"] == [(2, 1250), (2, 750)]

"""Closing a season on request."""

import pytest

from tests.support.api import spans
from tests.support.jobs import run_waiting_jobs
from tests.support.lobby import MODELS, refused, result, succeeded


@pytest.fixture(params=MODELS)
def closed(request, new_lobby):
    """A lobby in its second season, and its board as the first one ended."""
    lobby = new_lobby(
        model=request.param, seasonReset="squish", seasonBand=[1000, 2000], regularGames=2, placementGames=1
    )
    for winner, loser in ("ab", "ac", "bc"):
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
    assert (now["a"]["rating"], now["c"]["rating"], now["c"]["atPeak"]) == (2000, 1000, False)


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
    lobby.play("c", "d", placements=[1, 1])
    lobby.ask("rating/season/close", season=1)
    lobby.play("a", "b", matchId="during")
    run_waiting_jobs()
    assert [row["games"] for row in lobby.board(season=1)] == [1, 1, 1, 1]
    assert [(lobby.history(key)[0]["season"], lobby.history(key)[0]["before"]) for key in "ab"] == [(2, 1250), (2, 750)]


@pytest.fixture
def league(new_lobby):
    return new_lobby(model="margin_league", regularGames=2, placementGames=0, seasonLength="manual")


def round_robin(lobby):
    for pair in ("ab", "ac", "bc"):
        lobby.play(*pair)


def test_two_regulars_are_no_league_and_the_season_says_why(league):
    for pair in ("ab", "ba", "gh"):
        league.play(*pair)
    before = league.ratings("a b g h")
    league.close_season()
    assert league.ratings("a b g h") == before
    [closed, _] = league.read("rating/seasons")["seasons"]
    assert not closed["squished"]
    assert closed["carriedOver"] == "Ratings carried over, because fewer than 3 players had 2 or more games."


def test_a_guest_is_not_lifted(league):
    round_robin(league)
    guest = league.play("guest", "other")["ratings"]["guest"]["rating"]
    league.close_season()
    assert (league.rating("a"), league.rating("guest"), league.rating("other")) == (2500, guest, 1500)


def test_somebody_who_stays_away_keeps_their_rating_and_is_on_no_later_board(league):
    round_robin(league)
    league.play("january", "other")
    league.close_season()
    history = league.history("january")
    round_robin(league)
    league.close_season()
    assert league.history("january") == history
    assert [(row["player"], row["rank"]) for row in league.board(season=2)] == [("a", 1), ("b", 2), ("c", 3)]


def test_an_adjustment_alone_puts_nobody_on_a_seasons_board(league):
    league.play("a", "b")
    league.close_season()
    league.correct("rating/adjust", player="a", delta=5)
    league.close_season()
    assert league.board(season=2) == []


def test_a_row_has_its_seasons_record_beside_the_careers(league):
    league.play("a", "b")
    league.close_season()
    league.play("c", "a")
    live, archived = ({row["player"]: row for row in league.board(season=number)} for number in (2, 1))
    assert archived["a"]["season"] == {"games": 1, "wins": 1, "losses": 0, "draws": 0}
    assert (live["a"]["games"], live["a"]["season"]) == (2, {"games": 1, "wins": 0, "losses": 1, "draws": 0})
    assert live["b"]["season"]["games"] == 0


def test_a_match_at_the_very_instant_of_a_close_is_in_one_season(lobby):
    close = {"kind": "close", "at": 100}
    lobby.import_file(
        [result("a", "b", playedAt=100), close, result("c", "d", playedAt=100), result("e", "f", playedAt=100)]
    )
    assert [matches for _, _, matches in spans(lobby)] == [1, 2]
    lobby.close_season()
    assert [matches for _, _, matches in spans(lobby)] == [1, 2, 0]

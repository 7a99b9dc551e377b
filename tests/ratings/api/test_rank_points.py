"""Rank points through the API, and where they meet corrections, seasons and exports."""

import pytest

from tests.support.api import predict
from tests.support.jobs import request_rerate, run_waiting_jobs
from tests.support.lobby import FIVE_KEYS, result


@pytest.fixture
def lobby(new_lobby):
    """Ann and Bo have points, and Ann is ahead."""
    lobby = new_lobby(preset="duel", placementGames=2, seasonLength="manual")
    lobby.play("ann", "bo")
    lobby.play("ann", "bo")
    return lobby


def scores(lobby, **query):
    return {row["player"]: row["score"] for row in lobby.board(**query)}


def test_a_player_has_no_points_and_no_division_until_they_are_placed(lobby):
    first, second = (lobby.play("cy", "ann") for _ in range(2))
    assert first["standings"]["cy"] == {
        "publicId": lobby.owner.players.get(key="cy").public_id,
        "score": 0,
        "scoreBefore": 0,
        "division": None,
        "divisionBefore": None,
        "provisional": True,
        "gamesToPlace": 1,
    }
    rating = second["ratings"]["cy"]
    assert rating.keys() == FIVE_KEYS
    assert second["standings"]["cy"]["score"] == round(rating["rating"] - rating["deviation"])
    assert second["standings"]["cy"]["division"]


def test_the_board_of_a_division_leaves_out_those_who_have_no_points(lobby):
    lobby.play("cy", "bo")
    assert list(scores(lobby, division="Bronze")) == ["ann", "bo"]


def test_fewer_placement_games_give_nobody_a_rank_without_points(new_lobby):
    lobby = new_lobby(preset="duel")
    lobby.play("ann", "bo")
    lobby.define(placementGames=1)
    assert [(row["rank"], row["gamesToPlace"]) for row in lobby.board()] == [(None, 1)] * 2
    lobby.play("ann", "bo")
    assert [row["rank"] for row in lobby.board()] == [1, 2]
    assert [event["type"] for event in lobby.read("events")["events"]].count("player.placed") == 2


def test_every_answer_has_the_same_points_and_the_stakes_foretold_them(lobby, travel):
    stake = predict(lobby, "bo", "ann")["scoreStakes"]["bo"]
    travel(2040, 1, 1)
    filed = lobby.play("bo", "ann", matchId="upset", scores=[13, 0])["standings"]["bo"]
    expected = {"scoreBefore": stake["score"], "score": stake["score"] + stake["win"]}
    assert filed["division"] == stake["divisionAfterWin"]
    event = [event for event in lobby.read("events")["events"] if event["type"] == "match.rated"][-1]
    in_the_match = lobby.read("rating/match", matchId="upset")["match"]["sides"][0][0]
    for answer in (filed, lobby.history("bo")[0], in_the_match, event["data"]["sides"][0][0]):
        assert {name: answer[name] for name in expected} == expected
    assert scores(lobby)["bo"] == expected["score"]


def test_the_stakes_have_a_figure_for_each_place_and_for_leaving(lobby):
    stake = predict(lobby, "ann", "bo", "cy")["scoreStakes"]["ann"]
    assert stake["leaving"] == stake["loss"] - 10
    filed = lobby.play("bo", "ann", "cy")["standings"]["ann"]
    assert filed["score"] - filed["scoreBefore"] == stake["places"][1]


def test_without_rank_points_the_stakes_are_in_the_score(new_lobby):
    lobby = new_lobby()
    stake = predict(lobby, "a", "b")["scoreStakes"]["a"]
    filed = lobby.play("a", "b")["standings"]["a"]
    assert stake["win"] == filed["score"] - filed["scoreBefore"]


def test_a_refund_is_listed_in_points(lobby):
    before = scores(lobby)
    lobby.play("cheat", "ann")
    robbed = scores(lobby)["ann"]
    job = lobby.correct("player/ban", player="cheat", voidMatches=True)
    assert scores(lobby) == before
    [refund] = [row for row in lobby.read(f"jobs/{job}/changes")["changes"] if row["player"] == "ann"]
    assert (refund["scoreBefore"], refund["score"]) == (robbed, before["ann"])


def test_an_adjustment_moves_the_points_as_far_as_the_rating(lobby):
    before = scores(lobby)["ann"]
    lobby.correct("rating/adjust", player="ann", delta=25)
    assert scores(lobby)["ann"] == before + 25


def test_a_seed_with_enough_games_has_points_at_once(lobby):
    seeds = [{"player": "old", "rating": 1900, "deviation": 70, "games": 50}, {"player": "new", "rating": 1900}]
    lobby.correct("rating/seed", players=seeds)
    assert (scores(lobby)["old"], scores(lobby)["new"]) == (1830, 0)


@pytest.mark.parametrize("reset", ["soft", "squish"])
def test_a_new_season_moves_the_points_and_the_final_results_keep_them(lobby, reset):
    lobby.define(seasonReset=reset, regularGames=1)
    lobby.play("cy", "bo")
    lobby.play("cy", "ann")
    ratings, points = lobby.ratings("ann bo cy"), scores(lobby)
    lobby.close_season()
    lobby.correct("rating/season/finalize", season=1)
    assert lobby.ratings("ann bo cy") == ratings
    assert scores(lobby)["ann"] != points["ann"]
    assert {row["player"]: row["score"] for row in lobby.read("rating/season/results", season=1)["rows"]} == points
    assert lobby.differences() == []


def test_only_a_rerating_turns_them_on_and_it_moves_no_rating(new_lobby):
    lobby = new_lobby(placementGames=1)
    ratings = lobby.play("a", "b")["ratings"]
    [refusal] = lobby.define(rankPoints=True)["refused"]
    assert "re-rating" in refusal["reason"]
    request_rerate(lobby, rankPoints=True, placementGames=1)
    run_waiting_jobs()
    assert lobby.ratings("a b") == ratings
    assert scores(lobby)["a"] == round(ratings["a"]["rating"] - ratings["a"]["deviation"])


def test_a_file_cannot_turn_them_on_halfway(lobby, new_lobby):
    heading = [{"kind": "rules", "version": n, "since": n, "settings": {"rankPoints": n == 2}} for n in (1, 2)]
    with pytest.raises(Exception, match="all of the rule versions must have rankPoints"):
        new_lobby().import_file([*heading, result("a", "b", playedAt=5)])


@pytest.mark.parametrize("model", ["adaptive_team", "glicko2_team", "elo_performance", "margin_league"])
@pytest.mark.parametrize("has_points", [True, False])
def test_under_a_preset_the_weakest_player_has_a_division(new_lobby, model, has_points):
    lobby = new_lobby(preset="duel", model=model, rankPoints=has_points)
    lobby.correct("rating/seed", scale="as_is", players=[{"player": "a", "rating": -500, "games": 20}])
    assert lobby.board()[0]["division"]

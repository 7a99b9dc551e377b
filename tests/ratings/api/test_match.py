import pytest
from pytest import approx

from tests.support.lobby import refused

STAR = {"player": "a", "name": "Ann", "participation": 0.5, "stats": {"kills": 13, "deaths": 7, "adr": 95}}


def players(lobby, match_id="one"):
    return {
        each["player"]: each for side in lobby.read("rating/match", matchId=match_id)["match"]["sides"] for each in side
    }


@pytest.fixture
def shown(new_lobby):
    lobby = new_lobby(model="elo_performance", ratingFloor=990)
    leaver = {"player": "c", "leaver": True, "stats": {"kills": 7, "deaths": 13, "adr": 70}}
    lobby.play([STAR, {"player": "late", "participation": 0.1}], [leaver], matchId="one", scores=[13, 7])
    return players(lobby)


def test_a_player_is_shown_as_filed_with_their_change(shown):
    assert shown["a"].items() >= {**STAR, "outcome": "win", "before": 1000, "after": 1023, "delta": 23}.items()


def test_elo_gives_the_figures_that_make_the_change(shown):
    assert shown["a"]["figures"] == {
        "expectation": 0.5,
        "k": 64,
        "settling": True,
        "performance": approx(0.85),
        "performanceBonus": approx(6.8),
        "participation": 0.5,
        "leaverRule": False,
        "guards": [],
    }


def test_the_figures_name_the_rules_that_shaped_a_change(shown):
    assert shown["c"]["delta"] == -10
    assert shown["c"]["figures"].items() >= {"leaverRule": True, "guards": ["ratingFloor"]}.items()


def test_a_player_under_the_participation_floor_is_shown_unrated(shown):
    assert (shown["late"]["outcome"], shown["late"]["delta"]) == ("unrated", 0)


def test_the_league_gives_its_margin_weight(new_lobby):
    league = new_lobby(model="margin_league")
    league.play("a", "b", matchId="one", scores=[35, 0])
    assert players(league)["a"]["figures"]["margin"] == approx(1.347, abs=0.001)


def test_glicko_gives_its_deviation(lobby):
    lobby.play("a", "b", matchId="one", scores=[35, 0])
    assert players(lobby)["a"]["figures"].items() >= {"expectation": 0.5, "deviation": 350}.items()


def test_an_unknown_match_is_a_404(lobby):
    refused(lobby.get("rating/match", playlist="ranked", matchId="none"), 404, "no_match")

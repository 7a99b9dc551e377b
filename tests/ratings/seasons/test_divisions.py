"""A player keeps a division until their score is `demotionMargin` below it."""

import random
from statistics import fmean

import pytest

from playlists.presets import with_preset
from playlists.rules import read_rules
from ratings.engines import engine_for
from ratings.engines.base import Result, Seat, logistic
from ratings.engines.uncertain import SCALE
from ratings.ledger.applying import Position, apply_match
from tests.support.lobby import refused
from tests.support.pages import home, named, player_page, text_of

DIVISIONS = [{"name": "Gold", "from": 1200}, {"name": "Silver", "from": 1100}, {"name": "Bronze", "from": 0}]


@pytest.fixture
def lobby(new_lobby):
    """Under these rules an even match moves a veteran by 16. Ann has just reached Gold, at 1206."""
    lobby = new_lobby(model="elo_performance", divisions=DIVISIONS, demotionMargin=25)
    players = {"ann": 1190, "bo": 1190, "cy": 1206, "di": 1185}
    rows = [{"player": key, "name": key.title(), "rating": rating, "games": 50} for key, rating in players.items()]
    lobby.correct("rating/seed", players=rows)
    lobby.play("ann", "bo", matchId="up")
    return lobby


def division_changes(lobby):
    events = [event["data"] for event in lobby.read("events")["events"] if event["type"] == "division.changed"]
    return [(event["from"], event["to"]) for event in events if event["player"] == "ann"]


def test_everything_agrees_on_a_division_that_is_held(lobby, staff):
    for answer in (lobby.play("cy", "ann", matchId="down"), lobby.play("cy", "ann", matchId="down")):
        assert answer["standings"]["ann"] == {
            "score": 1190,
            "scoreBefore": 1206,
            "division": "Gold",
            "divisionBefore": "Gold",
            "provisional": False,
            "gamesToPlace": 0,
            "publicId": lobby.owner.players.get(key="ann").public_id,
        }
    for _ in range(2):
        assert [row["player"] for row in lobby.board(division="Gold")] == ["cy", "ann"]
        assert [row["player"] for row in lobby.board(division="Silver")] == ["di", "bo"]
        assert [row["division"] for row in lobby.board()] == ["Gold", "Gold", "Silver", "Silver"]
        lobby.command("recompute")
    assert "Gold the highest division kept while the rating is above 1175" in text_of(
        staff.get(player_page(lobby, "ann"))
    ).replace("DivisionGold", "Gold")
    assert "15 points to Gold" in text_of(staff.get(player_page(lobby, "di")))
    assert division_changes(lobby) == [("Silver", "Gold")]


def test_a_division_is_lost_at_the_margin_and_must_then_be_earned_again(lobby):
    lobby.play("cy", "ann")
    lost = lobby.play("di", "ann")["standings"]["ann"]
    assert (lost["score"], lost["divisionBefore"], lost["division"]) == (1174, "Gold", "Silver")
    assert lobby.play("ann", "bo")["standings"]["ann"]["division"] == "Silver"
    assert division_changes(lobby) == [("Silver", "Gold"), ("Gold", "Silver")]


def test_a_division_that_a_void_takes_away_is_not_held(lobby):
    lobby.play("cy", "ann")
    lobby.correct("rating/void", matchId="up")
    assert lobby.read("player/profile", player="ann")["playlists"]["ranked"]["division"] == "Silver"


def test_a_provisional_player_holds_nothing(lobby):
    lobby.correct("rating/adjust", player="new", rating=1200)
    assert lobby.play("cy", "new", placements=[1, 1])["standings"]["new"]["division"] == "Gold"
    lobby.correct("rating/adjust", player="new", rating=1199)
    assert lobby.read("rating/leaderboard", player="new")["self"]["division"] == "Silver"


def test_the_leaderboard_searches_and_filters_with_ranks_on_the_whole_board(lobby, staff):
    lobby.play(named("Dina"), named("Diego"))
    found = lobby.read("rating/leaderboard", search="di", limit=2, offset=0)
    assert (found["total"], [(row["name"], row["rank"]) for row in found["rows"]]) == (3, [("Di", 3), ("Dina", None)])
    assert [row["name"] for row in lobby.board(search="di", division="Bronze")] == ["Dina", "Diego"]
    silver = lobby.read("rating/leaderboard", division="Silver", offset=1)
    assert (silver["total"], [(row["name"], row["rank"]) for row in silver["rows"]]) == (2, [("Bo", 4)])
    assert [place.rank for place in staff.get(home(lobby), {"division": "Silver"}).context["places"]] == [3, 4]
    assert "must be one of Gold, Silver, Bronze" in refused(
        lobby.get("rating/leaderboard", playlist="ranked", division="Tin"), 400
    )
    refused(lobby.get("rating/leaderboard", playlist="ranked", search="a", around="ann"), 400)


def share_of_promotions_undone(**settings):
    """Simulate 5v5 among 200 players, and return the share of promotions that the player's next match takes back."""
    rules, dice = read_rules(with_preset({"preset": "team", **settings})), random.Random(1)
    engine, standings, skill = engine_for(rules), {}, [dice.gauss(0, 250) for _ in range(200)]
    promoted, undone = {}, []
    for number in range(3000):
        players = dice.sample(range(200), 10)
        sides = [players[:5], players[5:]]
        lead = fmean(skill[player] for player in sides[0]) - fmean(skill[player] for player in sides[1])
        result = Result(
            [list(map(Seat, side)) for side in sides], [1, 2] if dice.random() < logistic(lead / SCALE) else [2, 1]
        )
        for change in apply_match(engine, result, standings, Position(0, 0, number * 600_000_000, 0, 1)):
            was = rules.division_at(change.score_before, change.held_before)
            now = rules.division_at(change.score, change.held)
            if promoted.pop(change.player_id, False):
                undone.append(now.start < was.start)
            promoted[change.player_id] = change.games > rules.placement_games and now.start > was.start
    assert len(undone) > 100
    return fmean(undone)


@pytest.mark.slow
def test_under_the_team_preset_few_promotions_are_undone_by_the_next_match():
    assert share_of_promotions_undone() < 0.1 < 0.2 < share_of_promotions_undone(demotionMargin=0)


@pytest.mark.parametrize("margin", [0, 25])
def test_a_win_after_years_away_lowers_the_score_and_not_the_division(new_lobby, travel, margin):
    lobby = new_lobby(divisions=[{"name": "Diamond", "from": 1600}, {"name": "Gold", "from": 0}], demotionMargin=margin)
    lobby.correct("rating/seed", players=[{"player": "ann", "rating": 1705, "deviation": 50, "games": 90}])
    travel(2040, 1, 1)
    won = lobby.play("ann", "bo")["standings"]["ann"]
    assert (won["score"] < 1600 - margin, won["division"]) == (True, "Diamond")
    assert [[row["player"] for row in lobby.board(division=name)] for name in ("Diamond", "Gold")] == [["ann"], ["bo"]]
    assert lobby.play("bo", "ann")["standings"]["ann"]["division"] == "Gold"
    assert lobby.differences() == []

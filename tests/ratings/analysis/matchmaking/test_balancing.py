import random
from itertools import combinations

import pytest

from playlists.rules import read_rules
from ratings.analysis.forecasts.calibration import Fit
from ratings.analysis.forecasts.predicting import Entrants, odds
from ratings.analysis.matchmaking.balancing import ABOUT_EQUAL, balance
from ratings.analysis.matchmaking.splits import Splitter
from ratings.engines import engine_for
from ratings.engines.base import Skill
from tests.support.api import predict
from tests.support.lobby import MODELS, ledger_rows, refused, succeeded


def ask(lobby, players, **fields):
    return lobby.post("rating/balance", {"playlist": "ranked", "players": list(players), **fields})


def options(lobby, players, **fields):
    return succeeded(ask(lobby, players, **fields))["options"]


def random_lobby(dice, size, model="glicko2_team"):
    skills = [Skill(dice.gauss(1500, 300), dice.uniform(50, 350), 0.06) for _ in range(size)]
    for skill in skills:
        skill.games = dice.choice([0, 50, 50])
    return Entrants(engine_for(read_rules({"model": model})), Fit(1.1, 0.7), 0, skills, None)


def keeps(sides, parties, apart):
    together = [[any(set(group) <= set(side) for side in sides) for group in groups] for groups in (parties, apart)]
    return all(together[0]) and not any(together[1])


@pytest.mark.parametrize("model", MODELS)
def test_an_option_has_the_figures_of_a_forecast_and_writes_nothing(new_lobby, model):
    lobby = new_lobby(model=model)
    for winner, loser in ("ab", "ac", "de", "ad"):
        lobby.play(winner, loser)
    before = ledger_rows()
    found = options(lobby, "abcdefg", alternatives=10)
    assert [each["quality"] for each in found] == sorted((each["quality"] for each in found), reverse=True)
    assert len({frozenset(map(frozenset, each["sides"])) for each in found}) == 10
    for each in found:
        forecast = predict(lobby, *map(" ".join, each["sides"]))
        assert [*each["win"], each["quality"]] == pytest.approx([*forecast["win"], forecast["quality"]])
    assert [each["sides"] for each in options(lobby, "abcdefg", alternatives=10)] == [each["sides"] for each in found]
    assert ledger_rows() == before


@pytest.mark.parametrize("seed", range(30))
def test_a_small_lobby_gets_the_best_split_that_there_is(seed):
    dice = random.Random(seed)
    size = dice.randint(6, 12)
    entrants, everybody = random_lobby(dice, size, dice.choice(MODELS)), set(range(size))
    shuffled = dice.sample(range(size), size)
    parties, apart = [shuffled[: dice.randint(1, 3)]], [[shuffled[0], shuffled[4]]][: dice.randrange(2)]
    splits = [(side, everybody - set(side)) for side in combinations(everybody, size // 2)]
    allowed = [split for split in splits if keeps(split, parties, apart)]
    best = max(odds(entrants.engine, list(map(entrants.strength, split)), entrants.fit).quality for split in allowed)
    [option] = balance(entrants, Splitter(size, 2, parties, apart), 1)
    assert keeps(option.sides, parties, apart)
    assert best - ABOUT_EQUAL <= option.odds.quality <= best + 1e-9
    assert len(list(Splitter(size, 2, parties, apart).all())) == len(allowed) // (2 - size % 2)


@pytest.mark.parametrize(("size", "teams"), [(21, 2), (128, 2), (14, 3), (30, 4), (128, 32)])
def test_a_large_lobby_gets_a_fair_split_that_keeps_the_rules(size, teams):
    parties, apart = [[0, 1], [1, 2], [3, 4]], [[0, 3], [5, 6]]
    found = balance(random_lobby(random.Random(size), size), Splitter(size, teams, parties, apart), 3)
    assert len(found) == 3
    for sides, _ in found:
        assert sorted(each for side in sides for each in side) == list(range(size))
        assert {len(side) for side in sides} <= {size // teams, -(-size // teams)}
        assert keeps(sides, parties, apart)
    assert found[0].odds.quality > (0.99 if teams == 2 else 0.85)


def test_newcomers_are_spread_where_that_costs_nothing(new_lobby):
    lobby = new_lobby(model="margin_league", placementGames=1)
    lobby.play("a", "b", placements=[1, 1])
    [option] = options(lobby, "abxy", apart=[["a", "y"]])
    assert option["sides"] == [["a", "x"], ["b", "y"]]


def test_the_number_of_teams_is_the_playlists(new_lobby):
    assert len(options(new_lobby(teams=3), "abcdef")[0]["sides"]) == 3


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"parties": [["a"], list("bcd"), list("de")]}, "parties[1] is larger than a side"),
        ({"parties": [list("ab"), list("cd"), list("ef")], "apart": [list("ac")]}, "parties leaves no way"),
        ({"parties": [list("ab")], "apart": [list("ba")]}, "apart[0] names two who have to stay together"),
        ({"apart": [list("ab"), list("bc"), list("ca")]}, "apart leaves no way"),
        ({"parties": [list("az")]}, "parties[0] names somebody who is not among the players"),
        ({"teams": 7}, "players are too few for 7 teams"),
    ],
)
def test_what_cannot_be_met_is_named(lobby, fields, said):
    assert said in refused(ask(lobby, "abcdef", **fields), 400)


def test_a_hopeless_packing_is_given_up(lobby):
    keys = [f"p{number}" for number in range(126)]
    pairs = [keys[start : start + 2] for start in range(0, 126, 2)]
    assert "20,000 tries" in refused(ask(lobby, keys, parties=pairs), 400)

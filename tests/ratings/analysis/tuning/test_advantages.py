"""Roles, maps, parties and stats in calibration, balancing and evaluation."""

import re
from math import log

import pytest
from pytest import approx

from ratings.analysis.forecasts import regression
from ratings.analysis.forecasts.refitting import current_fit
from ratings.analysis.tuning.evaluating import evaluate
from ratings.engines.base import logistic
from ratings.engines.uncertain import SCALE
from ratings.models import Job
from tests.support.histories import in_teams
from tests.support.jobs import tick
from tests.support.lobby import MODELS, refused, succeeded
from tests.support.marks import only_once

ROLES = ["attack", "defend"]


def ask(lobby, route, **body):
    return lobby.post(f"rating/{route}", {"playlist": "ranked", **body})


def points_ahead(lobby, **setting):
    """Return by how many points the first of two equal sides is ahead, judging by its chance."""
    first, second = succeeded(ask(lobby, "predict", sides=[["w", "x"], ["y", "z"]], **setting))["win"]
    return SCALE * log(first / second)


def fitted(lobby, lines):
    lobby.import_file(lines)
    report = evaluate(lobby.playlist())
    return {row["model"]: row["settings"] for row in report["alternatives"]}, report["learned"]


@pytest.mark.slow
@pytest.mark.parametrize("model", MODELS)
def test_calibration_learns_roles_maps_and_parties_and_moves_no_rating(new_lobby, model):
    lobby, plain = new_lobby(model=model, seasonLength="manual"), new_lobby(model=model, seasonLength="manual")
    lines, _ = in_teams(2400, role=100, harbour=-150, party=150, maps=2, size=2, players=30)
    lobby.import_file(lines)
    tick()
    assert points_ahead(lobby) == 0
    assert points_ahead(lobby, roles=ROLES, map="map 1") == approx(100, rel=0.3)
    assert points_ahead(lobby, roles=ROLES, map="harbour") == approx(-150, rel=0.3)
    assert points_ahead(lobby, roles=ROLES, map="unheard of") == points_ahead(lobby, roles=ROLES)
    assert points_ahead(lobby, parties=[["y", "z"]]) == approx(-150, rel=0.3)
    for line in lines:
        line |= {
            "map": None,
            "roles": None,
            "sides": [[{"player": seat["player"]} for seat in side] for side in line["sides"]],
        }
    plain.import_file(lines)
    assert lobby.ratings("p0 p1 p2") == plain.ratings("p0 p1 p2")


def test_a_few_matches_teach_little(lobby):
    for _ in range(12):
        lobby.play("a", "b", roles=ROLES, map="harbour")
        lobby.play("b", "a", roles=ROLES, map="harbour")
    tick()
    assert 0 < points_ahead(lobby, roles=ROLES) < points_ahead(lobby, roles=ROLES, map="harbour") < 250


def test_an_advantage_that_the_rules_take_over_does_not_count_twice(new_lobby):
    lobby = new_lobby(model="adaptive_team", startDeviation=100)
    lobby.import_file(in_teams(600, role=200, size=2, players=20)[0])
    tick()
    learned = points_ahead(lobby, roles=ROLES)
    lobby.define(roleAdvantage={"attack": 180})
    # A playlist is otherwise refitted at most once a minute.
    Job.objects.filter(kind=Job.Kind.CALIBRATE).delete()
    for _ in range(2):
        assert points_ahead(lobby, roles=ROLES) == approx(learned, rel=0.3)
        tick()
    assert current_fit(lobby.playlist()).advantages.roles


def test_the_terms_of_a_calibration_are_bounded(lobby, monkeypatch):
    monkeypatch.setattr(regression, "MAX_MAPS", 3)
    lobby.import_file(in_teams(100, maps=20, size=2)[0])
    tick()
    assert len(current_fit(lobby.playlist()).advantages.maps) == 3


@pytest.fixture
def graded(new_lobby):
    """Six settled players, from "a" at 1800 down to "f" at 1300."""
    lobby = new_lobby(model="adaptive_team", startDeviation=30, roleAdvantage={"home": 100}, partyAdvantage=200)
    for number, key in enumerate("abcdef"):
        lobby.correct("rating/adjust", player=key, rating=1800 - 100 * number)
    return lobby


@pytest.mark.parametrize("roles", [["home", "away"], ["away", "home"]])
def test_balancing_gives_the_weaker_side_the_better_role(graded, roles):
    [option] = succeeded(ask(graded, "balance", players=["a", "b"], roles=roles))["options"]
    assert option["sides"][roles.index("home")] == ["b"]
    assert option["quality"] == approx(1)


def test_among_three_sides_the_weakest_has_the_best_role(graded):
    body = {"players": ["a", "b", "f"], "teams": 3, "roles": ["away", "home", "away"]}
    assert succeeded(ask(graded, "balance", **body))["options"][0]["sides"][1] == ["f"]


def test_balancing_counts_a_party_as_stronger_as_a_forecast_does(graded):
    setting = {"parties": [["c", "d"]], "roles": ["home", "away"], "map": "harbour"}
    for option in succeeded(ask(graded, "balance", players=list("abcdef"), alternatives=4, **setting))["options"]:
        assert succeeded(ask(graded, "predict", sides=option["sides"], **setting))["win"] == option["win"]
    [option] = succeeded(ask(graded, "balance", players=list("abcd"), parties=[["c", "d"]]))["options"]
    assert option["quality"] == approx(1)


def test_stakes_are_those_of_the_match_as_it_is_then_filed(graded):
    stakes = succeeded(ask(graded, "predict", sides=[["a", "b"], ["c"]], roles=["home", ""], parties=[["a", "b"]]))[
        "stakes"
    ]
    party = [{"player": key, "party": "x"} for key in "ab"]
    assert graded.play(party, "c", roles=["home", ""])["changes"]["a"] == approx(stakes["a"]["win"])


@pytest.mark.parametrize(
    ("route", "body"), [("predict", {"sides": [["a"], ["b"]]}), ("balance", {"players": ["a", "b"]})]
)
def test_a_bad_setting_is_named(lobby, route, body):
    assert refused(ask(lobby, route, roles=["home"], **body), 400).startswith("roles must have one entry")
    assert refused(ask(lobby, route, parties=[["a", "z"]], **body), 400).startswith("parties[0] names somebody")


@pytest.mark.slow
@only_once
def test_the_fit_recovers_a_role_a_map_and_parties(lobby):
    lines, _ = in_teams(6000, role=90, harbour=-160, party=140, maps=3, size=3, players=60)
    settings, learned = fitted(lobby, lines)
    adaptive = settings["adaptive_team"]
    assert adaptive["roleAdvantage"] == approx({"attack": 90}, rel=0.25)
    assert adaptive["roleAdvantageByMap"].keys() == {"harbour"}
    assert adaptive["roleAdvantageByMap"]["harbour"] == approx({"defend": 160}, rel=0.25)
    assert adaptive["partyAdvantage"] == approx(140, rel=0.25)
    assert settings["elo_performance"]["partyAdvantage"] == approx(140, rel=0.25)

    assert learned[0].startswith("Apart from the maps below, the “attack” side wins")
    wins, points = re.fullmatch(
        r"On harbour, the “defend” side wins (\d+)% .* about (\d+) points.", learned[1]
    ).groups()
    assert (int(points), int(wins)) == (approx(160, rel=0.25), approx(100 * logistic(int(points) / SCALE), abs=1))
    points, bonus = re.fullmatch(
        r"A full party is worth about (\d+) .* premade_bonus to (\d+) for sides of 3.", learned[2]
    ).groups()
    assert (int(points), int(bonus)) == (approx(140, rel=0.25), approx(int(points) / 2, abs=2))


@pytest.mark.slow
@only_once
def test_where_there_is_no_advantage_it_reports_none(lobby):
    lines, _ = in_teams(1500, maps=40, stat_noise=1000, size=2, players=40)
    for seat in (seat for line in lines for side in line["sides"] for seat in side):
        seat["stats"] = {"caps": seat["stats"]["caps"]}
    settings, learned = fitted(lobby, lines)
    names = ("roleAdvantage", "roleAdvantageByMap", "partyAdvantage", "statWeights")
    assert [settings["adaptive_team"][name] for name in names] == [{}, {}, 0, {}]
    assert all(finding.startswith("There is no clear sign") for finding in learned[:3])


@pytest.mark.slow
@only_once
def test_the_fit_weighs_the_stats_that_follow_skill(lobby):
    settings, learned = fitted(lobby, in_teams(1200, stat_noise=1, players=300)[0])
    weights = settings["adaptive_team"]["statWeights"]
    assert weights
    assert all(weight > 0 if name == "caps" else name == "deaths" and weight < 0 for name, weight in weights.items())
    assert learned[2].startswith("Stats matter")


@pytest.mark.slow
@only_once
def test_the_party_that_a_report_describes_is_the_one_that_it_offers(lobby):
    settings, learned = fitted(lobby, in_teams(700, role=0, harbour=0, party=150, maps=1, size=2, players=30)[0])
    [sentence] = [sentence for sentence in learned if "party" in sentence]
    assert f"is worth about {settings['adaptive_team']['partyAdvantage']:.0f} points" in sentence

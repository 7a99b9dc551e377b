import random
import re

import pytest
from pytest import approx

from integrations import database
from playlists.rules.adaptive_team import AdaptiveTeamRules
from ratings.analysis.forecasts.backtest import Backtest
from ratings.analysis.tuning.candidates import tuned_settings
from ratings.analysis.tuning.evaluating import evaluate
from ratings.analysis.tuning.trial import Trial
from ratings.ledger.entries import Ledger
from tests.support.histories import improving, simulated
from tests.support.lobby import result
from tests.support.marks import only_once

pytestmark = [pytest.mark.slow, only_once]

DEFAULTS = AdaptiveTeamRules()


def fitted(report):
    return next(each["settings"] for each in report["alternatives"] if each["model"] == "adaptive_team")


def evaluated(lobby, lines):
    lobby.import_file(lines)
    return evaluate(lobby.playlist())


def test_the_fit_recovers_a_learning_curve_a_size_advantage_and_a_margin(lobby):
    report = evaluated(lobby, improving(3000, experience=180, size_advantage=3.5, margin_scale=6))
    found = {name: fitted(report)[name] for name in ("newcomerGap", "sizeAdvantage", "marginScale")}
    # The first 100 games give 3.1 times `experience`.
    assert found == approx({"newcomerGap": 3.1 * 180, "sizeAdvantage": 3.5, "marginScale": 6}, rel=0.25)
    assert report["winner"]["model"] == "adaptive_team"
    practice, size, margin = report["learned"]
    assert practice.startswith("Players improve")
    # By the simulation, 3 beat 2 about 81 times in 100.
    assert int(size.removeprefix("An extra player helps: among equals, 3 beat 2 about ")[:2]) == approx(81, abs=4)
    assert margin.startswith("The margin matters")


def test_it_finds_no_learning_and_no_advantage_where_there_is_none(lobby):
    report = evaluated(lobby, improving(2000, experience=0, size_advantage=0, margin_scale=6))
    assert fitted(report)["experience"] == fitted(report)["newcomerGap"] == 0
    assert abs(fitted(report)["sizeAdvantage"]) < 0.4
    assert report["learned"][:2] == [
        "There is no clear sign that players improve with practice.",
        "There is no clear sign of what an extra player is worth.",
    ]


def test_rules_that_give_unearned_practice_are_told_so_and_offered_none(new_lobby):
    report = evaluated(new_lobby(model="adaptive_team", experience=80), simulated(300, spread=1))
    assert fitted(report)["experience"] == 0
    assert report["learned"][0].startswith("There is no clear sign that players improve with practice. Your rules give")


def test_scores_that_tell_nothing_get_no_weight(lobby):
    dice = random.Random(1)
    lines = [line | {"scores": [11, dice.randrange(10)]} for line in simulated(600, spread=3, players=100)]
    report = evaluated(lobby, lines)
    assert fitted(report)["marginWeight"] == 0
    assert report["learned"][2].startswith("There is no clear sign that the margin")


def test_practice_is_described_over_no_more_games_than_anybody_has_played(lobby):
    # Each player loses their first three games to the one before them, and wins three against the one after.
    lines = [result(f"p{number // 3}", f"p{number // 3 + 1}", playedAt=600 * number) for number in range(150)]
    practice = evaluated(lobby, lines)["learned"][0]
    assert re.match(r"Players improve, by about \d+ points over their first 6 games\. After 6 games, ", practice)


def test_on_a_short_history_it_stays_near_the_defaults(lobby):
    settings = fitted(evaluated(lobby, improving(20, experience=400, size_advantage=6, margin_scale=6)))
    assert settings.pop("marginWeight") == 0
    assert settings.pop("fieldDamping") is None
    del settings["marginScale"]
    for name, value in settings.items():
        assert value == approx(DEFAULTS.settings()[name], rel=0.5)


def test_what_a_history_cannot_speak_of_stays_as_the_playlist_has_it(new_lobby):
    own = {"sizeAdvantage": 7, "fieldDamping": 0.9, "marginWeight": 0.3, "marginScale": 11}
    report = evaluated(new_lobby(model="adaptive_team", **own), simulated(150, spread=1))
    assert fitted(report).items() >= own.items()
    assert "Sides were all the same size" in report["learned"][1]


def test_the_last_30_percent_change_no_choice_of_settings(new_lobby):
    lines = improving(200, experience=80, size_advantage=2, margin_scale=3)
    turned = lines[:140] + [line | {"placements": [2, 1], "scores": [0, 500]} for line in lines[140:]]
    first, second = (
        {row["model"]: row["settings"] for row in evaluated(new_lobby(), each)["alternatives"]}
        for each in (lines, turned)
    )
    assert first == second


def test_evaluating_changes_no_setting(new_lobby):
    lobby = new_lobby(model="adaptive_team")
    report = evaluated(lobby, simulated(150, spread=2))
    assert fitted(report) != tuned_settings(lobby.playlist().rules) == tuned_settings(DEFAULTS)


def test_progress_rises_in_small_steps_and_never_falls(lobby):
    lobby.import_file(simulated(300, spread=1))
    reports = []
    evaluate(lobby.playlist(), reports.append)
    assert reports == sorted(reports)
    assert len(set(reports)) > 100
    assert 0.3 < reports[-1] <= 1


@pytest.mark.parametrize("matches", [200, 800])
def test_each_pass_of_a_fit_is_as_short_however_long_the_ledger(lobby, monkeypatch, matches):
    lobby.import_file(simulated(matches, spread=1))
    passes, forecasts = [], Backtest.forecasts

    def counted(self, entries):
        passes.append(len(entries := list(entries)))
        return forecasts(self, entries)

    monkeypatch.setattr(Backtest, "forecasts", counted)
    Trial(Ledger.frozen(lobby.playlist()), database.clock(), DEFAULTS, [DEFAULTS], most_work=910).tune(DEFAULTS)
    # The first pass rates what came before the latest 144 matches.
    assert (passes[0], set(passes[1:])) == (matches - 144, {100})
    assert len(passes) < 60


@pytest.mark.parametrize("scale", [1e-300, 1, 1e6])
def test_an_odd_history_gives_settings_that_define_takes(new_lobby, scale):
    lobby, dice, lines = new_lobby(model="adaptive_team"), random.Random(1), []
    for number in range(120):
        seats = [
            {"player": f"p{each}", "participation": dice.choice([1, 1, 0.3, 0]), "leaver": dice.random() < 0.2}
            for each in dice.sample(range(9), 6)
        ]
        count = dice.choice([2, 4, 6])
        places = [dice.randrange(3) for _ in range(count)]
        scores = [scale * (1 - place) * dice.choice([1, 0.99]) for place in places]
        sides = [seats[index::count] for index in range(count)]
        lines.append(result(*sides, placements=places, scores=scores, playedAt=(number - 100) * 10**7))
    settings = fitted(evaluated(lobby, lines))
    assert lobby.define(**settings)["updated"] == 1

import math
import random
from itertools import pairwise
from statistics import fmean

import pytest
from pytest import approx

from playlists.rules import MODELS
from ratings.engines.base import Result, Seat, Skill
from ratings.ledger.applying import Position, apply_match
from ratings.models.standings import Standing
from tests.support.clock import DAY
from tests.support.engines import engine, rate

SCORED = {"marginWeight": 1, "marginScale": 4}
AT_THE_BOUNDS = {
    "startDeviation": 350,
    "driftPerMatch": 100,
    "experience": 1000,
    "fieldDamping": 0,
    "marginWeight": 10,
    "marginScale": 0.001,
}


def veteran(rating=1500, deviation=80):
    return Skill(rating, deviation, 0.06, games=100)


def gain(settings, sides=("a", "b"), placements=(1, 2), scores=None, now=0, **skills):
    skills = {key: veteran() for key in "abcd"} | skills
    moves = rate(engine("adaptive_team", **settings), skills, sides, list(placements), scores, now)
    return moves["a"].rating - skills["a"].rating


def play(settings, results):
    model, standings = engine("adaptive_team", **settings), {}
    for number, result in enumerate(results):
        apply_match(model, result, standings, Position(1, 1, number * 600_000_000, number, 1))
    return [each.rating for each in standings.values()]


def test_a_first_duel_is_as_the_formulas_give_it():
    v = (225 / 173.7178) ** 2
    g = 1 / math.sqrt(1 + math.pi / 8 * 2 * v)
    divisor = 1 + g * g / 4 * 2 * v
    step = 173.7178 * v * g / 2 / divisor
    deviation = math.hypot(173.7178 * math.sqrt(v - v * v * g * g / 4 / divisor), 5)
    moves = rate(engine("adaptive_team"), {}, ["a", "b"], [1, 2])
    assert [moves[key].rating for key in "ab"] == approx([1500 + step, 1500 - step])
    assert [moves[key].deviation for key in "ab"] == approx([deviation] * 2)


def test_practice_adds_less_each_game_and_nothing_after_a_hundred():
    players = [Skill(1500, 80, 0.06, games=games) for games in (0, 15, 99, 100)]
    draws = [gain({"experience": 80}, placements=(1, 1), a=player) for player in players]
    assert draws == approx([16, 4, 80 / 104, 0])


@pytest.mark.parametrize("sizes", [(1, 1), (5, 5), (2, 3), (1, 1, 1, 1)])
def test_by_default_the_mean_rating_of_players_of_fixed_skill_does_not_drift(sizes):
    dice, results = random.Random(1), []
    skills = [dice.gauss(0, 1) for _ in range(40)]
    for _ in range(1200):
        players = dice.sample(range(40), sum(sizes))
        sides = [[Seat(players.pop()) for _ in range(size)] for size in sizes]
        forms = [fmean(skills[seat.player] for seat in side) + dice.gauss(0, 1) for side in sides]
        results.append(Result(sides, [sum(other >= form for other in forms) for form in forms]))
    assert fmean(play({}, results)) == approx(1500, abs=15)


@pytest.mark.parametrize("name", MODELS)
def test_under_every_models_defaults_each_loss_costs_an_underdog_something(name):
    model = engine(name)
    favourite = Standing(model.rules.start + 400, model.start_deviation, model.start_volatility, player_id=1)
    standings, ratings = {1: favourite}, [model.rules.start]
    for number in range(110):
        position = Position(1, 1, number * 600_000_000, number, 1)
        apply_match(model, Result([[Seat(1)], [Seat(2)]], [1, 2], [21, 20]), standings, position)
        ratings.append(standings[2].rating)
    free_losses = sum(after >= before for before, after in pairwise(ratings))
    assert free_losses == 0


def test_a_wider_win_gains_more_only_where_the_margin_has_a_weight():
    assert 0 < gain(SCORED, scores=[5, 4]) < gain(SCORED, scores=[9, 0])
    assert gain({}, scores=[5, 4]) == gain({}, scores=[9, 0]) == gain({})


def test_scores_that_disagree_with_the_result_are_ignored():
    assert gain(SCORED, scores=[68, 72]) == gain(SCORED, scores=[3, 3]) == gain(SCORED)


def test_a_freak_score_counts_no_more_than_a_wide_one():
    assert gain(SCORED, scores=[1e6, 0]) == gain(SCORED, scores=[16, 0])


def test_a_favourites_narrow_win_costs_nothing_and_the_loser_gains_nothing():
    skills = {"a": veteran(1800), "b": veteran()}
    moves = rate(engine("adaptive_team", **SCORED), skills, ["a", "b"], [1, 2], [1, 0])
    assert [(moves[key].rating, moves[key].figures["guards"]) for key in "ab"] == [
        (1800, ["firstPlace"]),
        (1500, ["lastPlace"]),
    ]


def test_without_the_guards_a_favourites_narrow_win_costs_rating():
    skills = {"a": veteran(1800), "b": veteran()}
    moves = rate(engine("adaptive_team", **SCORED, placeGuards=False), skills, ["a", "b"], [1, 2], [1, 0])
    assert 1800 - moves["a"].rating == pytest.approx(moves["b"].rating - 1500)
    assert moves["a"].rating < 1800


def test_a_larger_side_gains_less_for_its_win():
    assert gain({}, sides=["ab", "c"]) < gain({"sizeAdvantage": 0}, sides=["ab", "c"]) / 2


def test_leaving_at_once_neither_shrinks_the_loss_nor_robs_the_winner():
    assert gain({}, sides=[[{"player": "a", "participation": 0.01, "leaver": True}], "b"]) == -gain({})
    assert gain({}, sides=["a", [{"player": "b", "participation": 0.01, "leaver": True}]]) == gain({})


def test_time_away_makes_a_rating_move_faster_up_to_a_newcomers_pace():
    assert gain({}) < gain({}, now=365 * DAY) < gain({}, now=36_500 * DAY)
    assert gain({}, now=36_500 * DAY) == approx(gain({}, a=veteran(deviation=225), b=veteran(deviation=225)))


@pytest.mark.parametrize("settings", [{"experience": 80}, SCORED | {"experience": 80}, AT_THE_BOUNDS])
def test_two_friends_who_trade_ten_thousand_wins_gain_no_more_than_their_practice(settings):
    duel = [[Seat(1)], [Seat(2)]]
    ratings = play(settings, [Result(duel, [1, 2], [21, 0]), Result(duel, [2, 1], [20, 21])] * 5000)
    practice = sum(settings["experience"] / (games + 5) for games in range(100))
    assert 1500 < sum(ratings) / 2 <= 1500 + practice + 1e-6
    assert max(ratings) < 1500 + practice + 700


@pytest.mark.parametrize("settings", [{}, AT_THE_BOUNDS])
def test_free_for_alls_among_a_small_pool_do_not_diverge(settings):
    dice, sides = random.Random(1), [[Seat(player)] for player in range(32)]
    ratings = play(settings, (Result(sides, dice.sample(range(32), 32)) for _ in range(400)))
    assert 0 < min(ratings) < max(ratings) < 6000


def test_where_margins_weigh_much_a_rout_is_still_worth_only_some_narrow_wins():
    precise = {"marginWeight": 4, "marginScale": 2}
    assert gain(precise, scores=[10, 0]) < 2.5 * gain(precise, scores=[10, 9])


def test_a_margin_that_replaces_the_result_does_not_count_the_win_twice():
    twice = {"marginWeight": 0.25, "marginScale": 4}
    once = twice | {"marginReplacesResult": True}
    assert gain(once, scores=[10, 2]) == approx(8 * gain(once, scores=[10, 9]))
    assert gain(twice, scores=[10, 2]) < 2 * gain(twice, scores=[10, 9])
    # A score that is missing, or that contradicts the places, replaces nothing.
    assert gain(once) == gain(once, scores=[0, 0]) == gain({})


def test_a_narrow_upset_of_a_far_stronger_side_still_counts_where_the_margin_replaces_the_result():
    once = {"marginWeight": 0.25, "marginScale": 4, "marginReplacesResult": True}
    assert gain(once, b=veteran(2400), scores=[10, 9]) == approx(gain({}, b=veteran(2400)), rel=0.05)


def test_a_player_is_told_what_margin_was_expected():
    model = engine("adaptive_team", **SCORED)
    move = rate(model, {"a": veteran(), "b": veteran(1673.7178)}, ["a", "b"], [1, 2], [3, 1])["b"]
    [reason] = model.reasons(move.figures)
    assert reason.endswith(" for a margin of −2 where +4 was expected")

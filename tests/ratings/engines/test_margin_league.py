import random
from statistics import NormalDist

import pytest
import trueskill
from pytest import approx

from ratings.engines.base import Skill, Strength, logistic
from tests.support.engines import engine, rate, vectors

LEAGUE = engine("margin_league")


def skills(**ratings):
    return {key: Skill(rating, 30, 0.06) for key, rating in ratings.items()}


@vectors("margin_league")
def test_vector(case):
    moves = rate(LEAGUE, skills(**case["before"]), case["sides"], case["placements"], case["scores"])
    assert {key: move.rating for key, move in moves.items()} == approx(case["after"], abs=0.001)


@pytest.mark.parametrize("seed", range(5))
def test_it_agrees_with_the_oracle_on_random_matches(seed):
    dice = random.Random(seed)
    oracle = trueskill.TrueSkill(beta=25 / 6, tau=25 / 300, draw_probability=0.10)
    for _ in range(60):
        sides = [
            [{"player": f"{name}{index}", "participation": dice.uniform(0.3, 1)} for index in range(size)]
            for name, size in (("a", dice.randint(2, 3)), ("b", dice.randint(2, 3)))
        ]
        before = {each["player"]: dice.uniform(1200, 2200) for side in sides for each in side}
        placements = dice.choice([[1, 2], [2, 1], [1, 1]])
        mu = {key: (rating - 1500) / 60 + 18 for key, rating in before.items()}
        rated = oracle.rate(
            [{each["player"]: oracle.create_rating(mu[each["player"]], 6) for each in side} for side in sides],
            ranks=placements,
            weights={
                (index, each["player"]): each["participation"] for index, side in enumerate(sides) for each in side
            },
        )
        expected = {key: before[key] + 60 * 0.33 * (new.mu - mu[key]) for side in rated for key, new in side.items()}
        moves = rate(LEAGUE, skills(**before), sides, placements)
        assert {key: move.rating for key, move in moves.items()} == approx(expected, abs=0.001)


@pytest.mark.parametrize("placements", [[1, 2], [1, 1]])
def test_a_result_far_in_the_tail_is_a_finite_gain(placements):
    moves = rate(LEAGUE, skills(a=1500, b=60000), [["a"], ["b"]], placements)
    assert 7900 < moves["a"].rating < 8100


def test_the_wider_margin_moves_more_whichever_side_is_listed_first():
    def gain(loser_score, winner_first):
        turn = 1 if winner_first else -1
        return rate(LEAGUE, {}, [["w"], ["l"]][::turn], [1, 2][::turn], [10, loser_score][::turn])["w"].rating

    assert gain(0, True) == gain(0, False) > gain(9, True) == gain(9, False)


def test_the_forecast_is_the_damped_normal_of_the_sums():
    expected = NormalDist().cdf((2 * (18 + 5) - (18 + 10)) / (3 * (25 / 6) ** 2 + 3 * 36) ** 0.5 / 4.8)
    assert logistic(LEAGUE.log_odds(Strength(1800, 30, 2), Strength(2100, 30, 1))) == approx(expected, abs=1e-12)


def test_the_largest_k_factor_stays_bounded_under_the_widest_alternating_upsets():
    league, ratings = engine("margin_league", kFactor=1.5), {"a": 1500, "b": 1500}
    for turn in range(1000):
        moves = rate(league, skills(**ratings), [["a"], ["b"]][:: 1 if turn % 2 else -1], [1, 2], [1, -99])
        ratings = {key: move.rating for key, move in moves.items()}
    assert 0 < ratings["a"] < 3000

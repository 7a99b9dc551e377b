import math
import random

from pytest import approx

from ratings.engines.base import Skill
from ratings.engines.glicko2_team import solve_volatility
from tests.support.engines import engine, rate, vectors

GLICKO = engine("glicko2_team")


@vectors("glicko2_team")
def test_vector(case):
    before = {
        key: Skill(was["rating"], was["deviation"], was["volatility"], last_played=was["last_played"])
        for key, was in case["before"].items()
    }
    moves = rate(engine("glicko2_team", **case["rules"]), before, case["sides"], case["placements"], now=case["now"])
    assert moves.keys() == case["after"].keys()
    for key, expected in case["after"].items():
        assert moves[key].rating == approx(expected["rating"], abs=0.001)
        assert moves[key].deviation == approx(expected["deviation"], abs=0.001)
        assert moves[key].volatility == approx(expected["volatility"], abs=0.000001)


def test_the_papers_example():
    skills = {
        "me": Skill(1500, 200, 0.06),
        "a": Skill(1400, 30, 0.06),
        "b": Skill(1550, 100, 0.06),
        "c": Skill(1700, 300, 0.06),
    }
    move = rate(GLICKO, skills, [["me"], ["a"], ["b"], ["c"]], [2, 3, 1, 1])["me"]
    assert move.rating == approx(1464.0507, abs=0.0001)
    assert move.deviation == approx(151.5165, abs=0.0001)
    assert move.volatility == approx(0.059996, abs=0.000001)


def test_the_solver_ends_on_input_that_has_hung_others():
    assert 0 < solve_volatility(phi=1.61208, sigma=1.09021, delta=19.07026, v=25.99074, tau=0.5) < 10


def huge_upset():
    return rate(GLICKO, {"a": Skill(8000, 50, 0.06), "b": Skill(1500, 50, 0.06)}, [["a"], ["b"]], [2, 1])


def test_an_upset_across_a_huge_gap_moves_both():
    moves = huge_upset()
    assert moves["a"].rating == approx(7985.17, abs=0.005)
    assert moves["b"].rating == approx(1514.83, abs=0.005)


def test_an_upset_across_a_huge_gap_names_the_guard():
    assert huge_upset()["a"].figures["guards"] == ["informationFloor"]


def test_four_tied_players_end_equal():
    moves = rate(GLICKO, {}, [["b"], ["c"], ["a"], ["d"], ["e"]], [2, 2, 1, 2, 2])
    assert len({(moves[key].rating, moves[key].deviation) for key in "bcde"}) == 1


def test_thousands_of_many_sided_matches_settle_in_order_of_skill():
    dice = random.Random(1)
    talent = {f"p{number}": number / 8 for number in range(32)}
    skills = {}
    for _ in range(2000):
        order = sorted(talent, key=lambda key: -dice.gauss(talent[key], 1))
        moves = rate(GLICKO, skills, [[key] for key in order], list(range(32)))
        skills = {key: Skill(move.rating, move.deviation, move.volatility) for key, move in moves.items()}
        assert all(-500 < skill.rating < 3500 for skill in skills.values())
    quarters = [math.fsum(skills[f"p{number}"].rating for number in range(at, at + 8)) for at in (0, 8, 16, 24)]
    assert quarters == sorted(quarters)

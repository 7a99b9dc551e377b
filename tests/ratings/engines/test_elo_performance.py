from ratings.engines.base import DRAW, Skill
from tests.support.engines import engine, rate, vectors


def settled(rating):
    return Skill(rating, 30, 0.06, wins=50)


@vectors("elo_performance")
def test_vector(case):
    before = {key: Skill(was["rating"], 30, 0.06, wins=was["decided"]) for key, was in case["before"].items()}
    moves = rate(engine("elo_performance"), before, case["sides"], case["placements"], case["scores"])
    after = {
        key: {"rating": move.rating, "decided": (before[key].wins if key in before else 0) + (move.outcome != DRAW)}
        for key, move in moves.items()
    }
    assert after == case["after"]


def test_halves_round_away_from_zero():
    moves = rate(engine("elo_performance", kFactor=5), {"a": settled(1000), "b": settled(1000)}, [["a"], ["b"]], [1, 2])
    assert (moves["a"].rating, moves["b"].rating) == (1003, 997)


def test_a_loss_does_not_lift_a_player_to_a_raised_floor():
    moves = rate(engine("elo_performance", ratingFloor=900), {"b": settled(800)}, [["a"], ["b"]], [1, 2])
    assert moves["b"].rating == 800
    assert moves["b"].figures["guards"] == ["ratingFloor"]

import pytest
from pytest import approx

from tests.support.api import predict
from tests.support.lobby import MODELS, ledger_rows, refused


@pytest.fixture(params=MODELS)
def a_year_later(request, new_lobby, travel):
    lobby = new_lobby(model=request.param, seasonLength="manual")
    travel(2040, 1, 1)
    lobby.play("a c", "b d")
    lobby.play("a", "c")
    travel(2041, 1, 1)
    return lobby


def test_strangers_are_newcomers(lobby):
    answer = predict(lobby, "a", "b")
    assert (answer["win"], answer["quality"]) == (approx([0.5, 0.5]), 1)
    assert answer["stakes"]["a"] == approx({"win": 162.3109, "loss": -162.3109}, abs=0.0001)


def test_nothing_is_written(lobby):
    before = ledger_rows()
    predict(lobby, "a", "b")
    assert ledger_rows() == before


def test_quality_falls_as_the_favourites_chance_rises(a_year_later):
    answer = predict(a_year_later, "a c", "b new")
    assert answer["win"][0] > 0.5
    assert answer["quality"] == approx(1 - 2 * (answer["win"][0] - 0.5))


@pytest.mark.parametrize("placements", [[1, 2], [2, 1]])
def test_the_stakes_are_what_the_match_then_does(a_year_later, placements):
    answer = predict(a_year_later, "a c", "b new")
    changes = a_year_later.play("a c", "b new", placements=placements)["changes"]
    assert changes == {key: answer["stakes"][key]["win" if change > 0 else "loss"] for key, change in changes.items()}


def test_elo_forecasts_ten_to_one_at_400_points(new_lobby):
    lobby = new_lobby(model="elo_performance")
    lobby.correct("rating/adjust", player="a", rating=1400)
    assert predict(lobby, "a", "b")["win"] == approx([10 / 11, 1 / 11])


def test_a_two_sided_model_refuses_a_third_side(new_lobby):
    lobby = new_lobby(model="elo_performance")
    assert refused(lobby.post("rating/predict", {"playlist": "ranked", "sides": [["a"], ["b"], ["c"]]}), 400)


def test_many_sides_follow_from_the_pairwise_odds(lobby):
    lobby.play("a", "b", "c")
    chance = {(x, y): predict(lobby, x, y)["win"][0] for x in "abc" for y in "abc" if x != y}
    raw = [1 / (1 + sum(chance[y, x] / chance[x, y] for y in "abc" if y != x)) for x in "abc"]
    answer = predict(lobby, "a", "b", "c")
    assert answer["win"] == approx([each / sum(raw) for each in raw])
    assert answer["quality"] == approx(1 - 2 * (chance["a", "c"] - 0.5))


def test_nothing_is_at_stake_on_an_unranked_playlist(new_lobby):
    assert predict(new_lobby(ranked=False), "a", "b")["stakes"]["a"] == {"win": 0, "loss": 0}


def test_a_player_on_two_sides_is_refused(lobby):
    response = lobby.post("rating/predict", {"playlist": "ranked", "sides": [["a"], ["a"]]})
    assert refused(response, 400).startswith("sides[1][0] is listed twice")

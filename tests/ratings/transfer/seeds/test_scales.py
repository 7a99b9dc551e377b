"""A converted match has about the chance that the other system's own package gives it."""

from itertools import product
from math import sqrt

import pytest
import trueskill
from openskill.models import PlackettLuce
from pytest import approx

from ratings.engines.base import Skill, logistic
from ratings.transfer.seeds.scales import Conversion
from tests.support.api import predict
from tests.support.engines import engine
from tests.support.lobby import MODELS, refused
from tests.support.marks import only_once

pytestmark = only_once


def by_trueskill(first, second, start=25, beta=25 / 6, size=1):
    """The package has no forecast of a win. Its match quality is a bell curve of the same variance, which gives one."""
    system = trueskill.TrueSkill(mu=start, beta=beta)
    level = system.quality([[system.create_rating(start, sigma)] * size for _, sigma in (first, second)])
    return system.cdf(size * (first[0] - second[0]) * level / (sqrt(2 * size) * beta))


def by_openskill(first, second, start=25, beta=25 / 6, size=1):
    system = PlackettLuce(mu=start, beta=beta)
    return system.predict_win([[system.rating(*side) for _ in range(size)] for side in (first, second)])[0]


SYSTEMS = {"trueskill": by_trueskill, "openskill": by_openskill}


def our_chance(ours, conversion, players, size):
    skills = [
        Skill(conversion.rating(mu), ours.seeded_deviation(conversion.deviation(sigma), 0), 0.06)
        for mu, sigma in players
    ]
    return logistic(ours.log_odds(*(ours.strength([skill] * size, 0) for skill in skills)) * ours.forecast_damping)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize(("start", "beta"), [(25, 25 / 6), (1000, 25 / 6), (1000, 1000 / 6)])
def test_a_duels_chance_stays_within_five_in_a_hundred(model, system, start, beta):
    ours, unit = engine(model), beta * 6 / 25
    conversion = Conversion.from_mu(ours.rules, system, 1, start, beta)
    sigmas = {"glicko2_team": (0.7, 3, 8.3), "adaptive_team": (0.7, 3, 5.5)}.get(model, (0.7, 2, 3.7))
    for gap, sigma, other_sigma in product((0, 1, 3, 5, 8, 12, 20), sigmas, sigmas):
        players = [(start + unit * gap / 2, unit * sigma), (start - unit * gap / 2, unit * other_sigma)]
        assert our_chance(ours, conversion, players, 1) == approx(SYSTEMS[system](*players, start, beta), abs=0.05)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize("size", [2, 5])
def test_a_team_matchs_chance_stays_within_seven_in_a_hundred(model, system, size):
    ours = engine(model)
    conversion = Conversion.from_mu(ours.rules, system, size, 25, 25 / 6)
    for gap, sigma in product((0, 0.5, 1, 3, 5, 8), (1, 2, 3)):
        players = [(25 + gap, sigma), (25, sigma)]
        assert our_chance(ours, conversion, players, size) == approx(SYSTEMS[system](*players, size=size), abs=0.07)


def test_the_api_converts_for_the_playlists_team_size(new_lobby):
    lobby = new_lobby(teamSize=5)
    players = [{"player": f"{side}{n}", "mu": mu, "sigma": 1} for side, mu in (("a", 28), ("b", 25)) for n in range(5)]
    lobby.correct("rating/seed", scale="trueskill", players=players)
    forecast = predict(lobby, "a0 a1 a2 a3 a4", "b0 b1 b2 b3 b4")
    assert forecast["win"][0] == approx(by_trueskill((28, 1), (25, 1), size=5), abs=0.02)


def test_the_api_refuses_numbers_that_do_not_fit_until_it_is_told_what_they_are(lobby):
    def seed(ratings, **fields):
        players = [{"player": f"p{index}", "rating": rating} for index, rating in enumerate(ratings)]
        return {"playlist": "ranked", "reason": "A test.", "players": players, **fields}

    around_1000 = [1270, 1100, 1000, 980, 900]
    for ratings in (around_1000, [3.8, 4.95], [27.1, 18, 10], [1500, 1501, 1502, 1499, 1503]):
        assert "may be on another scale" in refused(lobby.post("rating/seed", seed(ratings)), 400)
    for fields, field in (
        ({"scale": "shift"}, "startRating"),
        ({"scale": "stretch", "startRating": 1000}, "stretch"),
        ({"scale": "trueskill", "startMu": 1000}, "beta"),
    ):
        assert refused(lobby.post("rating/seed", seed(around_1000, **fields)), 400).startswith(field)
    for fields, rating in (
        ({"scale": "as_is"}, 1270),
        ({"scale": "shift", "startRating": 1000}, 1770),
        ({"scale": "stretch", "startRating": 1000, "stretch": 2}, 2040),
    ):
        lobby.correct("rating/seed", **seed(around_1000, **fields))
        assert lobby.rating("p0") == rating


def test_the_api_takes_mu_and_sigma(lobby):
    players = [{"player": "a", "mu": 31, "sigma": 2}, {"player": "b", "mu": 25, "sigma": 1}]
    lobby.correct("rating/seed", scale="openskill", players=players)
    assert [lobby.rating(key) for key in "ab"] == approx([1801, 1500], abs=1)
    assert predict(lobby, "a", "b")["win"][0] == approx(by_openskill((31, 2), (25, 1)), abs=0.02)

"""A converted duel has about the chance that the other system's own package gives it."""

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
from tests.support.lobby import MODELS
from tests.support.marks import only_once

pytestmark = only_once


def by_trueskill(first, second, start=25):
    """The package has no forecast of a win. Its match quality is a bell curve of the same variance, which gives one."""
    system = trueskill.TrueSkill(mu=start, sigma=start / 3, beta=start / 6)
    level = system.quality([[system.create_rating(start, first[1])], [system.create_rating(start, second[1])]])
    return system.cdf((first[0] - second[0]) * level / (sqrt(2) * system.beta))


def by_openskill(first, second, start=25):
    system = PlackettLuce(mu=start, sigma=start / 3, beta=start / 6)
    return system.predict_win([[system.rating(*first)], [system.rating(*second)]])[0]


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("their_chance", [by_trueskill, by_openskill])
@pytest.mark.parametrize("start", [25, 1000])
def test_a_duels_chance_stays_within_five_in_a_hundred(model, their_chance, start):
    ours = engine(model)
    conversion = Conversion.to(ours.rules, start)
    sigmas = {"glicko2_team": (0.7, 3, 8.3), "adaptive_team": (0.7, 3, 5.5)}.get(model, (0.7, 2, 3.7))
    for gap, sigma, other_sigma in product((0, 1, 3, 5, 8, 12, 20), sigmas, sigmas):
        players = [
            (mu * start / 25, spread * start / 25)
            for mu, spread in ((25 + gap / 2, sigma), (25 - gap / 2, other_sigma))
        ]
        skills = [
            Skill(conversion.rating(mu), ours.seeded_deviation(conversion.deviation(spread), 0), 0.06)
            for mu, spread in players
        ]
        log_odds = ours.log_odds(*(ours.strength([skill], 0) for skill in skills)) * ours.forecast_damping
        assert logistic(log_odds) == approx(their_chance(*players, start), abs=0.05)


def test_the_api_takes_mu_and_sigma(lobby):
    players = [{"player": "a", "mu": 31, "sigma": 2}, {"player": "b", "mu": 25, "sigma": 1}]
    lobby.correct("rating/seed", scale="openskill", players=players)
    assert [lobby.rating(key) for key in "ab"] == approx([1801, 1500], abs=1)
    assert predict(lobby, "a", "b")["win"][0] == approx(by_openskill((31, 2), (25, 1)), abs=0.02)

import math

import pytest
from pytest import approx

from integrations.times import NEVER
from ratings.analysis.forecasts.backtest import Backtest
from ratings.analysis.forecasts.calibration import Pair
from ratings.analysis.tuning.scoring import score, with_fits
from ratings.engines.advantages import NO_ADVANTAGES
from ratings.ledger.entries import Ledger
from tests.support.histories import simulated


@pytest.fixture
def raw():
    """The matches that are scored have two pairs, none (a draw) and one."""
    nine_to_one, even = Pair(math.log(9), 0), Pair(0, 0)
    return score([[even]] * 7 + [[nine_to_one, Pair(-math.log(9), 0)], [], [nine_to_one]], matches=10).raw


@pytest.fixture
def around_an_amendment(lobby):
    """The forecasts for 200 matches, before and after match 150 is turned round."""

    def forecasts():
        ledger = Ledger.current(lobby.playlist())
        return list(Backtest(ledger, NEVER, NO_ADVANTAGES).forecasts(ledger.entries()))

    lines = simulated(200, spread=1, players=6)
    lobby.import_file(lines)
    before = forecasts()
    lobby.correct("rating/amend", **lines[150] | {"placements": [2, 1]})
    return before, forecasts()


def test_log_loss_averages_over_pairs_before_decided_matches(raw):
    assert raw.log_loss == approx(((-math.log(0.9) - math.log(0.1)) / 2 - math.log(0.9)) / 2)


def test_the_other_measures_average_in_the_same_way(raw):
    assert (raw.mean(raw.squared_error), raw.mean(raw.right)) == approx((((0.01 + 0.81) / 2 + 0.01) / 2, 0.75))


def test_a_result_changes_only_later_forecasts(around_an_amendment):
    old, new = (list(with_fits(each)) for each in around_an_amendment)
    assert old[:150] == new[:150]
    # The match's own forecast is the same too, seen from the other side.
    assert (new[150][0][0].log_odds, new[150][1]) == (-old[150][0][0].log_odds, old[150][1])
    assert old[-1][1] != new[-1][1]

from pytest import approx

from ratings.analysis.forecasts.calibration import RAW, Pair
from ratings.analysis.forecasts.evidence import Evidence


def test_the_fit_starts_at_raw():
    assert Evidence().fit() == RAW


def test_one_match_hardly_moves_the_fit():
    evidence = Evidence()
    evidence.add([Pair(-0.1, 0)])
    assert evidence.fit()[:2] == approx(RAW[:2], abs=0.05)


def test_wildly_wrong_forecasts_bring_the_fit_no_lower_than_zero():
    evidence = Evidence()
    evidence.add([Pair(-0.1, 0)])
    for _ in range(300):
        evidence.add([Pair(-900, 0)])
    assert evidence.fit()[:2] == (0, 0)

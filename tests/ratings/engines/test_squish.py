from pytest import approx

from ratings.engines.squish import squish
from tests.support.engines import vectors


@vectors("season_squish")
def test_vector(case):
    _, reset = squish(case["before"], case["seasonGames"], regular_games=5, band=case["band"])
    assert case["before"] | reset == approx(case["after"])

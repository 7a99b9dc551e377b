from pytest import approx

from ratings.engines.squish import squish
from tests.support.engines import vectors


@vectors("season_squish")
def test_vector(case):
    reset = squish([case["before"][key] for key in case["regulars"]], case["band"])
    assert {key: reset(old) if reset else old for key, old in case["before"].items()} == approx(case["after"])

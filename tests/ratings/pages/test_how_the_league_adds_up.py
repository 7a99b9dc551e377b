"""The league's How page gives a sum that a player can do, and it picks the side that the engine favours."""

import random
import re

import pytest

from ratings.engines import engine_for
from ratings.engines.base import Strength
from tests.support.marks import only_once
from tests.support.pages import home, text_of

pytestmark = only_once


def test_the_sum_on_the_page_picks_the_engines_favourite(new_lobby, client):
    lobby, dice = new_lobby(model="margin_league"), random.Random(1)
    engine = engine_for(lobby.playlist().rules)
    text = text_of(client.get(home(lobby) + "how/"))
    offset = int(re.search(r"their rating less (\d+)", text)[1])

    def log_odds(*sides):
        return engine.log_odds(*(Strength(sum(side) / len(side), 0, len(side)) for side in sides))

    assert log_odds([offset + 1000], [offset + 500] * 2) == pytest.approx(0)
    assert log_odds([2300], [1200, 1200]) > 0 > log_odds([2300], [1500, 1500])
    for _ in range(200):
        ours, theirs = ([dice.uniform(100, 2600) for _ in range(dice.randint(1, 3))] for _ in range(2))
        lead = sum(rating - offset for rating in ours) - sum(rating - offset for rating in theirs)
        assert (log_odds(ours, theirs) > 0) == (lead > 0)

import math
import re

import pytest

from tests.support.engines import engine
from tests.support.marks import only_once
from tests.support.pages import home, text_of

pytestmark = only_once

QUERY = {"ours": "1500", "theirs": "1500", "deviation": 80, "result": "win"}


@pytest.fixture
def tried(new_lobby, client):
    return lambda model="margin_league", **query: client.get(home(new_lobby(model=model)) + "how/", QUERY | query)


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("1,200", [1200]),
        ("1,200, 1,350.5", [1200, 1350.5]),
        ("1200,1300", [1200, 1300]),
        ("950,980", [950, 980]),
        (" 1200;\t-30 ", [1200, -30]),
    ],
)
def test_ratings_are_read_as_people_write_them(tried, typed, read):
    assert tried(ours=typed).context["outcome"]["sides"][0] == read


@pytest.mark.parametrize("typed", ["1 200", "1.200", "1200,5", "1,200,1,300"])
def test_ratings_with_two_readings_are_questioned(tried, typed):
    assert "can be read in two ways" in text_of(tried(ours=typed))


@pytest.mark.parametrize(
    ("query", "errors"),
    [
        ({"our_score": 10, "their_score": 21}, {"result": ["The scores say that you lose."]}),
        ({"our_score": 21, "their_score": 10, "result": "draw"}, {"result": ["The scores say that you win."]}),
        ({"our_score": 21}, {"their_score": ["Give both scores, or neither."]}),
    ],
)
def test_scores_must_fit_the_result(tried, query, errors):
    assert tried(**query).context["calculator"].errors == errors


@pytest.mark.parametrize("model", ["glicko2_team", "elo_performance", "adaptive_team"])
def test_a_newcomer_gets_what_a_real_match_gives(new_lobby, client, model):
    lobby = new_lobby(model=model)
    for _ in range(3):
        other = lobby.play("old", "other")["ratings"]["old"]
    start = lobby.playlist().rules.start
    query = {
        "ours": start,
        "theirs": other["rating"],
        "deviation": engine(model).start_deviation,
        "others_deviation": other["deviation"],
        "decided": 0,
    }
    answer = re.search(r"→ (\d+)", text_of(client.get(home(lobby) + "how/", QUERY | query)))
    assert int(answer[1]) == math.floor(lobby.play("new", "old")["ratings"]["new"]["rating"])

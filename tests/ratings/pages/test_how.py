"""The page that explains a playlist's ratings."""

import pytest

from tests.support.lobby import MODELS
from tests.support.marks import only_once
from tests.support.pages import home, text_of

pytestmark = [pytest.mark.parametrize("model", MODELS), only_once]

QUERY = {"deviation": 80, "ours": "1500", "theirs": "1500", "result": "win", "our_score": 35, "their_score": 0}
ANSWERS = dict(zip(MODELS, ["1500 → 1662", "1500 → 1516", "1500 → 1578", "1500 → 1570"], strict=True))


@pytest.fixture
def url(new_lobby, model):
    return home(new_lobby(model=model, placementGames=7, minParticipation=0.4)) + "how/"


def test_the_calculator_uses_the_real_engine(client, url, model):
    newcomers = {"deviation": 225} if model == "adaptive_team" else {"deviation": 350}
    assert ANSWERS[model] in text_of(client.get(url, QUERY | newcomers))


def test_the_page_gives_this_playlists_settings(client, url, model):
    text = text_of(client.get(url, QUERY))
    assert "7 rated games" in text
    assert ("add or take up to 8 points, and up to 16 for a newcomer" in text) == (model == "elo_performance")
    assert "Below 40%" in text


def test_the_page_speaks_of_practice_only_where_the_rules_give_points_for_it(client, new_lobby, model):
    lobby = new_lobby(model=model)
    text = text_of(client.get(home(lobby) + "how/"))
    assert "practice" not in text
    assert "Your games so far" not in text
    if model == "adaptive_team":
        lobby.define(experience=80)
        text = text_of(client.get(home(lobby) + "how/", QUERY | {"deviation": 225, "decided": 0}))
        assert "16 points for the first" in text
        assert "1500 → 1586" in text


def test_the_calculator_names_a_bad_field(client, url):
    for bad in ("nan", "1e99", "a", "1 " * 17, ""):
        assert client.get(url, QUERY | {"ours": bad}).context["calculator"].errors.keys() == {"ours"}

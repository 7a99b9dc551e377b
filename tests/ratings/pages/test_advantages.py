"""The pages and the admin explain what roles, parties and stats did."""

import pytest

from tests.support.admin import playlist_url
from tests.support.marks import only_once
from tests.support.pages import form_values, home, match_page, text_of

pytestmark = only_once

ODD = 'a/b: "<i>items</i>" '
SETTINGS = {
    "roleAdvantage": {"home": 90, "items": -1.5},
    "roleAdvantageByMap": {"harbour": {"away": 120, ODD: 5}, ODD: {}},
    "partyAdvantage": 60,
    "statWeights": {"caps": 1, "deaths": -0.5},
}


@pytest.fixture
def lobby(new_lobby):
    return new_lobby(model="adaptive_team", **SETTINGS)


def side(*keys, party=None):
    return [{"player": key, "party": party, "stats": {"caps": 5 - number}} for number, key in enumerate(keys)]


def test_a_matchs_page_says_what_each_side_was_given(lobby, staff):
    lobby.play(side("a", "b", party="x"), side("c", "d"), matchId="m", roles=["away", "home"], map="harbour")
    text = text_of(staff.get(match_page(lobby, "m")))
    assert (
        "counted as 120 points stronger for playing as “away” on harbour, and 60 points stronger for coming as one"
        in text
    )
    assert text.count("This side counted") == 1
    assert "Won as the favourite" in text
    assert "weaker opposition" not in text
    figures = lobby.read("rating/match", matchId="m")["match"]["sides"][0][0]["figures"]
    assert (figures["roleAdvantage"], figures["partyAdvantage"]) == (120, 60)
    assert f"{figures['expectation']:.0%} chance to win" in text
    assert f"+{figures['statBonus']:.0f} for better stats than expected" in text


def test_equal_advantages_are_not_mentioned(lobby, staff):
    lobby.play(side("a", "b", party="x"), side("c", "d", party="x"), matchId="m")
    assert "This side counted" not in text_of(staff.get(match_page(lobby, "m")))


def test_under_elo_a_players_own_gap_allows_for_parties(new_lobby, staff_of):
    lobby = new_lobby(model="elo_performance", partyAdvantage=100)
    lobby.play(side("a", "b", party="x"), side("c", "d"), matchId="m")
    text = text_of(staff_of(lobby).get(match_page(lobby, "m")))
    assert "at 100 above the other side's average, allowing for parties, they had less to gain" in text


def test_the_how_page_states_them(lobby, staff):
    page = staff.get(f"{home(lobby)}how/")
    for sentence in (
        "“home” counts as 90 points stronger",
        "“items” counts as 1.5 points weaker",
        "On harbour, instead: “away” counts as 120 points stronger",
        "one party counts as 60 points stronger",
        "deaths: less is better",
    ):
        assert sentence in text_of(page)
    assert "<i>" not in page.text


def test_the_admin_saves_them_unchanged_whatever_the_names(lobby, staff):
    url, before = playlist_url(lobby, "change"), lobby.playlist().rules
    assert staff.post(url, form_values(staff.get(url)) | {"name": "Renamed"}).status_code == 302
    assert lobby.playlist().rules == before


@pytest.mark.parametrize(
    ("field", "typed", "error"),
    [
        ("roleAdvantage", "home 90", "is not like “home: 90”"),
        ("roleAdvantage", "home: 1\nhome: 2", "repeats a name"),
        ("roleAdvantage", "home: nan", "must be at least -1000"),
        ("roleAdvantageByMap", "attack: 90", "is not like “harbour / attack: 120”"),
        ("statWeights", "caps: 11", "must be at most 10"),
    ],
)
def test_the_admin_says_what_is_wrong_with_a_line(lobby, staff, field, typed, error):
    url = playlist_url(lobby, "change")
    assert (
        error
        in staff.post(url, form_values(staff.get(url)) | {field: typed}).context["adminform"].form.errors[field][0]
    )

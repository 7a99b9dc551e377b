import re

import pytest

from ratings.models import Player
from ratings.queries import boards
from tests.support.admin import player_url
from tests.support.lobby import result
from tests.support.pages import home, named, text_of


@pytest.fixture
def crowded(new_lobby):
    """62 players. The last has no name."""
    lobby = new_lobby(placementGames=1)
    lobby.play(*(named(f"P{number}") for number in range(60)), [{"player": "z", "name": "Émile (50%)"}], "anon")
    return lobby


@pytest.fixture
def ranks(crowded, client):
    return lambda **query: [place.rank for place in client.get(home(crowded), query).context["places"]]


def test_a_page_past_the_end_is_the_last(ranks):
    assert ranks(page=2) == ranks(page=99) == list(range(51, 63))


def test_a_page_that_is_no_number_is_the_first(ranks):
    assert ranks(page="x") == list(range(1, 51))


def test_a_search_finds_part_of_a_name_in_any_case(ranks):
    assert ranks(q=" éMILE (5") == [61]


def test_a_search_has_no_wildcards(ranks):
    assert ranks(q="%") == [61]
    assert ranks(q="\0.*\\") == []


def test_a_search_finds_a_nameless_player_as_shown(ranks):
    assert ranks(q=f"Player {Player.objects.get(key='anon').public_id[:6]}") == [62]


def test_the_distribution_counts_every_player(crowded, client):
    chart = client.get(home(crowded)).context["distribution"]
    assert sum(int(bar["label"].rpartition(" ")[2]) for bar in chart["bars"]) == 62


def test_the_movers_are_of_the_latest_day_of_play_among_those_who_played(new_lobby, client):
    lobby = new_lobby(model="elo_performance")
    day = 86_400
    lines = [result(named("Old"), named("Ann"), playedAt=day - 1)]
    lobby.import_file(lines + [result(named("Ann"), named("Bo"), playedAt=day + hour * 3600) for hour in (0, 23)])
    lobby.correct("rating/adjust", player="old", delta=500)
    assert re.search(r"Friday, 2 Jan 1970 Ann \+59 ?Bo −62 Distribution", text_of(client.get(home(lobby))))


def test_the_pages_say_why_ratings_carried_over(new_lobby, client):
    lobby = new_lobby(model="margin_league")
    lobby.play("a", "b")
    lobby.close_season()
    for page in ("seasons/", "seasons/1/"):
        assert "Ratings carried over, because fewer than 3 players" in text_of(client.get(home(lobby) + page))


def test_the_movers_day_is_that_of_the_playlists_zone(new_lobby, client):
    lobby = new_lobby(model="elo_performance", timeZone="America/Los_Angeles")
    lobby.import_file("date,winner,loser\n2024-03-31 10:00,Ann,Bo\n2024-03-31 19:30,Ann,Bo\n")
    assert re.search(r"Sunday, 31 Mar 2024 Ann \+57", text_of(client.get(home(lobby))))


def test_a_past_boards_form_has_only_that_seasons_results(lobby, client):
    for sides in ("ab", "ba"):
        lobby.play(*sides)
        lobby.close_season()
    forms = re.findall(r'<span class="form">(.*?)</span></span>', client.get(home(lobby) + "seasons/2/").text)
    assert {re.sub("<.*?>", "", form) for form in forms} == {"W", "L"}


def test_the_board_opens_at_a_players_page_and_marks_them(crowded, client):
    page = client.get(home(crowded), {"around": Player.objects.get(key="z").public_id})
    assert page.context["page"].number == 2
    assert re.search('id="here">((?!</tr>).)*Émile', page.text, re.DOTALL)


def test_hiding_a_player_shows_at_once_on_a_board_that_is_cached(new_lobby, staff_of, client, monkeypatch):
    monkeypatch.setattr(boards, "LARGE_BOARD", 0)
    lobby = new_lobby()
    lobby.play(named("Shy"), named("Bo"))
    assert re.search("Biggest movers.*Shy", text_of(client.get(home(lobby))))
    staff_of(lobby).post(player_url("shy", "change"), {"name": "Shy", "hidden": "on"})
    lobby.play(named("Cy"), named("Di"))
    page = client.get(home(lobby))
    assert page.context["board"].total == 2, "the board should still be the cached one"
    assert "Shy" not in page.text


def test_a_shared_first_place_is_not_given_to_one(new_lobby, client):
    lobby = new_lobby(placementGames=1)
    lobby.play(named("Ann", "Bo"), "c d")
    lobby.close_season()
    assert "and 1 more, level" in text_of(client.get(home(lobby) + "seasons/"))

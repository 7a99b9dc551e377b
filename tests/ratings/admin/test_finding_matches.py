import pytest

from ratings.admin.matches import MatchAdmin
from tests.support.admin import match_url, player_url
from tests.support.clock import DAY, at
from tests.support.lobby import result
from tests.support.pages import named, text_of

LIST = "/admin/ratings/match/"


@pytest.fixture
def found(lobby, staff):
    lobby.define(timeZone="America/Los_Angeles")
    pairs = {"first": ("José", "Bo"), "voided": ("Bo", "Cy"), "amended": ("Cy", "José"), "last": ("Josephine", "Bo")}
    lobby.import_file(
        [
            result(
                *([{"player": f"key-{name.encode().hex()}", "name": name}] for name in names),
                matchId=key,
                scores=[21, 9],
                playedAt=at(2024, 4, 1, 2) + n * DAY,
            )
            for n, (key, names) in enumerate(pairs.items())
        ]
    )
    lobby.correct("rating/void", matchId="voided", reason="It rained.")
    lobby.correct("rating/amend", matchId="amended", **result("key-4379", named("Di")))
    return lambda **query: [each.match_id for each in staff.get(LIST, query).context["cl"].result_list]


def test_the_list_says_who_played_the_score_and_the_time(found, staff):
    assert "José beat Bo 21–931 Mar 2024, 19:00 PDT" in text_of(staff.get(LIST))


@pytest.mark.parametrize(
    ("query", "matches"),
    [
        ({"q": "jose"}, ["amended", "first"]),
        ({"q": "jos"}, ["last", "amended", "first"]),
        ({"q": "bo"}, ["last", "voided", "first"]),
        ({"q": "Bo v Jose"}, ["first"]),
        ({"q": "voided"}, ["voided"]),
        ({"q": "nobody"}, []),
        ({"state": "voided"}, ["voided"]),
        ({"state": "amended"}, ["amended"]),
        ({"state": "filed", "q": "bo"}, ["last", "first"]),
        ({"from": "2024-03-31", "to": "2024-04-01"}, ["voided", "first"]),
        ({"from": "2024-04-03", "to": "not a date"}, ["last"]),
    ],
)
@pytest.mark.slow
def test_matches_are_found_by_player_state_and_date(found, query, matches):
    assert found(**query) == matches


def test_pages_run_newest_first_across_playlists(lobby, staff, monkeypatch):
    monkeypatch.setattr(MatchAdmin, "list_per_page", 3)
    lobby.define(id="duels")
    for slug, times in {"ranked": (1, 2, 3, 4, 9, 10), "duels": (0, 5, 6, 7, 8)}.items():
        lobby.import_file([result("a", "b", matchId=str(n), playedAt=n) for n in times], playlist=slug)
    pages = [
        [int(each.match_id) for each in staff.get(LIST, {"p": page}).context["cl"].result_list] for page in (1, 2, 3, 4)
    ]
    assert pages == [[10, 9, 8], [7, 6, 5], [4, 3, 2], [1, 0]]


def test_a_players_page_lists_their_matches_playlists_and_corrections(found, staff):
    page = staff.get(player_url("key-426f", "change"))
    for expected in ("Bo beat Cy 21–9", "ranked · Voided", "It rained.", "provisional"):
        assert expected in text_of(page)
    assert len(staff.get(page.context["all_matches"]).context["cl"].result_list) == 3


def test_a_match_is_explained_in_words_with_the_rules_that_rated_it(found, staff):
    text = text_of(staff.get(match_url("first", "change")))
    assert "Won an even match, and gained 162 points" in text
    assert "Version 2 of its rules (Glicko-2)" in text

"""A match's map, roles, parties, stats, sets and tags, as they are filed and shown."""

import pytest

from ratings.models import Entry
from tests.support.admin import match_url
from tests.support.api import erase
from tests.support.lobby import match, refused, stored_rows
from tests.support.pages import home, match_page, text_of

MARKUP = "<script>alert(1)</script>"


def read(lobby, match_id="m"):
    return lobby.read("rating/match", matchId=match_id)["match"]


def seat(key, **fields):
    return {"player": key, **fields}


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"map": "x" * 65}, "map must have at most 64 characters"),
        ({"map": 7}, "map must be text or null"),
        ({"map": "a\0"}, "map must not hold a NUL"),
        ({"roles": ["home"]}, "roles must have one entry for each side"),
        ({"roles": ["home", None]}, "roles[1] must be text"),
        ({"sets": [[1, 2], [3]]}, "sets[1] must have one entry for each side"),
        ({"sets": [[1, 2]] * 16}, "sets must have at most 15 items"),
        ({"sets": [[1e6, 2]] * 2}, "sets must add up to at most 1000000"),
        ({"tags": dict.fromkeys("abcdefghi", "x")}, "tags must have at most 8 items"),
        ({"tags": {"patch": 1.4}}, "tags.patch must be text"),
        ({"tags": {"backbone:1": "x" * 65}}, "tags[...] must have at most 64 characters"),
        ({"tags": {"": "x"}}, "tags has a name that must have at least 1 character"),
    ],
)
def test_a_bad_detail_of_a_match_is_named(lobby, fields, error):
    assert refused(lobby.post("rating/submit", match("a", "b", **fields)), 400).startswith(error)


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"party": "x" * 65}, "party must have at most 64 characters"),
        ({"party": True}, "party must be"),
        ({"stats": {"assists": "4"}}, "stats.assists must be a number"),
        ({"stats": {"assists": True}}, "stats.assists must be a number"),
        ({"stats": {"gold": 1e10}}, "stats.gold must be at most 1000000000"),
        ({"stats": {"kills": -1}}, "stats.kills must be at least 0"),
        ({"stats": dict.fromkeys("abcdefghijklmnopq", 1)}, "stats must have at most 16 items"),
    ],
)
def test_a_bad_detail_of_a_player_is_named(lobby, fields, error):
    assert refused(lobby.post("rating/submit", match("a", [seat("b", **fields)])), 400).startswith(
        f"sides[1][0].{error}"
    )


def test_parties_are_numbered_and_their_labels_are_not_stored(lobby):
    first = [seat("a", party="steam-lobby"), seat("b", party=""), seat("c", party=" steam-lobby")]
    lobby.play(first, [seat("d", party="steam-lobby"), seat("e", party=7), seat("f", party="7")], matchId="m")
    assert [[player["party"] for player in side] for side in read(lobby)["sides"]] == [[1, None, 1], [2, 3, 3]]
    assert "steam-lobby" not in repr(stored_rows())


def test_sets_without_scores_are_added_up_and_shown(lobby, staff):
    lobby.play("a", "b", matchId="m", sets=[[21, 19], [22, 20]])
    assert read(lobby)["scores"] == [43, 39]
    assert "21–19, 22–20" in text_of(staff.get(f"{home(lobby)}matches/"))


def test_details_play_no_part_in_a_resend(lobby):
    lobby.play("a", "b", matchId="m", map="harbour", roles=["home", "away"])
    assert lobby.play([seat("a", party="x")], "b", matchId="m", map="docks", tags={"a": "b"})["duplicate"]
    assert read(lobby)["map"] == "harbour"


def test_a_match_without_details_stores_none(lobby):
    answer = lobby.play("a", "b", map="", roles=["", " "], sets=[], tags={})
    first, second = lobby.owner.players.order_by("key").values_list("id", flat=True)
    assert Entry.objects.get().body == f"[[[[{first}]],[[{second}]]],[1,2]]"
    assert "ignored" not in answer
    assert lobby.read("events")["events"][0]["data"].keys() == {"matchId", "sides", "placements", "scores", "late"}


def test_text_from_a_match_stays_text_on_its_pages(lobby, staff):
    side = [seat("a", stats={MARKUP: 3}, party="x"), seat("c", party="x")]
    lobby.play(side, "b", matchId="m", map=MARKUP, roles=[MARKUP, "away"], tags={"items": MARKUP, MARKUP: "x"})
    for url in (match_page(lobby, "m"), match_url("m", "change")):
        page = staff.get(url)
        assert MARKUP not in page.text
        assert text_of(page).count(MARKUP) >= 5
        assert "In a party of 2" in page.text
    assert MARKUP not in staff.get(match_url("m", "amend")).text


def test_an_erasure_reaches_tags(lobby):
    key = "k7QxErase9TzW4bNd2Lm"
    own = {"mvp": "Quillon", key: "carried", "region": "eu"}
    lobby.play([seat(key, name="Quillon")], "b", matchId="m", tags=own)
    lobby.correct("rating/amend", **match("b", key, matchId="m", tags=own))
    lobby.play("b", "c", matchId="watched", tags={"caster": key, "town": "Quillon"})
    erase(lobby, player=key)
    assert key not in repr(stored_rows())
    assert [
        table for table, rows in stored_rows().items() if "Quillon" in repr(rows).replace('town":"Quillon', "")
    ] == []
    assert read(lobby)["tags"]["region"] == "eu"
    assert read(lobby, "watched")["tags"]["town"] == "Quillon"

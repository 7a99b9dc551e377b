"""What a sheet says of a match besides its result."""

import pytest
from django.core.management import CommandError

from ratings.models import Correction
from tests.support.marks import only_once
from tests.support.sheets import matches_of, sheet

pytestmark = only_once

HOME_AND_AWAY = ["home", "away"]


def imported(lobby, short, field, *options):
    lobby.import_file(sheet(short), *options)
    return [match[field] for match in matches_of(lobby)]


@pytest.mark.parametrize(
    ("short", "roles"),
    [
        ("Date,Home team,Away team,Score|@,A,B,2-1", [HOME_AND_AWAY]),
        ("Date,Visitors,Host,Winner|@,A,B,A", [HOME_AND_AWAY]),
        ("Date,White,Black,Result|@,A,B,1-0", [["white", "black"]]),
        ("Date,Player 1,Player 2,Score|@,A,B,2-1", [None]),
        (
            "date,home,away,score,neutral|@,A,B,2-1,FALSE|@,A,C,2-1,TRUE|@,B,C,2-1,",
            [HOME_AND_AWAY, None, HOME_AND_AWAY],
        ),
        ("Date,Home,Away,Score,Venue|@,A,B,2-1,The Oval|@,A,C,2-1,Neutral ground", [HOME_AND_AWAY, None]),
        ("Match id,Date,Player,Team,Result|1,@,A,Home,win|1,@,B,Away,loss", [HOME_AND_AWAY]),
        ("Match id,Date,Player,Team,Result|1,@,A,Red Star,win|1,@,B,Blue Jays,loss", [None]),
    ],
)
def test_roles_come_from_the_names_of_the_sides(lobby, short, roles):
    assert imported(lobby, short, "roles") == roles


def test_a_neutral_column_that_cannot_be_read_is_asked_about(lobby):
    with pytest.raises(CommandError, match="'Neutral' does not hold what its header suggests"):
        lobby.import_file(sheet("Date,Home,Away,Score,Neutral|@,A,B,2-1,FAUX"))


def test_sets_keep_their_points_on_the_winners_side(lobby):
    rows = "Date,Player 1,Player 2,Winner,Score,Surface|@,A,B,B,6-4 0-6 7-5,Clay"
    assert imported(lobby, rows, "sets") == [[[4, 6], [6, 0], [5, 7]]]
    [match] = matches_of(lobby)
    assert (match["placements"], match["scores"], match["map"]) == ([2, 1], [15, 13], "Clay")


def test_a_row_for_each_player_keeps_stats_parties_and_tags(lobby):
    rows = (
        "Match id,Date,Map,Player,Team,Result,Assists,Gold,Party,Patch|1,@,Docks,A,x,win,4,900,p,1.4|1,@,,B,x,win,,5,p,"
    )
    sides = imported(lobby, f"{rows}|1,@,Docks,C,y,loss,0,7,,1.4", "sides", "--column=stat=Gold", "--column=tag=Patch")[
        0
    ]
    assert [(seat["stats"], seat["party"]) for seat in sides[0]] == [({"assists": 4, "gold": 900}, 1), ({"gold": 5}, 1)]
    assert [(match["map"], match["tags"]) for match in matches_of(lobby)] == [("Docks", {"patch": "1.4"})]


def test_yes_and_no_are_not_parties(lobby):
    rows = "Match id,Date,Player,Team,Result,Party|1,@,A,x,win,no|1,@,B,x,win,no|1,@,C,y,loss,yes"
    assert [seat["party"] for seat in imported(lobby, rows, "sides")[0][0]] == [None, None]


@pytest.mark.parametrize("edit", [("Clay", "Grass"), ("6-4", "6-3"), ("no", "yes")])
def test_a_corrected_detail_ends_as_in_a_fresh_import(lobby, new_lobby, edit):
    first = "Date,Home,Away,Score,Surface,Neutral|@,A,B,6-4 6-0,Clay,no|@,B,C,7-5 7-5,Hard,yes"
    fresh, second = new_lobby(), first.replace(*edit, 1)
    lobby.import_file(sheet(first))
    for field in ("map", "sets", "scores", "roles"):
        assert imported(lobby, second, field, "--replace") == imported(fresh, second, field)


def test_rows_that_an_earlier_release_stored_without_details_stay_as_they_are(lobby):
    lobby.import_file(sheet("Date,Player 1,Player 2,Score|@,A,B,2-0"))
    Correction.objects.filter(kind="import").update(arguments={"file": "history"})
    grown = "Date,Home,Away,Score|@,A,B,6-4 6-0|2024-03-09,B,A,7-5 7-5"
    assert imported(lobby, grown, "scores") == [[2, 0], [14, 10]]
    assert [match["original"] for match in matches_of(lobby)] == [None, None]


def test_a_map_is_the_same_however_its_accent_is_stored(lobby):
    lobby.import_file(sheet("Date,Match,Player,Place,Map|@,1,A,1,Cafe\u0301|@,1,B,2,Caf\u00e9"))
    assert [match["map"] for match in matches_of(lobby)] == ["Café"]


@pytest.mark.parametrize(
    ("rows", "sizes"), [("@,1,A,x,1|@,1,B,x,1|@,1,C,,1", [2, 1]), ("@,1,A,x,1|@,1,B,x,1|@,1,C,,2|@,1,D,,2", [2, 1, 1])]
)
def test_a_player_without_a_team_played_alone_where_no_team_could_be_theirs(lobby, rows, sizes):
    lobby.import_file(sheet(f"Date,Match,Player,Team,Place|{rows}"), "--level-are-team", "no")
    assert [[len(side) for side in match["sides"]] for match in matches_of(lobby)] == [sizes]

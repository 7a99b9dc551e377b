"""A sheet's names, beside the players that a lobby has filed."""

import pytest
from django.core.management import CommandError

from tests.support.admin import playlist_url
from tests.support.pages import newcomer

SHEET = "date,winner,loser\n2024-03-01,{},Bo\n"


@pytest.fixture
def lobby(lobby):
    lobby.play([{"player": "k7Qx", "name": "Ann Lee"}], "other")
    return lobby


def games(lobby, key="k7Qx"):
    return lobby.ratings(key)[key]["games"]


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("ANN  lee", [], 2),
        ("Ann Lee", ["--player=Ann Lee=new"], 1),
        ("Anne Lee", [], 1),
        ("Anne Lee", ["--player=Anne Lee=Ann Lee"], 2),
        ("Annie", ["--player=Annie=k7Qx"], 2),
    ],
)
def test_an_equal_name_is_that_player_and_another_only_if_that_is_said(lobby, name, options, expected):
    lobby.import_file(SHEET.format(name), *options)
    assert games(lobby) == expected


def test_who_a_name_is_is_remembered_past_a_renaming(lobby):
    lobby.import_file(SHEET.format("Ann Lee"))
    lobby.post("player/names", {"names": {"k7Qx": "Annie"}})
    lobby.import_file(SHEET.format("Ann Lee") + "2024-03-02,Ann Lee,Bo")
    assert games(lobby) == 3


def test_namesakes_get_a_question(lobby):
    lobby.play([{"player": "twin", "name": "Ann Lee"}], "other")
    with pytest.raises(CommandError, match="Several players are called 'Ann Lee'"):
        lobby.import_file(SHEET.format("Ann Lee"))
    lobby.import_file(SHEET.format("Ann Lee"), "--player=Ann Lee=twin")
    assert (games(lobby), games(lobby, "twin")) == (1, 2)


def test_a_misspelling_within_the_sheet_is_offered_too(lobby):
    sheet = SHEET.format("Jonathan") + "2024-03-02,Jonathan,Bo\n2024-03-03,Jonathon,Bo"
    assert "Jonathon is taken to be new, but may be Jonathan (in this file)." in lobby.import_file(sheet, "--dry-run")
    lobby.import_file(sheet, "--player=Jonathon=Jonathan")
    assert [row["games"] for row in lobby.board() if row["name"] in ("Jonathan", "Jonathon")] == [3]


def test_a_name_that_only_looks_like_a_players_is_not_taken_for_them(lobby):
    lobby.import_file(SHEET.format("Annlee") + "2024-03-02,Ann Lée,Bo\n2024-03-03,Annie,Bo", "--player=Annie=Annlee")
    assert {row["name"]: row["games"] for row in lobby.board() if row["name"]} == {
        "Ann Lee": 1,
        "Annlee": 2,
        "Ann Lée": 1,
        "Bo": 3,
    }


@pytest.fixture
def typed_in(lobby, staff):
    """A player who was added in a form, and so has the key that a sheet gives their name."""
    form = {**newcomer("player_0_0", "Priya Shah"), "player_1_0": "Ann Lee", "winner": "1"}
    staff.post(playlist_url(lobby, "record"), form)
    return lobby.owner.players.get(name="Priya Shah").key


def test_namesakes_get_a_question_also_if_one_has_the_key_of_the_name(lobby, typed_in):
    lobby.play([{"player": "twin", "name": "Priya Shah"}], "other")
    with pytest.raises(CommandError, match="Several players are called 'Priya Shah'"):
        lobby.import_file(SHEET.format("Priya Shah"))
    lobby.import_file(SHEET.format("Priya Shah"), f"--player=Priya Shah={typed_in}")
    lobby.import_file(SHEET.format("Priya Shah") + "2024-03-02,Priya Shah,Bo")
    assert (games(lobby, typed_in), games(lobby, "twin")) == (3, 1)


@pytest.mark.parametrize("name", ["Priya Shah", "Ann Lee"])
@pytest.mark.parametrize("is_said_again", [True, False])
def test_a_name_that_is_said_to_be_new_is_one_new_player(lobby, typed_in, name, is_said_again):
    before = {row["name"]: row["games"] for row in lobby.board()}[name]
    option = f"--player={name}=new"
    lobby.import_file(SHEET.format(name), option)
    longer = SHEET.format(name) + f"2024-03-02,{name},Bo\n2024-03-03,{name},Bo"
    lobby.import_file(longer, *([option] if is_said_again else []))
    assert sorted(row["games"] for row in lobby.board() if row["name"] == name) == [before, 3]

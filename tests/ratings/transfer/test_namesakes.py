"""A sheet's names, beside the players that a lobby has filed."""

import pytest
from django.core.management import CommandError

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

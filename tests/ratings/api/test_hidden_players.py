"""A bot publishes what it is given, and an export is how a ladder moves house."""

import pytest

from tests.support.pages import named

READS = {
    "rating/leaderboard": {"player": "shy"},
    "player/profile": {"player": "shy"},
    "rating/match": {"matchId": "m"},
    "rating/matches": {},
}


@pytest.fixture
def shy(lobby):
    lobby.play(named("Shy"), named("Open"), matchId="m")
    lobby.owner.players.filter(key="shy").update(hidden=True)
    return lobby


@pytest.mark.parametrize("route", READS)
def test_a_hidden_player_is_flagged_and_has_no_name(shy, route):
    text = shy.get(route, playlist="ranked", **READS[route]).text
    assert '"player":"shy","name":null,"hidden":true' in text.replace('"publicId":null,', "")
    assert "Shy" not in text


@pytest.mark.parametrize("file_format", ["jsonl", "csv"])
def test_an_export_remembers_who_is_hidden(shy, new_lobby, file_format):
    elsewhere = new_lobby()
    assert "1 hidden player" in elsewhere.import_file(shy.command("export_matches", "--format", file_format))
    assert [(row["name"], row["hidden"]) for row in elsewhere.board()] == [(None, True), ("Open", False)]


def test_an_old_export_shows_nobody_again(shy):
    exported = shy.command("export_matches", "--format", "csv")
    shy.owner.players.update(hidden=True)
    shy.import_file(exported)
    assert [row["hidden"] for row in shy.board()] == [True, True]

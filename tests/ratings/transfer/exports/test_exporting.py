import csv
from datetime import datetime
from io import StringIO

import pytest
from django.core.management import CommandError

from ratings.models import Correction, Player
from tests.support.lobby import result, succeeded
from tests.support.sheets import matches_of


@pytest.fixture
def eventful(new_lobby):
    lobby = new_lobby(model="elo_performance", seasonReset="squish", regularGames=1)
    lobby.play([{"player": "a", "name": "Ann"}], "gone", matchId="one", scores=[13, 2])
    lobby.define(kFactor=20)
    lobby.play("old", "b", matchId="two")
    lobby.play("cheat", "b", matchId="three")
    lobby.correct("rating/amend", matchId="two", **result("b", "old"), reason="Swapped.")
    lobby.correct("rating/void", matchId="three")
    lobby.correct("rating/adjust", player="b", delta=9)
    lobby.close_season()
    lobby.play("new", "a")
    lobby.correct("player/merge", **{"from": "old", "into": "new"})
    succeeded(lobby.post("player/erase", {"player": "gone"}))
    return lobby


@pytest.fixture
def copy(eventful, lobby):
    lobby.import_file(eventful.command("export_matches"))
    return lobby


@pytest.fixture
def spreadsheet(lobby):
    names = {"-a": "=1+1", "b": '@x,"y"\nz', "c": "'quoted'"}
    lobby.play(*([{"player": key, "name": name}] for key, name in names.items()), matchId="-1", scores=[-1, 0.125, 2])
    lobby.play("b", "c", matchId="voided")
    lobby.correct("rating/void", matchId="voided")
    return lobby.command("export_matches", "--format=csv")


def test_an_export_leaves_out_an_erased_key(eventful):
    assert "gone" not in eventful.command("export_matches")


def test_an_export_holds_every_kind_of_record(eventful, lobby):
    exported = eventful.command("export_matches")
    assert "1 adjustment, 1 season close, 1 merge, 2 rule versions" in lobby.import_file(exported)


def test_a_copy_has_the_same_ratings(eventful, copy):
    everybody = "a b old new cheat gone"
    assert copy.ratings(everybody) == eventful.ratings(everybody)


def test_a_copy_has_the_same_archive(eventful, copy):
    assert copy.board(season=1) == eventful.board(season=1)


def test_a_copy_keeps_the_corrections_of_a_match(eventful, copy):
    copied, original = (each.read("rating/match", matchId="two")["match"] for each in (copy, eventful))
    # The file's versions are numbered on from the one that the empty playlist had.
    assert copied == original | {"rulesVersion": 3}


def test_a_copy_plays_on_under_the_latest_rules(copy):
    assert copy.play("x", "y")["changes"]["x"] == 20
    assert copy.differences() == []


def test_importing_an_export_again_adds_nothing(eventful, lobby):
    exported = eventful.command("export_matches")
    lobby.import_file(exported)
    counts = (Player.objects.count(), Correction.objects.count())
    for each in (lobby, eventful):
        assert each.import_file(exported) == "Imported 0 matches among 0 players. Already there: 4 matches.\n"
    assert (Player.objects.count(), Correction.objects.count()) == counts


def test_a_playlist_with_a_history_keeps_its_own_rules(eventful, lobby):
    lobby.play("x", "y")
    with pytest.raises(CommandError, match="Line 1: The playlist has a history of its own"):
        lobby.import_file(eventful.command("export_matches"))


def test_a_spreadsheet_has_no_cell_that_reads_as_a_formula(spreadsheet):
    rows = list(csv.DictReader(StringIO(spreadsheet)))
    assert [(row["match_id"], row["player_key"], row["name"]) for row in rows[:1]] == [("'-1", "'-a", "'=1+1")]
    assert [row["name"][:2] for row in rows] == ["'=", "'@", "''"]


def test_a_spreadsheet_comes_back_as_it_was(lobby, new_lobby, spreadsheet):
    copy = new_lobby()
    copy.import_file(spreadsheet)
    assert copy.ratings("-a b c") == lobby.ratings("-a b c")
    assert [row["name"] for row in copy.board()] == ["=1+1", '@x,"y" z', "'quoted'"]


def test_a_spreadsheet_has_the_playlists_times_and_comes_back_to_the_same_instants(new_lobby):
    lobby, copy = new_lobby(timeZone="Europe/London"), new_lobby(timeZone="Asia/Tokyo")
    dates = [
        "1840-07-14T00:00:00-00:01:15",
        "2024-07-14T00:00:00+01:00",
        "2024-10-27T01:30:00+01:00",
        "2024-10-27T01:30:00+00:00",
    ]
    times = [datetime.fromisoformat(date).timestamp() for date in dates]
    lobby.import_file([result("a", "b", playedAt=time) for time in times])
    exported = lobby.command("export_matches", "--format=csv")
    assert [row["date"] for row in csv.DictReader(StringIO(exported))][::2] == dates
    copy.import_file(exported)
    assert [match["playedAt"] for match in matches_of(copy)] == times
    assert "Already there: 4 matches" in lobby.import_file(exported)

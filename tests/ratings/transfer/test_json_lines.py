import json
import time

import pytest
from django.core.management import CommandError

from ratings.models import Correction, Player
from tests.support.clock import DAY
from tests.support.histories import TODAY, YESTERDAY
from tests.support.lobby import ledger_rows, result, succeeded


def test_matches_take_their_place_by_time_of_play(lobby, new_lobby):
    in_order = new_lobby()
    in_order.import_file([YESTERDAY, TODAY])
    lobby.import_file([TODAY])
    lobby.import_file([YESTERDAY])
    assert lobby.ratings("a b") == in_order.ratings("a b")
    assert [(entry["matchId"], entry["at"]) for entry in lobby.history("a")] == [
        ("today", 0),
        ("yesterday", -400 * DAY),
    ]
    [[aged], _] = lobby.read("rating/match", matchId="today")["match"]["sides"]
    assert aged["figures"]["deviation"] == pytest.approx(
        (290.319**2 + 400 / 14 * (0.06 * 173.7178) ** 2) ** 0.5, abs=0.01
    )


def test_an_import_goes_before_live_matches_and_leaves_newer_names(lobby):
    lobby.play([{"player": "a", "name": "Now"}], "b", matchId="live")
    lobby.import_file([result([{"player": "a", "name": "Then"}], "b", playedAt=0, playlist="ignored")])
    assert lobby.history("a")[0].items() >= {"matchId": "live", "before": pytest.approx(1662.3109)}.items()
    assert lobby.board()[0]["name"] == "Now"


def test_a_dry_run_reports_and_writes_nothing(lobby):
    lobby.import_file([YESTERDAY])
    before = ledger_rows()
    report = lobby.import_file([YESTERDAY, TODAY, TODAY], "--dry-run")
    assert report == "Would import 1 match among 2 players. Already there: 2 matches.\n"
    assert ledger_rows() == before


def test_a_byte_order_mark_crlf_and_blank_lines(lobby):
    assert "2 matches" in lobby.import_file(f"\ufeff\r\n{json.dumps(TODAY)}\r\n\r\n  {json.dumps(YESTERDAY)}")


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ('{"sides": ', "Line 2: This is not valid JSON"),
        ("[1]", "Line 2: JSON Lines has one whole object on each line"),
        ('{"a":' * 20_000, "Line 2: The JSON is nested too deeply"),
        ("{" + " " * 300_000, "Line 2: It is over the limit of 256 KiB"),
        (result("a", "b"), "Line 2: playedAt is required"),
        (result("a", "b", playedAt=time.time() + 7200), "Line 2: playedAt is in the future"),
        (result("a", "b", playedAt=1.7e12), "not milliseconds"),
        (result("a", "a", playedAt=0), "Line 2: sides[1][0].player is listed twice"),
        (result("a", "b", "c", playedAt=0), "Line 2: sides must be two"),
        (result("a", "b", matchId="today", playedAt=0), "Line 2: The match id today stands earlier in the file"),
        (result("b", "a", matchId="live", playedAt=0), "Line 2: The playlist has a different result"),
        (
            result("a", "b", playedAt=0, corrections=[{"kind": "void", "at": 1.7e12}]),
            "corrections[0].at is in the future",
        ),
        ({"kind": "merge", "from": "a", "into": "b", "at": 0}, "played in the same match: ranked/live"),
        ({"kind": "bonus"}, "Line 2: kind must be one of"),
        ({"kind": "rules", "version": 1, "since": 0, "settings": {}}, "must come before all others"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_one_bad_line_stops_everything(new_lobby, line, error):
    lobby = new_lobby(model="elo_performance")
    lobby.play("a", "b", matchId="live")
    lobby.command("verify")
    before = ledger_rows()
    with pytest.raises(CommandError) as failure:
        lobby.import_file(f"{json.dumps(TODAY)}\n{line if isinstance(line, str) else json.dumps(line)}\n")
    assert error in str(failure.value)
    assert ledger_rows() == before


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


def test_an_export_is_complete(eventful, lobby):
    exported = eventful.command("export_matches")
    assert "gone" not in exported
    assert "1 adjustment, 1 season close, 1 merge, 2 rule versions" in lobby.import_file(exported)
    everybody = "a b old new cheat gone"
    assert lobby.ratings(everybody) == eventful.ratings(everybody)
    assert lobby.board(season=1) == eventful.board(season=1)
    copied, original = (each.read("rating/match", matchId="two")["match"] for each in (lobby, eventful))
    # The file's versions are numbered on from the one that the empty playlist had.
    assert copied == original | {"rulesVersion": 3}
    assert lobby.play("x", "y")["changes"]["x"] == 20
    assert lobby.differences() == []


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


def test_a_comment_above_json_is_not_taken_for_the_title_of_a_spreadsheet(lobby):
    with pytest.raises(CommandError, match="Line 1: JSON Lines has one whole object on each line"):
        lobby.import_file(f"// exported today\n{json.dumps(TODAY)}")

"""What an import does, whatever the file's format."""

import pytest

from tests.support.clock import DAY
from tests.support.histories import TODAY, YESTERDAY
from tests.support.lobby import ledger_rows, result


@pytest.fixture
def out_of_order(lobby):
    lobby.import_file([TODAY])
    lobby.import_file([YESTERDAY], "--add")


@pytest.fixture
def imported_after_live_play(lobby):
    lobby.play([{"player": "a", "name": "Now"}], "b", matchId="live")
    lobby.import_file([result([{"player": "a", "name": "Then"}], "b", playedAt=0, playlist="ignored")])


def test_matches_take_their_place_by_time_of_play(lobby, new_lobby, out_of_order):
    in_order = new_lobby()
    in_order.import_file([YESTERDAY, TODAY])
    assert lobby.ratings("a b") == in_order.ratings("a b")
    assert [(entry["matchId"], entry["at"]) for entry in lobby.history("a")] == [
        ("today", 0),
        ("yesterday", -400 * DAY),
    ]


def test_ratings_age_between_imported_matches(lobby, out_of_order):
    [[aged], _] = lobby.read("rating/match", matchId="today")["match"]["sides"]
    assert aged["figures"]["deviation"] == pytest.approx(
        (290.319**2 + 400 / 14 * (0.06 * 173.7178) ** 2) ** 0.5, abs=0.01
    )


def test_an_import_goes_before_live_matches(lobby, imported_after_live_play):
    assert lobby.history("a")[0].items() >= {"matchId": "live", "before": pytest.approx(1662.3109)}.items()


def test_an_import_leaves_newer_names(lobby, imported_after_live_play):
    assert lobby.board()[0]["name"] == "Now"


def test_a_dry_run_reports_and_writes_nothing(lobby):
    lobby.import_file([YESTERDAY])
    before = ledger_rows()
    report = lobby.import_file([YESTERDAY, TODAY, TODAY], "--dry-run")
    assert report.startswith("Would import 1 match among 2 players. Already there: 2 matches.\n")
    assert ledger_rows() == before

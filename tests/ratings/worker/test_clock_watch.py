"""A server ran for a moment with its clock years ahead."""

import time
from contextlib import suppress
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from integrations import database
from ratings.jobs.queue import claim
from ratings.worker import clock_watch
from ratings.worker.running import run
from tests.support.api import spans
from tests.support.jobs import tick
from tests.support.lobby import result


@pytest.fixture
def ran_ahead(new_lobby, travel, monkeypatch):
    """The clock is right again. It left a closed season and a match in the future."""
    lobby, right_clock = new_lobby(seasonLength="quarterly"), database.clock
    lobby.play("a", "b")
    travel(2040, 1, 9)
    tick()
    lobby.play("b", "a")
    assert len(spans(lobby)) > 1
    monkeypatch.setattr(database, "clock", right_clock)
    return lobby


def watch_for(seconds, monkeypatch):
    watch = clock_watch.ClockWatch()
    watch.look()
    then = time.monotonic() + seconds
    with monkeypatch.context() as later:
        later.setattr(time, "monotonic", lambda: then)
        watch.look()
    # One job only, so that what follows comes ahead of the sweep.
    if lease := claim():
        run(lease)


def verified():
    output = StringIO()
    with suppress(CommandError):
        call_command("verify", stdout=output)
    return output.getvalue()


def test_verify_lists_what_is_dated_in_the_future(ran_ahead):
    assert "closed in the future" in verified()
    assert "dated in the future, at 2040-01-09" in verified()


def test_it_heals_by_itself(ran_ahead, monkeypatch):
    watch_for(3600, monkeypatch)
    ran_ahead.play("a", "b")
    assert [(end, matches) for _, end, matches in spans(ran_ahead)] == [(None, 3)]
    assert ran_ahead.ratings("a")["a"]["last_played"] == pytest.approx(time.time(), abs=60)
    assert "clean" in verified()


def test_a_reader_of_the_feed_keeps_their_place(ran_ahead, monkeypatch):
    cursor = ran_ahead.read("events")["next"]
    watch_for(3600, monkeypatch)
    ran_ahead.play("a", "b", matchId="after")
    assert ran_ahead.read("events", after=cursor)["events"][-1]["data"]["matchId"] == "after"


def test_a_clock_that_is_behind_for_a_moment_redates_nothing(ran_ahead, monkeypatch):
    before = spans(ran_ahead)
    watch_for(5, monkeypatch)
    assert spans(ran_ahead) == before


def test_a_history_that_was_corrected_in_the_future_can_be_imported_after_it_heals(new_lobby, travel, monkeypatch):
    lobby, right_clock = new_lobby(), database.clock
    travel(2040, 1, 9)
    lobby.play("old", "b", matchId="moved")
    lobby.correct("rating/amend", matchId="moved", playedAt=1_600_000_000, **result("b", "old"))
    lobby.correct("player/merge", **{"from": "old", "into": "a"})
    monkeypatch.setattr(database, "clock", right_clock)
    watch_for(3600, monkeypatch)
    copy = new_lobby()
    copy.import_file(lobby.command("export_matches"))
    assert copy.ratings("a b") == lobby.ratings("a b")

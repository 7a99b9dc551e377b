"""The work of a correction follows what comes after it."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from ratings.models import Job
from tests.support.histories import simulated
from tests.support.jobs import run_waiting_jobs, tick
from tests.support.lobby import result
from tests.support.storage import unseen_rows, written_by_last_rebuild


@pytest.fixture
def long(lobby):
    """300 duels, with ids from 0."""
    lobby.import_file(simulated(300, spread=1))
    return lobby


@pytest.mark.parametrize(
    ("route", "body", "changes"),
    [
        ("rating/void", {"matchId": "299"}, 0),
        ("rating/void", {"matchId": "297"}, 4),
        ("rating/amend", {"matchId": "298", **result("x", "y")}, 4),
        ("rating/adjust", {"player": "p1", "delta": 5}, 1),
        ("rating/season/close", {"season": 1}, 0),
    ],
)
def test_only_what_follows_is_written(long, route, body, changes):
    long.correct(route, **body)
    written = written_by_last_rebuild(long)
    assert (written["Change"], written["Rating"] <= 6) == (changes, True)
    assert (long.differences(), unseen_rows()) == ([], {})


def test_a_merge_replays_from_the_old_keys_first_match(long):
    long.play("old", "p1")
    long.correct("player/merge", **{"from": "old", "into": "p2"})
    assert written_by_last_rebuild(long) == {"Change": 2, "Rating": 2, "ArchivedRating": 0}
    assert long.differences() == []


def test_an_import_replays_from_its_first_match(long):
    long.import_file([result("p1", "p2", playedAt=simulated(300, spread=1)[-1]["playedAt"] - 1)], "--add")
    assert written_by_last_rebuild(long)["Change"] == 4
    assert long.differences() == []


def test_a_close_writes_rows_for_that_seasons_players_alone(long):
    long.close_season()
    long.define(seasonReset="squish", regularGames=1)
    long.play("p1", "p2", "p3")
    long.close_season()
    assert written_by_last_rebuild(long) == {"Change": 3, "Rating": 3, "ArchivedRating": 3}
    assert long.differences() == []


def test_voids_that_wait_together_take_no_more_statements_than_a_few(long):
    def statements(match_ids):
        for match_id in match_ids:
            long.ask("rating/void", matchId=str(match_id))
        with CaptureQueriesContext(connection) as queries:
            run_waiting_jobs()
        return len(queries)

    assert statements(range(100, 103)) >= statements(range(103, 190)) - 2
    assert long.differences() == []


def test_a_small_correction_brings_no_refit_and_many_do(long, travel, monkeypatch):
    def refits_after(match_ids, minute):
        for match_id in match_ids:
            long.ask("rating/void", matchId=str(match_id))
        run_waiting_jobs()
        travel(2040, 1, 1, 0, minute)
        tick()
        return Job.objects.filter(kind="calibrate").count()

    monkeypatch.setattr("ratings.analysis.forecasts.refitting.REST_PER_MATCH", timedelta(0))
    assert [refits_after([], 0), refits_after([5], 1), refits_after(range(10, 30), 2)] == [1, 1, 2]

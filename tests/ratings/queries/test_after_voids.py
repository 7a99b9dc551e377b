"""Voided matches cost a reader next to nothing, even where the database has no statistics."""

import tracemalloc

import pytest
from django.db import connection

from playlists.models import Playlist
from ratings.corrections.requesting import request_correction
from ratings.jobs.queue import claim
from ratings.models import Entry
from ratings.transfer.imports.history import imports_in_effect
from ratings.transfer.imports.kinds import UndoImport
from ratings.worker.running import run
from tests.support.jobs import run_waiting_jobs
from tests.support.lobby import result, succeeded
from tests.support.marks import needs_postgresql
from tests.support.work import database_work

START = 1_600_000_000


def duels(count, first=0):
    return [result("x", "y", matchId=f"duel-{n}", playedAt=START + n) for n in range(first, first + count)]


def request_undo(lobby):
    request_correction(
        UndoImport(imports_in_effect(lobby.playlist().pk)[-1].pk).draft(lobby.playlist()), actor="a test"
    )


def read_what_lists_no_voided_match(lobby):
    for route in ("rating/leaderboard", "rating/seasons", "rating/matches"):
        lobby.read(route)
    for page in ("", "wall/", "seasons/"):
        assert lobby.client.get(f"/ladders/{lobby.playlist().pk}/{page}").status_code == 200


@pytest.fixture
def ladder(lobby, monkeypatch):
    monkeypatch.setattr("integrations.database.gather_statistics", lambda: None)
    Playlist.objects.update(published=True)
    lobby.import_file([result("a", "b", matchId=f"old-{n}", playedAt=START - 100 + n) for n in range(60)])
    return lobby


@pytest.mark.usefixtures("new_tables")
@pytest.mark.parametrize("has_old_statistics", [False, pytest.param(True, marks=needs_postgresql)])
def test_reads_do_not_step_over_an_undone_import(ladder, has_old_statistics):
    def work_after_undoing(matches):
        ladder.import_file(matches)
        request_undo(ladder)
        run_waiting_jobs()
        return database_work(lambda: read_what_lists_no_voided_match(ladder))

    after_a_small_one = work_after_undoing(duels(10))
    if has_old_statistics:
        connection.cursor().execute("ANALYZE ratings_revision, ratings_correction")
    assert after_a_small_one * 3 > work_after_undoing(duels(1000, first=10))


def test_reads_are_right_before_the_sweep_has_settled_the_entries(ladder):
    def matches_counted():
        return ladder.read("rating/seasons")["seasons"][0]["matches"]

    for route, expected in (("rating/void", 59), ("rating/restore", 60)):
        before = matches_counted()
        succeeded(ladder.ask(route, matchId="old-7"), 202)
        assert matches_counted() == before
        run(claim())
        assert Entry.objects.get(match_id="old-7").state == Entry.State.UNSETTLED
        assert matches_counted() == expected
        run_waiting_jobs()
        assert not Entry.objects.filter(state=Entry.State.UNSETTLED).exists()
        assert matches_counted() == expected


def test_a_restore_shows_only_once_it_is_published(ladder, midway):
    ladder.correct("rating/void", matchId="old-7")
    seen = []
    midway(lambda: seen.append(ladder.read("rating/seasons")["seasons"][0]["matches"]))
    ladder.correct("rating/restore", matchId="old-7")
    assert seen == [59]


@pytest.mark.slow
def test_undoing_an_import_takes_memory_by_the_batch(ladder):
    def peak_while_undoing(matches):
        ladder.import_file(matches)
        request_undo(ladder)
        tracemalloc.start()
        try:
            run_waiting_jobs()
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak_while_undoing(duels(2000)) * 2 > peak_while_undoing(duels(8000, first=2000))

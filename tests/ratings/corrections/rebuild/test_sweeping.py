import pytest
from django.db import connection

from playlists.models import Generation
from ratings.jobs.queue import claim
from ratings.models import ArchivedRating, Change, Job, Rating, Season
from ratings.worker.running import run
from tests.support.histories import simulated
from tests.support.jobs import tick
from tests.support.storage import unseen_rows


def test_old_generations_are_swept(lobby):
    lobby.play("a", "b")
    lobby.close_season()
    lobby.command("recompute")
    current = lobby.playlist().generation_id
    assert Generation.objects.get().pk == current
    for model in (Rating, Change, ArchivedRating, Season):
        assert set(model.objects.values_list("added", flat=True)) == {current}


def test_a_rebuild_that_comes_before_the_sweep_brings_no_replaced_row_back(lobby):
    lobby.play("a", "b", matchId="one")
    lobby.play("c", "d", matchId="two")
    for match_id in ("one", "two"):
        lobby.ask("rating/void", matchId=match_id)
        run(claim(Job.objects.filter(kind="rebuild")))
        assert unseen_rows()
    assert lobby.history("a") == lobby.board() == lobby.differences() == []


def test_a_recompute_removes_the_rows_of_a_player_whom_the_ledger_does_not_list(lobby):
    lobby.play("a", "b")
    lobby.playlist().entries.all().delete()
    lobby.command("recompute")
    assert (lobby.board(), unseen_rows()) == ([], {})


@pytest.mark.django_db(transaction=True)
def test_statistics_are_gathered_for_the_tables_that_an_import_made_large(lobby):
    lobby.import_file(simulated(1200, spread=1))
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            # Its counts of changed rows are reported up to a second late, so there the regular upkeep may do it.
            cursor.execute("SELECT pg_stat_force_next_flush()")
            tick()
            cursor.execute("SELECT relname FROM pg_stat_user_tables WHERE last_analyze IS NOT NULL")
        else:
            cursor.execute("SELECT tbl FROM sqlite_stat1")
        analyzed = {table for (table,) in cursor.fetchall()}
        cursor.execute("DROP TABLE IF EXISTS sqlite_stat1")
    assert {"ratings_entry", "ratings_change"} <= analyzed
    assert "ratings_webhook" not in analyzed

import asyncio
from contextlib import closing

import pytest
from django.db import OperationalError, connection, transaction

from config.serving.admission import Admission, QueuedRequest
from integrations import database
from ratings.ledger import sql
from tests.support.marks import needs_postgresql


def show(setting):
    with connection.cursor() as cursor:
        return cursor.execute(f"SHOW {setting}").fetchone()[0]


@needs_postgresql
@pytest.mark.django_db(transaction=True)
def test_filing_and_reading_leave_the_planner_as_it_was(lobby):
    lobby.play("a", "b")
    lobby.ratings("a b")
    assert {show(f"enable_{method}") for method in ("seqscan", "hashjoin", "mergejoin", "memoize")} == {"on"}


@needs_postgresql
@pytest.mark.django_db(transaction=True)
def test_a_hot_statement_runs_without_sequential_scans_in_any_context():
    setting = database.Statement("SELECT current_setting('enable_seqscan')", by_index=True)
    seen = setting()
    for context in (
        database.snapshot(),
        *(database.owner_transaction(1, exclusive=each) for each in (False, True)),
    ):
        with context:
            seen += setting()
    assert seen == [("off",)] * 4


@needs_postgresql
@pytest.mark.django_db(transaction=True)
def test_an_owners_lock_is_waited_for_within_the_limit_and_held_to_the_end_of_its_transaction():
    with closing(connection.copy()) as other, other.cursor() as cursor:

        def is_free():
            return cursor.execute("SELECT pg_try_advisory_xact_lock(1, 7)").fetchone()[0]

        with database.owner_transaction(7, exclusive=False):
            assert not is_free()
        assert is_free()

        cursor.execute("SELECT pg_advisory_lock(1, 7)")
        with transaction.atomic():
            connection.cursor().execute("SET LOCAL lock_timeout = 10")
            with pytest.raises(OperationalError, match="lock timeout"), database.owner_transaction(7, exclusive=False):
                pass


@needs_postgresql
def test_a_chunk_of_a_long_ledger_is_read_without_sorting_the_rest(lobby):
    lobby.play("a", "b")
    with connection.cursor() as cursor:
        cursor.execute("""
            INSERT INTO ratings_entry (playlist_id, match_id, kind, body, rule_set_id, added, at)
            SELECT playlist_id, md5(n::text), kind, repeat(body, 5), rule_set_id, added, at + n
            FROM ratings_entry, generate_series(1, 30000) n
        """)
        cursor.execute("ANALYZE ratings_entry")
        cursor.execute("SET LOCAL enable_seqscan = off")
        cursor.execute(f"PREPARE next_entries AS {sql.NEXT_ENTRIES.sql}")
        plan = str(cursor.execute("EXPLAIN EXECUTE next_entries(1, 0, 0, 0, 1)").fetchall())
        cursor.execute("DEALLOCATE next_entries")
    assert "Index Scan using ledger_order" in plan
    assert "Sort" not in plan


COUNT_TO = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {}) SELECT count(*) FROM n"


def on_a_request_thread(settings, work):
    def work_and_close():
        try:
            return work()
        finally:
            connection.close()

    async def serve():
        pages = Admission().pages
        return await pages.run(QueuedRequest(pages, "an address", "", {}, is_anonymous=True), work_and_close)

    settings.QUERY_TIMEOUT_SECONDS = 0.05
    return asyncio.run(serve())


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("run", [lambda sql: connection.cursor().execute(sql), lambda sql: database.Statement(sql)()])
def test_a_requests_query_is_stopped_at_the_time_limit(settings, run):
    with pytest.raises(OperationalError, match=r"interrupted|statement timeout"):
        on_a_request_thread(settings, lambda: run(COUNT_TO.format(10**9)))


@pytest.mark.django_db(transaction=True)
def test_the_time_limit_can_be_lifted_for_a_long_read(settings):
    def long_read():
        with database.snapshot(), database.no_query_time_limit():
            return database.Statement(COUNT_TO.format(10**6))()

    assert on_a_request_thread(settings, long_read) == [(10**6,)]

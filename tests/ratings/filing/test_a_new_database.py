import pytest
from django.db import connection, transaction

from integrations import database
from tests.support.lobby import match
from tests.support.marks import needs_postgresql

READ_SO_FAR = database.Statement(
    "SELECT sum(pg_stat_get_xact_tuples_returned(indexrelid))::int FROM pg_index"
    " WHERE indrelid = 'ratings_entry'::regclass"
)

pytestmark = [needs_postgresql, pytest.mark.usefixtures("new_tables")]


def file_hundreds(lobby, hundreds):
    for _ in range(hundreds):
        lobby.post("rating/submit-many", {"matches": [match("a", "b") for _ in range(100)]})


def entries_read_by_a_later_filing(lobby):
    lobby.play("a", "b")
    file_hundreds(lobby, 3)
    [(before,)] = READ_SO_FAR()
    lobby.play("a", "b")
    [(after,)] = READ_SO_FAR()
    return after - before


def test_the_check_for_a_duplicate_reads_few_entries_before_there_are_statistics(lobby):
    assert entries_read_by_a_later_filing(lobby) < 5


def test_it_reads_few_when_the_statistics_are_of_a_table_that_was_nearly_emptied(lobby):
    with transaction.atomic():
        file_hundreds(lobby, 5)
        transaction.set_rollback(True)
    for _ in range(3):
        lobby.play("a", "b")
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE ratings_entry; RESET enable_bitmapscan")
    assert entries_read_by_a_later_filing(lobby) < 5

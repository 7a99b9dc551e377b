from django.db import connection

from integrations import database
from tests.support.lobby import match
from tests.support.marks import needs_postgresql

READ_SO_FAR = database.Statement(
    "SELECT sum(pg_stat_get_xact_tuples_returned(indexrelid))::int FROM pg_index"
    " WHERE indrelid = 'ratings_entry'::regclass"
)


@needs_postgresql
def test_the_check_for_a_duplicate_reads_few_entries_before_there_are_statistics(lobby):
    # Earlier tests and autovacuum leave sizes and statistics behind, which a new database does not have.
    with connection.cursor() as cursor:
        cursor.execute("TRUNCATE ratings_entry CASCADE")
        cursor.execute("DELETE FROM pg_statistic WHERE starelid = 'ratings_entry'::regclass")
    lobby.play("a", "b")
    for _ in range(3):
        lobby.post("rating/submit-many", {"matches": [match("a", "b") for _ in range(100)]})
    [(before,)] = READ_SO_FAR()
    lobby.play("a", "b")
    [(after,)] = READ_SO_FAR()
    assert after - before < 5

import pytest
from django.db import connection

from integrations import database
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
    for transaction in (
        database.snapshot(),
        *(database.owner_transaction(1, exclusive=each) for each in (False, True)),
    ):
        with transaction:
            seen += setting()
    assert seen == [("off",)] * 4

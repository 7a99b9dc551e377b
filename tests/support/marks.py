"""Marks that choose a test's database, and the rules for tests that have no such mark."""

import pytest

from tests.settings import POSTGRESQL_URL

only_once = pytest.mark.skipif(bool(POSTGRESQL_URL), reason="does not depend on the database, and ran on SQLite")
needs_postgresql = pytest.mark.skipif(not POSTGRESQL_URL, reason="runs on PostgreSQL")
needs_sqlite = pytest.mark.skipif(bool(POSTGRESQL_URL), reason="runs on SQLite")

# Every other fixture that gives a test a database is built on one of these.
DATABASE_FIXTURES = {"db", "transactional_db", "django_db_setup", "new_empty_instance"}


def uses_database(test):
    if test.get_closest_marker("django_db") or needs_postgresql.mark in test.iter_markers():
        return True
    return not DATABASE_FIXTURES.isdisjoint(test.fixturenames)


def has_other_databases_seed(test):
    """Tell whether the test has a `seed` parameter that is left to the other database. SQLite takes the even ones."""
    if not hasattr(test, "callspec") or "seed" not in test.callspec.params:
        return False
    if any(mark in (only_once.mark, needs_sqlite.mark, needs_postgresql.mark) for mark in test.iter_markers()):
        return False
    is_odd = test.callspec.params["seed"] % 2 == 1
    return is_odd != bool(POSTGRESQL_URL)

"""Marks that choose a test's database, and the rules for tests that have no such mark."""

from zlib import crc32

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


def runs_on_either_database(test):
    return not any(mark in (only_once.mark, needs_sqlite.mark, needs_postgresql.mark) for mark in test.iter_markers())


def half_of(test):
    """Return the half of the suite that runs a test on this database, or None if it is left to the other database.

    The first half runs every test once. The databases share the seeds of a property test, and the other tests by file.
    The second half runs each of those files on the other database.
    """
    if not runs_on_either_database(test):
        return "first"
    seed = test.callspec.params.get("seed") if hasattr(test, "callspec") else None
    number = crc32(test.nodeid.partition("::")[0].encode()) if seed is None else seed
    if number % 2 != bool(POSTGRESQL_URL):
        return "first"
    return "second" if seed is None else None

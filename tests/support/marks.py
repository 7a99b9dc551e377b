import pytest

from tests.settings import POSTGRESQL_URL

only_once = pytest.mark.skipif(bool(POSTGRESQL_URL), reason="does not depend on the database, and ran on SQLite")
needs_postgresql = pytest.mark.skipif(not POSTGRESQL_URL, reason="runs on PostgreSQL")
needs_sqlite = pytest.mark.skipif(bool(POSTGRESQL_URL), reason="runs on SQLite")

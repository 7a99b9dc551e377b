import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, connections

from integrations import database
from integrations.database import locks
from integrations.installation.preparing import prepare_database
from integrations.player_keys import check_secret
from integrations.refusal import UserError
from ratings.models import Entry
from tests.support.lobby import match, refused
from tests.support.marks import needs_postgresql, needs_sqlite


def test_another_secret_than_the_databases_is_refused(db, settings):
    prepare_database()
    settings.PLAYER_KEY_SECRET = "another"
    with pytest.raises(UserError, match="would rename every player"):
        check_secret()


@pytest.mark.parametrize("secret", ["another", ""])
def test_no_key_is_minted_with_a_wrong_secret_and_filing_goes_on(lobby, settings, secret):
    prepare_database()
    settings.PLAYER_KEY_SECRET = secret
    assert "recover_secret" in refused(lobby.post("player/keys", {"accounts": ["1"]}), 503)
    assert lobby.play("a", "b")["ratings"].keys() == {"a", "b"}


@needs_sqlite
def test_an_sqlite_that_is_too_old_is_refused(db, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(UserError, match=r"needs SQLite 3\.35"):
        prepare_database()


@needs_postgresql
def test_a_connection_has_the_settings_that_we_rely_on(db):
    """`make test` starts the server with other defaults for these."""
    wanted = {"default_transaction_isolation": "read committed", "extra_float_digits": "3", "synchronous_commit": "on"}
    with connection.cursor() as cursor:
        assert {name: cursor.execute(f"SHOW {name}").fetchone()[0] for name in wanted} == wanted


@needs_postgresql
def test_nothing_is_filed_in_a_session_that_is_not_the_connections_own(lobby, monkeypatch):
    """That is what a pooler does if it is changed to transaction mode while the server runs."""
    monkeypatch.setattr(connections["default"], "backend_pid", 0)
    refused(lobby.post("rating/submit", match("a", "b")), 503)
    assert not Entry.objects.exists()


@needs_postgresql
@pytest.mark.django_db(transaction=True)
def test_a_write_states_its_isolation_level_itself():
    with connection.cursor() as cursor:
        cursor.execute("SET default_transaction_isolation = 'serializable'")
        with database.owner_transaction(1, exclusive=False):
            isolation = cursor.execute("SHOW transaction_isolation").fetchone()[0]
    connection.close()
    assert isolation == "read committed"


@pytest.mark.django_db(transaction=True)
def test_the_wait_for_anothers_migration_is_logged_and_ends(monkeypatch, caplog):
    def start():
        try:
            prepare_database()
        finally:
            connection.close()

    monkeypatch.setattr(locks, "MIGRATION_WAIT_SECONDS", 1.5)
    with database.migration_lock(), ThreadPoolExecutor(1) as other, pytest.raises(UserError, match="still holds"):
        other.submit(start).result()
    assert "which holds the migration lock" in caplog.text

import sqlite3

import pytest
from django.db import connection

from integrations.installation import prepare_database
from integrations.player_keys import check_secret
from integrations.refusal import UserError
from tests.support.lobby import refused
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

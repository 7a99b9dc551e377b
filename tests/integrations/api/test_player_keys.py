import base64
import hashlib
import hmac

import pytest

from integrations.installation import prepare_database
from integrations.refusal import UserError
from tests.support.factories import AppFactory, ServerFactory
from tests.support.lobby import Lobby, refused, stored_rows, succeeded


def by_the_contract(scope, account):
    digest = hmac.new(b"the tests' player key secret", f"{scope}\u001f{account}".encode(), hashlib.sha256).digest()
    return base64.urlsafe_b64encode(digest).decode()[:22]


def test_keys_are_derived_within_the_credentials_scope_and_accounts_are_not_kept(lobby, caplog):
    server = Lobby(ServerFactory(app=lobby.owner))
    for caller, scope in ((lobby, f"app:{lobby.owner.pk}"), (server, f"server:{server.owner.pk}")):
        answer = succeeded(caller.post("player/keys", {"accounts": ["backbone:zoë"], "nonce": "n"}))
        assert answer["keys"] == {"backbone:zoë": by_the_contract(scope, "backbone:zoë")}
    assert "backbone:" not in repr(stored_rows()) + caplog.text


def test_an_organization_names_one_of_its_own_scopes(lobby):
    organization = Lobby(None, organization=lobby.owner.organization)
    scope = lobby.owner.key_scope
    answer = succeeded(organization.post("player/keys", {"accounts": ["1"], "scope": scope}))
    assert answer["keys"] == {"1": by_the_contract(scope, "1")}
    assert refused(organization.post("player/keys", {"accounts": ["1"]}), 400).startswith("scope is required")
    for other in (AppFactory().key_scope, scope.replace("app", "server")):
        refused(organization.post("player/keys", {"accounts": ["1"], "scope": other}), 404)


def test_an_app_cannot_name_another_scope(lobby):
    refused(lobby.post("player/keys", {"accounts": ["1"], "scope": ServerFactory(app=lobby.owner).key_scope}), 403)


def test_at_most_100_accounts(lobby):
    assert "at most 100" in refused(lobby.post("player/keys", {"accounts": ["a"] * 101}), 400)


def test_another_secret_than_the_databases_is_refused(db, settings):
    prepare_database()
    settings.PLAYER_KEY_SECRET = "another"
    with pytest.raises(UserError, match="would rename every player"):
        prepare_database()

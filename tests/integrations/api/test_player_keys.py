import base64
import hashlib
import hmac

import pytest

from tests.support.factories import AppFactory, ServerFactory
from tests.support.lobby import Lobby, refused, stored_rows, succeeded


def by_the_contract(scope, account):
    digest = hmac.new(b"the tests' player key secret", f"{scope}\u001f{account}".encode(), hashlib.sha256).digest()
    return base64.urlsafe_b64encode(digest).decode()[:22]


@pytest.fixture
def callers(lobby):
    server = Lobby(ServerFactory(app=lobby.owner))
    return {f"app:{lobby.owner.pk}": lobby, f"server:{server.owner.pk}": server}


def test_keys_are_derived_within_the_credentials_scope(callers):
    for scope, caller in callers.items():
        answer = succeeded(caller.post("player/keys", {"accounts": ["backbone:zoë"], "nonce": "n"}))
        assert answer["keys"] == {"backbone:zoë": by_the_contract(scope, "backbone:zoë")}


def test_accounts_are_not_kept(callers, caplog, capfd):
    for caller in callers.values():
        succeeded(caller.post("player/keys", {"accounts": ["backbone:zoë"], "nonce": "n"}))
    assert "backbone:" not in repr(stored_rows()) + caplog.text + capfd.readouterr().err


def test_an_organization_gets_the_keys_of_the_scope_it_names(lobby, organization):
    scope = lobby.owner.key_scope
    answer = succeeded(organization.post("player/keys", {"accounts": ["1"], "scope": scope}))
    assert answer["keys"] == {"1": by_the_contract(scope, "1")}


def test_an_organization_must_name_a_scope(organization):
    assert refused(organization.post("player/keys", {"accounts": ["1"]}), 400).startswith("scope is required")


def test_an_organization_cannot_name_a_scope_that_is_not_its_own(lobby, organization):
    for other in (AppFactory().key_scope, lobby.owner.key_scope.replace("app", "server")):
        refused(organization.post("player/keys", {"accounts": ["1"], "scope": other}), 404)


def test_an_app_cannot_name_another_scope(lobby):
    refused(lobby.post("player/keys", {"accounts": ["1"], "scope": ServerFactory(app=lobby.owner).key_scope}), 403)


def test_at_most_100_accounts(lobby):
    assert "at most 100" in refused(lobby.post("player/keys", {"accounts": ["a"] * 101}), 400)

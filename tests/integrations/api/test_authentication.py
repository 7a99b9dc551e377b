import hashlib
import re
from datetime import timedelta
from ipaddress import ip_network

import pytest
from django.utils import timezone

from integrations.credentials import revoke_credential, rotate_credential
from integrations.models import Credential, Token
from tests.support.api import me
from tests.support.factories import ServerFactory
from tests.support.lobby import API, Lobby, stored_rows, succeeded


def change(lobby, **fields):
    Credential.objects.filter(pk=lobby.credential.pk).update(**fields)


@pytest.fixture
def shut_out(new_lobby):
    revoked, expired, barred = new_lobby(), new_lobby(), new_lobby()
    revoke_credential(revoked.credential)
    change(expired, expires_at=timezone.now() - timedelta(seconds=1))
    change(barred, allowed_addresses="192.0.2.0/24")
    return revoked, expired, barred


def test_me_describes_even_a_credential_with_no_scope(db):
    server = ServerFactory()
    lobby = Lobby(server, scopes=[], rate_limit=120)
    answer = succeeded(lobby.get("me"))
    assert abs(answer.pop("serverTime") - timezone.now().timestamp()) < 60
    assert answer == {
        "ok": True,
        "integrationId": lobby.credential.pk,
        "ownerId": server.organization_id,
        "scopes": [],
        "target": {"kind": "server", "id": server.pk},
        "rateLimit": 120,
    }


def test_the_token_may_come_in_the_addons_own_header(lobby, client):
    succeeded(client.get(API + "me", headers={"X-TMC-Integration": lobby.token}))


def test_only_the_tokens_hash_is_stored(lobby):
    assert re.fullmatch("tmci_[0-9a-f]{64}", lobby.token)
    assert Token.objects.get().digest == hashlib.sha256(lobby.token.encode()).hexdigest()
    assert lobby.token[5:25] not in repr(stored_rows())


def test_every_cause_of_a_401_gets_the_same_short_body(shut_out, client):
    answers = [client.get(API + "me"), me(client, "tmci_é"), *(each.get("me") for each in shut_out)]
    assert {answer.status_code for answer in answers} == {401}
    assert len({answer.content for answer in answers}) == 1
    assert len(answers[0].content) < 512


def test_every_cause_of_a_401_gets_its_own_line_in_the_log(shut_out):
    for each in shut_out:
        each.get("me")
    assert [each.credential.refusals.get().reason for each in shut_out] == [
        "The credential is revoked.",
        "The credential has expired.",
        "The address 127.0.0.1 is not on the allowlist.",
    ]


def test_a_credential_works_until_it_expires(lobby):
    change(lobby, expires_at=timezone.now() + timedelta(minutes=5))
    succeeded(lobby.get("me"))


def test_a_rotated_token_works_through_its_overlap(lobby, client):
    second = rotate_credential(lobby.credential, overlap=timedelta(hours=1))
    assert [me(client, token).status_code for token in (lobby.token, second)] == [200, 200]


def test_a_rotation_without_overlap_stops_every_earlier_token(lobby, client):
    second = rotate_credential(lobby.credential, overlap=timedelta(hours=1))
    third = rotate_credential(lobby.credential, overlap=timedelta(0))
    assert [me(client, token).status_code for token in (lobby.token, second, third)] == [401, 401, 200]


@pytest.mark.parametrize(
    ("peer", "forwarded", "status"),
    [
        ("192.0.2.7", "", 200),
        ("::ffff:192.0.2.7", "", 200),
        ("198.51.100.1", "192.0.2.7", 401),
        ("127.0.0.9", "192.0.2.7", 200),
        ("127.0.0.9", "192.0.2.7, 127.0.0.8", 200),
        ("127.0.0.9", "192.0.2.7, 198.51.100.1", 401),
        ("127.0.0.9", "192.0.2.7, nonsense", 401),
    ],
)
def test_a_forwarded_address_is_believed_only_from_our_proxy(lobby, client, settings, peer, forwarded, status):
    settings.TRUSTED_PROXIES = [ip_network("127.0.0.8/31")]
    change(lobby, allowed_addresses="192.0.2.0/24\n2001:db8::/32")
    assert me(client, lobby.token, REMOTE_ADDR=peer, HTTP_X_FORWARDED_FOR=forwarded).status_code == status

import hashlib
import re
from datetime import timedelta
from io import StringIO
from ipaddress import ip_network

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from integrations.credentials import revoke_credential, rotate_credential
from integrations.models import Credential, Owner, Token
from tests.support.api import me
from tests.support.factories import ServerFactory
from tests.support.lobby import API, Lobby, match, refused, stored_rows, succeeded


def change(lobby, **fields):
    Credential.objects.filter(pk=lobby.credential.pk).update(**fields)


def test_me_needs_no_scope_and_names_the_target(db):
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


def test_every_cause_of_a_401_gets_one_body_and_its_own_line_in_the_log(new_lobby, client):
    revoked, expired, barred = new_lobby(), new_lobby(), new_lobby()
    revoke_credential(revoked.credential)
    change(expired, expires_at=timezone.now() - timedelta(seconds=1))
    change(barred, allowed_addresses="192.0.2.0/24")
    answers = [client.get(API + "me"), me(client, "tmci_é"), *(each.get("me") for each in (revoked, expired, barred))]
    assert {answer.status_code for answer in answers} == {401}
    assert len({answer.content for answer in answers}) == 1
    assert len(answers[0].content) < 512
    assert [each.credential.refusals.get().reason for each in (revoked, expired, barred)] == [
        "The credential is revoked.",
        "The credential has expired.",
        "The address 127.0.0.1 is not on the allowlist.",
    ]


def test_a_credential_works_until_it_expires(lobby):
    change(lobby, expires_at=timezone.now() + timedelta(minutes=5))
    succeeded(lobby.get("me"))


def test_a_rotated_token_works_through_its_overlap_and_no_longer(lobby, client):
    second = rotate_credential(lobby.credential, overlap=timedelta(hours=1))
    assert [me(client, token).status_code for token in (lobby.token, second)] == [200, 200]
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


def test_scopes_do_not_imply_one_another(lobby):
    assert "RATING_READ" in refused(Lobby(lobby.owner, ["RATING_WRITE"]).get("rating/playlists"), 403, "missing_scope")
    moderator = Lobby(lobby.owner, ["RATING_MODERATE", "RATING_READ"])
    assert "RATING_WRITE" in refused(moderator.post("rating/submit", match("a", "b")), 403, "missing_scope")


def test_an_organizations_credential_cannot_rate(lobby):
    refused(Lobby(None, organization=lobby.owner.organization).get("rating/playlists"), 403, "wrong_credential")


def test_an_app_and_its_server_share_nothing(lobby):
    lobby.play("a", "b")
    server = Lobby(ServerFactory(app=lobby.owner))
    refused(server.get("rating/players", playlist="ranked", players="a"), 404, "no_playlist")
    server.define()
    assert server.ratings("a") == {}


def test_the_command_creates_what_is_missing_and_prints_only_the_token(db, client):
    arguments = ["--org=acme", "--app=arena", "--server=eu", "--scope=RATING_READ", "--rate-limit=7"]
    for _ in range(2):
        call_command("issue_credential", *arguments, stdout=(output := StringIO()))
        answer = succeeded(me(client, output.getvalue().removesuffix("\n")))
        assert (answer["target"]["kind"], answer["scopes"], answer["rateLimit"]) == ("server", ["RATING_READ"], 7)
    assert sorted(map(str, Owner.objects.all())) == ["acme / arena", "acme / arena / eu"]


def test_the_command_refuses_a_bad_slug_and_creates_nothing(db):
    with pytest.raises(CommandError, match="'my app' must be"):
        call_command("issue_credential", "--org=acme", "--app=my app", "--scope=RATING_READ")
    assert not stored_rows()["integrations.Organization"]

"""What a host can limit, and the limits on what members create."""

import time

import pytest

from integrations import limits
from integrations.models import Organization
from playlists.sharing import set_visibility
from tests.support.admin import match_url
from tests.support.lobby import Lobby, match, refused, succeeded
from tests.support.pages import home


@pytest.fixture
def clock(monkeypatch):
    now = [time.time() // 60 * 60 + 60]
    monkeypatch.setattr(time, "time", lambda: now[0])
    return now


def test_no_credential_can_exceed_its_organizations_limit(lobby, new_lobby, tenant, staff, clock):
    other, second = new_lobby(), Lobby(lobby.owner)
    Organization.objects.filter(pk=tenant.pk).update(rate_limit=5)
    staff.post(f"/admin/integrations/organization/{tenant.pk}/change/", {"name": "Ours", "rate_limit": 0})
    clock[0] += 60
    assert [each.get("me").status_code for each in (lobby, second) * 3] == [200] * 5 + [429]
    over = lobby.get("me")
    assert ("limits this organization to 5" in refused(over, 429), over["Retry-After"]) == (True, "60")
    succeeded(other.get("me"))
    clock[0] += 60
    succeeded(lobby.get("me"))


def test_a_suspended_organization_takes_nothing_and_loses_nothing(lobby, tenant, staff, client):
    set_visibility(lobby.playlist(), "unlisted")
    pages = [home(lobby), f"/record/{lobby.playlist().recording_links.create(name='Hall').secret}/"]
    body = match("a", "b")
    Organization.objects.update(suspended=True)
    refused(lobby.post("rating/submit", body), 503, "suspended")
    assert [client.get(page).status_code for page in pages] == [404, 503]
    assert ("The host has suspended" in staff.get("/admin/").text, staff.get(pages[0]).status_code) == (True, 200)
    Organization.objects.update(suspended=False)
    assert "duplicate" not in succeeded(lobby.post("rating/submit", body))
    assert [client.get(page).status_code for page in pages] == [200, 200]


def test_the_host_sees_what_each_organization_uses(new_lobby, admin_client, clock):
    _, busy = new_lobby(), new_lobby()
    for _ in range(3):
        busy.play("a", "b")
    clock[0] += 60
    busy.get("me")
    rows = admin_client.get("/admin/usage/").context["rows"]
    assert [(row.matches, row.players, row.lately) for row in rows] == [(3, 2, 5), (0, 0, 1)]


@pytest.mark.parametrize(
    ("limit", "page"),
    [
        ("MAX_APPS_AND_SERVERS", "integrations/app"),
        ("MAX_APPS_AND_SERVERS", "integrations/server"),
        ("MAX_CREDENTIALS", "integrations/credential"),
        ("MAX_INVITATIONS", "integrations/invitation"),
        ("MAX_RECORDING_LINKS", "ratings/recordinglink"),
    ],
)
def test_what_members_create_has_a_limit(lobby, staff, tenant, monkeypatch, limit, page):
    form = {
        "organization": tenant.pk,
        "app": lobby.owner.pk,
        "owner": lobby.owner.pk,
        "name": "New",
        "slug": "new",
    }
    form |= {"playlist": lobby.playlist().pk, "role": "viewer", "scopes": "RATING_READ", "rate_limit": 1}
    with monkeypatch.context() as patch:
        patch.setattr(limits, limit, 0)
        assert "at most 0" in staff.post(f"/admin/{page}/add/", form).text
    assert "errornote" not in staff.post(f"/admin/{page}/add/", form).text


def test_drafts_have_a_limit(lobby, staff, monkeypatch):
    lobby.play("a", "b", matchId="one")
    monkeypatch.setattr(limits, "MAX_DRAFTS", 1)
    assert [staff.post(match_url("one", "void"), {"reason": "A test."}).status_code for _ in range(2)] == [302, 200]

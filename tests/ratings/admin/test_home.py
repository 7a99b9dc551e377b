"""The admin's first page."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from integrations.models import Credential, RefusedRequest, Usage
from tests.support.lobby import Lobby, match


@pytest.fixture
def overview(lobby, staff):
    lobby.play("a", "b")
    lobby.post("rating/submit", match("a", [{"player": "b", "participation": 2}]))
    Credential.objects.update(expires_at=timezone.now() + timedelta(days=20))
    return staff.get("/admin/")


def test_it_says_why_a_lobby_is_failing(overview):
    assert "sides[1][0].participation must be at most 1." in overview.text


def test_it_counts_each_owners_traffic(overview):
    [row] = overview.context["owners"]
    assert (row["filed_lately"], row["owner"].refused) == (1, 1)


def test_it_shows_the_last_contact(overview):
    [row] = overview.context["owners"]
    assert timezone.now() - row["last_contact"] < timedelta(minutes=2)


def test_it_lists_credentials_that_expire_soon(overview, lobby):
    assert list(overview.context["expiring"]) == [lobby.credential]


def test_it_links_to_an_owners_refusals(overview, staff):
    link = re.search(r'href="([^"]*refusedrequest/\?[^"]*)', overview.text)[1]
    assert staff.get(link).context["cl"].result_count == 1


def test_a_lobby_that_is_always_refused_is_counted_in_full_and_has_been_in_touch(new_lobby, staff_of):
    owner = new_lobby().owner
    Usage.objects.all().delete()
    barred = Lobby(owner)
    Credential.objects.update(allowed_addresses="10.0.0.1")
    for _ in range(120):
        barred.get("me")
    [row] = staff_of(barred).get("/admin/").context["owners"]
    assert row["owner"].refused == 120
    assert timezone.now() - row["last_contact"] < timedelta(minutes=1)


def test_every_link_leads_somewhere(overview, staff):
    for link in set(re.findall(r'href="(/(?:admin|ladders)/[^"]*)', overview.text)):
        assert staff.get(link).status_code == 200, link


def test_it_lists_the_latest_refusal_of_each_kind_with_other_addons_calls_last(lobby, new_lobby, staff):
    lobby.get("rating/match", playlist="ranked", matchId="m")
    RefusedRequest.objects.update(at=timezone.now() - timedelta(hours=25))
    lobby.post("rating/submit", match("a", "a", matchId="first"))
    lobby.post("rating/submit", match("a", "a", matchId="second"))
    lobby.get("rating/seasons", playlist="missing")
    lobby.post("stats/submit", {})
    new_lobby().get("rating/seasons", playlist="of-another-tenant")
    [row] = staff.get("/admin/").context["owners"]
    assert [refusal.code for refusal in row["refusals"]] == ["no_playlist", "invalid_field", "no_route"]
    assert "missing" in row["refusals"][0].reason
    assert "matchId second" in row["refusals"][1].reason

"""Walks every admin address and action as each role, as another organization's owner, and as a removed member."""

import json
import re

import pytest
from django.contrib import admin
from django.test import Client
from django.urls import URLPattern, reverse

from integrations.admin.base import TenantAdmin
from integrations.admin.tools import Tool
from integrations.models import Membership, Organization, Role
from integrations.tenancy import has_role, visible_to
from ratings.corrections import kinds
from ratings.corrections.requesting import request_preview
from ratings.models import Correction
from tests.support.admin import crawl_admin, playlist_url, previewed, upload
from tests.support.factories import StaffFactory
from tests.support.fair_play import add_flag, line
from tests.support.jobs import run_waiting_jobs
from tests.support.lobby import ledger_rows
from tests.support.marks import only_once
from tests.support.pages import text_of
from tests.test_tenancy import ADMINS, populate

pytestmark = only_once

SEEN_BY_VIEWERS = {"organization", "app", "server", "playlist", "match", "player", "rating", "correction", "job"}
SEEN_BY_VIEWERS |= {"finalseason", "gamemap"}
SEEN_BY_OWNERS_ONLY = {
    "credential",
    "refusedrequest",
    "webhook",
    "recordinglink",
    "membership",
    "invitation",
    "auditentry",
}
USED_BY_MODERATORS = {
    "playlist": {"record", "adjust", "health"},
    "match": {"void", "restore", "amend"},
    "player": {"change", "void", "restore", "ban", "lift-ban", "merge"},
    "flag": {"void", "ban", "merge", "seed", "dismiss", "confirm"},
    "correction": {"void", "restore", "restore-matches", "undo-seeding", "restore-seeding"},
}
PAGES = {"overview", "seasons", "health", "data"}
DRAFT_TOOLS = {"apply", "preview-again", "discard"}
PEOPLE = ["owner", "moderator", "viewer", "suspended", "outsider", "removed"]


@pytest.fixture(scope="module")
def tenants(shared_rows):
    def build():
        lobby = populate("hush")
        playlist = lobby.playlist("hush-list")
        request_preview(kinds.Rerate(playlist.rules).draft(playlist), actor="a test", reason="")
        request_preview(
            kinds.Void(kinds.OneMatch()).draft(playlist, entry=playlist.entries.first()), actor="a test", reason=""
        )
        run_waiting_jobs()
        return lobby, populate("other")

    with shared_rows(build) as lobbies:
        yield lobbies


def signed_in_as(who, tenants):
    lobby, other = tenants
    user, browser = StaffFactory(), Client()
    organization = (other if who == "outsider" else lobby).owner.organization
    member = Membership.objects.create(organization=organization, user=user, role=who if who in Role else Role.OWNER)
    browser.force_login(user)
    assert browser.get("/admin/").status_code == 200
    if who == "removed":
        member.delete()
    Organization.objects.filter(pk=organization.pk).update(suspended=who == "suspended")
    return browser


def rows_of(model, lobby):
    if model._meta.model_name == "user":
        return list(lobby.owner.organization.staff.all()[:1])
    owner = lobby.owner.organization.staff.order_by("id").first()
    rows = visible_to(owner, model._default_manager.all())
    return list(rows if model is Correction else rows[:1])


def may_see(who, name):
    seen = {"viewer": SEEN_BY_VIEWERS, "moderator": SEEN_BY_VIEWERS | {"flag"}}
    seen["owner"] = seen["suspended"] = seen["moderator"] | SEEN_BY_OWNERS_ONLY
    return name in seen.get(who, ())


def may_send(who, row, view):
    name = row._meta.model_name
    if who == "owner":
        return name != "user" and (name, view) != ("organization", "delete")
    if who == "moderator" and name == "correction" and view in DRAFT_TOOLS:
        return row.kind == "void"
    return who == "moderator" and view in USED_BY_MODERATORS.get(name, ())


def is_refused(response):
    # Django answers for an object that it cannot find by going to the home page.
    return response.status_code in (403, 404) or (response.status_code, response.get("Location")) == (302, "/admin/")


@pytest.mark.parametrize("who", PEOPLE)
def test_every_page_and_action_goes_by_the_role(db, tenants, who):
    browser = signed_in_as(who, tenants)
    for model, model_admin in ADMINS:
        name, base = (
            model._meta.model_name,
            reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist"),
        )
        assert (browser.get(base).status_code == 200) == may_see("owner" if who == "outsider" else who, name), base
        if who not in ("owner", "outsider"):
            assert is_refused(browser.post(f"{base}add/")), base
        tools = [tool.slug for tool in model_admin.tools]
        for row in rows_of(model, tenants[0]):
            for view in ("change", "history"):
                assert is_refused(browser.get(f"{base}{row.pk}/{view}/")) != may_see(who, name), (base, view)
            for view in tools:
                may_look = may_send(who, row, view) or (view in PAGES and may_see(who, name))
                assert is_refused(browser.get(f"{base}{row.pk}/{view}/")) != may_look, (base, view)
            before = ledger_rows()
            for view in {"change", "delete", *tools}:
                if not may_send(who, row, view):
                    sent = {"name": "hush ladder", "reason": "Because.", "post": "yes"}
                    assert is_refused(browser.post(f"{base}{row.pk}/{view}/", sent)), (base, view)
            assert ledger_rows() == before


@pytest.mark.parametrize("who", PEOPLE)
def test_every_other_address_goes_by_the_role(db, tenants, who):
    browser = signed_in_as(who, tenants)
    open_to = {
        "connect": ("owner", "outsider"),
        "start-club": ("owner", "outsider"),
        "player-suggestions": ("owner", "moderator", "suspended"),
        "start-community": (),
        "usage": (),
        "godot-addon": ("owner", "moderator", "viewer", "suspended", "outsider"),
        "two-factor": PEOPLE,
    }
    djangos_own = {"index", "login", "logout", "password_change", "password_change_done", "autocomplete", "jsi18n"}
    djangos_own |= {"view_on_site", "app_list", "auth_user_password_change", "two-factor-code", None}
    patterns = [each for each in admin.site.get_urls() if isinstance(each, URLPattern)]
    for model, model_admin in ADMINS:
        prefix = f"{model._meta.app_label}_{model._meta.model_name}_"
        patterns += [each for each in model_admin.get_urls() if not (each.name or prefix).startswith(prefix)]
    assert {each.name for each in patterns} - djangos_own == open_to.keys()
    for name, people in open_to.items():
        url = reverse(f"admin:{name}", args=[tenants[0].owner.pk] if name == "player-suggestions" else [])
        assert is_refused(browser.get(url)) == (who not in people), url


@pytest.mark.parametrize("who", ["owner", "moderator", "viewer", "suspended"])
def test_nobody_is_shown_a_link_or_a_button_that_they_cannot_use(db, tenants, who):
    pages = crawl_admin(signed_in_as(who, tenants))
    for url, page in pages.items():
        assert not is_refused(page), f"{page.linked_from} offers {url}"
        if who in ("viewer", "suspended") and not re.search("password|two-factor", url):
            assert not re.search(r'type="submit"[^>]*(class="default"|formaction|name="_save")', page.text), url
    assert len(pages) > 25


def test_a_new_tool_or_admin_is_closed_until_it_names_a_role(lobby, rf):
    class Open(Tool):
        role = Role.VIEWER

    class Derived(Open):
        pass

    request = rf.get("/")
    request.user = StaffFactory()
    lobby.owner.organization.staff.add(request.user)
    assert [has_role(request, tool.role_for(None, is_sending=False)) for tool in (Open, Derived)] == [True, False]
    assert not TenantAdmin(Correction, admin.site).get_queryset(request).exists()
    assert not TenantAdmin(Correction, admin.site).has_view_permission(request)


def test_a_role_counts_only_in_its_own_organization(lobby, new_lobby, staff):
    other = new_lobby()
    Membership.objects.create(
        organization=other.owner.organization, user=lobby.owner.organization.staff.get(), role="viewer"
    )
    assert [staff.get(playlist_url(each, "export")).status_code for each in (lobby, other)] == [200, 403]
    assert staff.post(playlist_url(other, "change"), {"name": "Mine"}).status_code == 403
    assert list(
        staff.get("/admin/integrations/credential/add/").context["adminform"].form.fields["owner"].queryset
    ) == [lobby.owner]
    assert staff.get(f"/admin/integrations/credential/{other.credential.pk}/change/").status_code == 302


def test_somebody_who_belongs_to_no_organization_is_told_so(db, client):
    client.force_login(StaffFactory())
    assert "You are not a member of any organization" in text_of(client.get("/admin/"))


@pytest.mark.parametrize("who", ["owner", "moderator", "viewer"])
def test_only_an_owner_sees_players_keys(new_lobby, staff_of, who):
    lobby = new_lobby(placementGames=0)
    keys = ["s3cret-a", "s3cret-b", "s3cret-c", "s3cret-d"]
    lobby.play(keys[0], [{"player": keys[1], "name": f"Mr {keys[1]}"}], matchId="one")
    lobby.play(keys[2], keys[3])
    lobby.correct("rating/adjust", playlist="ranked", player=keys[0], delta=5)
    lobby.correct("player/merge", **{"from": keys[2], "into": keys[0]})
    lobby.correct("player/ban", player=keys[3])
    add_flag(lobby.playlist(), keys[0])
    browser = staff_of(lobby)
    for loser in ("s3cret-new", keys[0]):
        previewed(browser, upload(browser, lobby, json.dumps(line(1_700_000_000, keys[0], loser))))
    lobby.import_file([line(1_700_000_001, keys[0], "s3cret-other")])
    Membership.objects.update(role=who)
    pages = crawl_admin(browser)
    pages["search"] = browser.get(f"/admin/ratings/player/suggestions/{lobby.owner.pk}/", {"q": "s3"})
    showing = [url for url, page in pages.items() if "s3cret" in page.text]
    assert bool(showing) == (who == "owner"), showing
    found = [len(browser.get("/admin/ratings/player/", {"q": query}).context["cl"].result_list) for query in keys[3:]]
    partly = browser.get("/admin/ratings/player/", {"q": keys[3][2:]}).context["cl"].result_list
    assert (found, len(partly)) == ([1], int(who == "owner"))


@pytest.mark.parametrize(
    ("who", "address", "reason"),
    [
        ("viewer", "ratings/flag/", "This needs the role of moderator, and you have the role of viewer in"),
        ("moderator", "integrations/credential/", "This needs the role of owner, and you have the role of moderator"),
        ("moderator", "playlists/playlist/add/", "This needs the role of owner"),
        ("suspended", "playlists/playlist/add/", "The host has suspended this organization"),
        ("removed", "ratings/match/", "You are not a member"),
        ("owner", "ratings/match/add/", "Matches cannot be added by hand."),
        ("owner", "ratings/player/1/delete/", "Players cannot be deleted"),
        ("owner", "integrations/organization/add/", "Only a superuser can do this."),
        ("owner", "auth/user/", "Only a superuser can manage users."),
    ],
)
def test_a_refusal_gives_its_true_reason(db, tenants, who, address, reason):
    page = signed_in_as(who, tenants).get(f"/admin/{address}")
    assert (page.status_code, reason in page.text) == (403, True)

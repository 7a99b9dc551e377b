"""Walks every API route, admin view and page that exists, as another tenant, and finds nothing.

Routes and models are discovered, so that a new one is covered the day that it is added.
"""

import re

import msgspec
import pytest
from django.contrib import admin
from django.contrib.auth.models import Permission, User
from django.test import Client
from django.urls import reverse

from integrations.api.wire import Body
from integrations.tenancy import visible_to
from ratings.models import Entry, Player
from ratings.pages import urls as page_urls
from tests.support.factories import AppFactory, OrganizationFactory, ServerFactory, StaffFactory
from tests.support.fair_play import add_flag
from tests.support.jobs import run_waiting_jobs
from tests.support.lobby import Lobby, ledger_rows, result
from tests.support.routes import ENDPOINTS

SECRET = "hush"
ADMINS = list(admin.site._registry.items())


def populate(name):
    """A tenant with something of every kind, all marked with `name`."""
    organization = OrganizationFactory(slug=f"{name}-org")
    organization.staff.add(StaffFactory(username=f"{name}-staff"))
    lobby = Lobby(AppFactory(organization=organization, slug=f"{name}-app"))
    lobby.credential.name = f"{name}-credential"
    lobby.credential.save()
    ServerFactory(app=lobby.owner, slug=f"{name}-server")
    lobby.define(id=f"{name}-list", name=f"{name} ladder")
    lobby.play(
        [{"player": f"{name}-key", "name": f"{name} name"}],
        f"{name}-2",
        playlist=f"{name}-list",
        matchId=f"{name}-match",
    )
    lobby.job = lobby.correct("rating/season/close", playlist=f"{name}-list", season=1, reason=f"{name} reason")
    lobby.correct("rating/season/finalize", playlist=f"{name}-list", season=1, reason=f"{name} reason")
    lobby.get("rating/seasons", playlist=f"{name}-typo")
    lobby.link = lobby.playlist(f"{name}-list").recording_links.create(name=f"{name} link")
    lobby.post(f"ingest/matchzy/{name}-list", {"event": "going_live", "matchid": 1, "map_number": 0})
    lobby.flag = add_flag(lobby.playlist(f"{name}-list"), f"{name}-key").pk
    organization.invitations.create(name=f"{name} guest")
    lobby.owner.webhooks.create(name=f"{name} hook", url="https://receiver.invalid/", format="json")
    return lobby


@pytest.fixture(scope="module")
def tenants(shared_rows):
    with shared_rows(lambda: {name: populate(name) for name in (SECRET, "other")}) as lobbies:
        yield lobbies


@pytest.fixture
def victim(db, tenants):
    return tenants[SECRET]


@pytest.fixture
def outsider(db, tenants):
    return tenants["other"]


@pytest.fixture
def outsiders_browser(outsider):
    user = outsider.owner.organization.staff.get()
    # Django's own permissions must open nothing either.
    user.user_permissions.set(Permission.objects.all())
    browser = Client()
    browser.force_login(user)
    return browser


def victims_rows(model):
    if model is User:
        return list(User.objects.filter(username__startswith=SECRET).order_by("pk"))
    return list(visible_to(User.objects.get(username=f"{SECRET}-staff"), model._default_manager.order_by("pk")))


def victims_data():
    return [[vars(row) | {"_state": None} for row in victims_rows(model)] for model, _ in ADMINS]


def test_the_walk_finds_the_routes():
    assert len(ENDPOINTS) >= 20


def test_the_walk_finds_the_models():
    assert len(ADMINS) >= 12


@pytest.mark.parametrize("endpoint", ENDPOINTS, ids=lambda endpoint: endpoint.route)
@pytest.mark.parametrize("kind", ["app", "sibling server", "organization"])
@pytest.mark.parametrize("playlist", [f"{SECRET}-list", "other-list"])
def test_an_api_route_treats_anothers_data_exactly_like_none(victim, outsider, endpoint, kind, playlist):
    caller = {
        "app": lambda: outsider,
        "sibling server": lambda: Lobby(victim.owner.servers.get()),
        "organization": lambda: Lobby(None, organization=outsider.owner.organization),
    }[kind]()

    def ask(name, owner_id, job, flag):
        sides = [[f"{name}-key"], [f"{name}-2"]]
        values = {
            **({"sides": sides} if endpoint.route == "rating/predict" else result(*sides)),
            **dict.fromkeys(("player", "players", "from"), f"{name}-key"),
            **({"players": [{"player": f"{name}-key", "rating": 1400}]} if endpoint.route == "rating/seed" else {}),
            **({"players": [f"{name}-key", f"{name}-2"]} if endpoint.route == "rating/balance" else {}),
            "playlist": playlist.replace(SECRET, name),
            "playlists": [{"id": f"{name}-list", "name": "Taken"}],
            "matchId": f"{name}-match",
            "other": f"{name}-2",
            "into": f"{name}-2",
            "names": {f"{name}-key": "Taken"},
            "accounts": ["1"],
            "tickets": [{"id": key, "players": [key]} for [key] in sides],
            "scope": f"app:{owner_id}",
            "event": "series_start",
            "season": 1,
            "delta": 1,
            "hidden": True,
            **({"flag": flag, "state": "dismissed"} if endpoint.route == "rating/flags/resolve" else {}),
            "reason": "Because.",
        }
        values["matches"] = [result(*sides) | {key: values[key] for key in ("playlist", "matchId")}]
        fields = {field.encode_name for field in msgspec.structs.fields(endpoint.input_shape)}
        given = {field: value for field, value in values.items() if field in fields}
        if given.keys() >= {"matchId", "player"}:
            del given["player"]
        route = endpoint.route.replace("<id>", str(job)).replace("<playlist>", values["playlist"])
        response = caller.post(route, given) if issubclass(endpoint.input_shape, Body) else caller.get(route, **given)
        assert response.status_code != 400, response.text
        return response.status_code, re.sub(
            r'"(last_played|serverTime|job|publicId)":"?\w+', "", response.text.replace(name, "X")
        )

    before = victims_data()
    assert ask(SECRET, victim.owner.pk, victim.job, victim.flag) == ask("nobody", 999_999, 999_999, 999_999)
    run_waiting_jobs()
    after = victims_data()
    # A sibling server adds rows of its own to the organization, and must change none that were there.
    assert all(row in now for old, now in zip(before, after, strict=True) for row in old)
    assert kind == "sibling server" or after == before
    assert victim.board(playlist=f"{SECRET}-list")[0].items() >= {"name": f"{SECRET} name", "games": 1}.items()


@pytest.mark.parametrize(("model", "model_admin"), ADMINS, ids=[model.__name__ for model, _ in ADMINS])
def test_the_admin_shows_and_changes_nothing_of_anothers(outsiders_browser, admin_client, model, model_admin):
    rows = victims_rows(model)
    assert rows, f"populate() must make a {model.__name__}"
    base = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
    views = [view for each in model_admin.get_urls() for view in re.findall(r"^<[^>]+>/([\w-]+/)$", str(each.pattern))]
    assert "change/" in views
    assert SECRET in admin_client.get(base).text
    assert SECRET in admin_client.get(f"{base}{rows[0].pk}/change/").text
    before = ledger_rows()

    pages = [outsiders_browser.get(url) for url in ("/admin/", f"/admin/{model._meta.app_label}/", base, base + "add/")]
    for row in rows:
        pages.append(outsiders_browser.get(base, {"id": row.pk}))
        pages.append(
            outsiders_browser.post(base, {"action": "delete_selected", "_selected_action": row.pk, "post": "yes"})
        )
        for view in views:
            for method in (outsiders_browser.get, outsiders_browser.post):
                pages.append(method(f"{base}{row.pk}/{view}", {"post": "yes", "reason": "Because."}))
                assert pages[-1].status_code in (302, 403, 404)
    for field in (field for field in model._meta.get_fields() if field.is_relation and field.concrete):
        source = {"app_label": model._meta.app_label, "model_name": model._meta.model_name, "field_name": field.name}
        pages.append(outsiders_browser.get("/admin/autocomplete/", source))
    if model is not User:
        # The outsider's own objects have forms and tools, whose choices must be theirs alone.
        own = outsiders_browser.get(base).context["cl"].queryset
        assert own
        assert not set(own) & set(rows)
        pages += [outsiders_browser.get(f"{base}{each.pk}/{view}") for each in own for view in views]
        assert not outsiders_browser.get(base, {"q": SECRET}).context["cl"].queryset.filter(pk__in=[r.pk for r in rows])
    assert not [page.wsgi_request.path for page in pages if SECRET in page.text]
    assert ledger_rows() == before


@pytest.mark.parametrize(("model", "model_admin"), ADMINS, ids=[model.__name__ for model, _ in ADMINS])
def test_no_form_accepts_anothers_object(outsiders_browser, model, model_admin):
    response = outsiders_browser.get(reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_add"))
    assert response.status_code == (
        200
        if "add" in getattr(model_admin, "allowed_actions", ()) and model.__name__ not in ("Organization", "Membership")
        else 403
    )
    for field in response.context["adminform"].form.fields.values() if response.status_code == 200 else ():
        if hasattr(field, "queryset"):
            assert field.queryset
            assert not set(field.queryset) & set(victims_rows(field.queryset.model))


@pytest.mark.parametrize("pattern", page_urls.urlpatterns, ids=lambda pattern: pattern.name)
def test_a_private_page_is_a_404_even_through_a_playlist_of_ones_own(
    victim, outsider, outsiders_browser, staff_of, pattern
):
    playlist = victim.playlist(f"{SECRET}-list")
    values = {
        "address": playlist.pk,
        "public_id": Player.objects.get(key=f"{SECRET}-key").public_id,
        "entry_id": Entry.objects.get(match_id=f"{SECRET}-match").pk,
        "season": 1,
    }
    arguments = {name: values[name] for name in pattern.pattern.converters}
    url = reverse(f"pages:{pattern.name}", kwargs=arguments)
    assert SECRET in staff_of(victim).get(url).text
    for browser in (outsiders_browser, Client()):
        assert browser.get(url).status_code == (404 if arguments else 200)
        assert SECRET not in browser.get(url).text
    if arguments:
        borrowed = arguments | {"address": outsider.playlist("other-list").pk}
        assert SECRET not in outsiders_browser.get(reverse(f"pages:{pattern.name}", kwargs=borrowed)).text


def test_no_picker_offers_anothers_player(victim, outsider, outsiders_browser):
    urls = [f"/admin/ratings/player/suggestions/{each.owner.pk}/" for each in (outsider, victim)]
    for url in (*urls, f"/record/{outsider.link.secret}/players/"):
        for query in (f"{SECRET} name", f"{SECRET}-key", "name", ""):
            assert SECRET not in outsiders_browser.get(url, {"q": query}).text
    assert "other name" in outsiders_browser.get(urls[0], {"q": "name"}).text


def test_no_picker_accepts_anothers_player(victim, outsider, outsiders_browser):
    theirs, own = Player.objects.get(key=f"{SECRET}-key"), Player.objects.get(key="other-key")
    playlist = f"/admin/playlists/playlist/{outsider.playlist('other-list').pk}"
    fields = {
        f"{playlist}/adjust/": "player",
        f"{playlist}/record/": "player_0_0",
        f"/admin/ratings/player/{own.pk}/merge/": "into",
        f"/admin/ratings/match/{Entry.objects.get(match_id='other-match').pk}/amend/": "player_0_0",
        f"/record/{outsider.link.secret}/": "player_0_0",
    }
    before = ledger_rows()
    for url, field in fields.items():
        form = {"how": "delta", "amount": 1, "reason": "Because.", "player_1_0": "other name", "winner": "1"}
        page = outsiders_browser.post(url, form | {field: "x", f"{field}_choice": f"{theirs.public_id}:x"})
        assert "Nobody is called “x”" in page.text, url
        assert SECRET not in page.text
    assert ledger_rows() == before


def test_no_filter_or_link_reaches_anothers_matches(victim, outsider, outsiders_browser):
    ids = {
        "player": Player.objects.get(key=f"{SECRET}-key").pk,
        "owner": victim.owner.pk,
        "playlist": victim.link.playlist_id,
    }
    pages = [outsiders_browser.get("/admin/ratings/match/", {name: pk}) for name, pk in ids.items()]
    theirs = {"again": Entry.objects.get(match_id=f"{SECRET}-match").pk, "player": ids["player"]}
    pages += [
        outsiders_browser.get(f"/admin/playlists/playlist/{outsider.link.playlist_id}/{tool}/", theirs)
        for tool in ("record", "adjust")
    ]
    pages.append(outsiders_browser.get(f"/record/{outsider.link.secret}/", {"again": f"{SECRET}-match"}))
    assert [(page.status_code, SECRET in page.text) for page in pages] == [(200, False)] * 6


def test_staff_cannot_start_a_club_in_anothers_organization(victim, outsiders_browser):
    form = {
        "club": victim.owner.organization_id,
        "name": "Mine",
        "team_size": 1,
        "time_zone": "UTC",
        "model": "margin_league",
    }
    assert outsiders_browser.post("/admin/ratings/recordinglink/start-club/", form).context["form"].errors.keys() == {
        "club"
    }

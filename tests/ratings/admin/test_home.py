"""The admin's home page, its menus, and a playlist's own pages."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from config.operations.first_run import welcome
from integrations.models import Credential, Installation, Membership, RefusedRequest
from playlists.rules import MODELS
from playlists.setting_groups import groups_of
from ratings.admin import home
from ratings.models import FinalSeason
from tests.support.admin import match_url, playlist_url, previewed
from tests.support.fair_play import HOUR, add_flag, honest, line, now
from tests.support.jobs import tick
from tests.support.lobby import Lobby, match
from tests.support.marks import only_once
from tests.support.pages import links_on, text_of


def notices(staff):
    return staff.get("/admin/").context["notices"]


def remedies(staff):
    return [notice.remedy for notice in notices(staff)]


@pytest.fixture
def troubled(lobby, staff):
    lobby.play("a", "b", matchId="one")
    lobby.close_season()
    add_flag(lobby.playlist(), "a")
    previewed(staff, staff.post(match_url("one", "void"), {"reason": "Why."}))
    lobby.post("rating/submit", match("a", [{"player": "b", "participation": 2}]))
    lobby.owner.webhooks.create(name="Results", url="https://receiver.invalid/", format="json", failures=3)
    Credential.objects.update(expires_at=timezone.now() + timedelta(days=20))


def test_the_most_urgent_comes_first_and_each_notice_leads_to_its_remedy(troubled, lobby, staff, new_lobby, staff_of):
    listed = notices(staff)
    assert [(notice.level, notice.remedy) for notice in listed] == [
        ("Urgent", "Open the credential"),
        ("Urgent", "Open the webhook"),
        ("To do", "Review it"),
        ("To do", "Make it final"),
        ("To do", "Renew it"),
        ("To do", "Apply or discard it"),
    ]
    assert listed[0].text == "The credential “Lobby” has had 1 request refused in the last 24 hours."
    assert "sides[1][0].participation must be at most 1." in listed[0].details[0]
    assert {staff.get(notice.url).status_code for notice in listed} == {200}
    assert "Nothing needs your attention." in text_of(staff_of(new_lobby()).get("/admin/"))
    overview = staff.get(playlist_url(lobby, "overview"))
    assert ("possible abuse" in overview.text, "The credential" in overview.text) == (True, False)


@only_once
@pytest.mark.parametrize(("role", "expected"), [("moderator", ["Review it", "Apply or discard it"]), ("viewer", [])])
def test_a_notice_goes_only_to_those_who_can_act_on_it(troubled, staff, role, expected):
    Membership.objects.update(role=role)
    assert remedies(staff) == expected


@only_once
def test_a_lobby_that_is_always_refused_is_counted_in_full(lobby, staff):
    Credential.objects.update(allowed_addresses="10.0.0.1")
    for _ in range(120):
        lobby.get("me")
    assert "has had 120 requests refused" in notices(staff)[0].text


@only_once
def test_it_lists_the_latest_refusal_of_each_kind_with_other_addons_calls_last(lobby, new_lobby, staff):
    lobby.get("rating/match", playlist="ranked", matchId="m")
    RefusedRequest.objects.update(at=timezone.now() - timedelta(hours=25))
    lobby.post("rating/submit", match("a", "a", matchId="first"))
    lobby.post("rating/submit", match("a", "a", matchId="second"))
    lobby.get("rating/seasons", playlist="missing")
    lobby.post("stats/submit", {})
    new_lobby().get("rating/seasons", playlist="of-another-tenant")
    [notice] = notices(staff)
    assert [word in detail for word, detail in zip(["missing", "second", "route"], notice.details, strict=True)] == [
        True
    ] * 3


@only_once
def test_each_credential_that_fails_is_named(lobby, staff):
    other = Lobby(lobby.owner)
    Credential.objects.filter(pk=other.credential.pk).update(name="EU")
    for caller in (lobby, other):
        caller.get("rating/seasons", playlist="missing")
    assert sorted(notice.text.split()[2] for notice in notices(staff)) == ["“EU”", "“Lobby”"]


def test_final_results_that_differ_are_a_notice_until_they_are_dealt_with(new_lobby, staff_of):
    lobby = new_lobby(placementGames=0)
    staff = staff_of(lobby)
    for number, sides in enumerate(["ab", "cd", "ac"]):
        lobby.play(*sides, matchId=f"old-{number}")
    lobby.close_season()
    lobby.correct("rating/season/finalize", season=1)
    lobby.play("a", "b", matchId="new")

    def remedies_after(route, **body):
        lobby.correct(route, **body)
        tick()
        return remedies(staff)

    assert remedies_after("rating/void", matchId="new") == []
    assert remedies_after("rating/void", matchId="old-2") == ["See who"]
    assert remedies_after("rating/restore", matchId="old-2") == []
    assert remedies_after("player/ban", player="a", voidMatches=False) == ["See who"]
    staff.post(f"/admin/ratings/finalseason/{FinalSeason.objects.get().pk}/settle/")
    assert remedies_after("rating/restore", matchId="new") == []
    assert remedies_after("player/ban", player="c", voidMatches=False) == ["See who"]


@only_once
def test_a_health_finding_is_advice_but_lopsided_matches_alone_are_not(lobby, staff):
    lines = honest(200, spread=8)
    lobby.import_file(lines)
    lobby.command("review")
    assert any("lopsided" in finding for finding in lobby.read("rating/health")["findings"])
    assert not [notice for notice in notices(staff) if "lopsided" in notice.text]
    left = [line(now() - 60 * n, f"x{n}", [{"player": f"y{n}", "leaver": True}]) for n in range(1, 40)]
    lobby.import_file(left)
    lobby.command("review")
    assert [(each.level, each.text[:28]) for each in notices(staff)][-1] == ("Advice", "ranked: Players often leave.")


def test_a_playlists_card_counts_its_play_without_voided_matches(lobby, staff, monkeypatch):
    lobby.import_file([line(now() - hours * HOUR, "a", "b") for hours in (1, 2, 3, 30, 24 * 20)])
    lobby.play("a", "b", matchId="mistake")
    lobby.correct("rating/void", matchId="mistake")
    assert "3 matches in 24 hours" in text_of(staff.get("/admin/"))
    monkeypatch.setattr(home, "MOST_COUNTED", 2)
    assert "2 or more matches in 24 hours" in text_of(staff.get("/admin/"))


def test_the_overview_gives_the_rules_the_season_the_board_and_the_changes(new_lobby, staff_of, travel):
    lobby = new_lobby(preset="duel", placementGames=1, timeZone="Asia/Tokyo")
    travel(2040, 2, 10)
    points = lobby.play([{"player": "a", "name": "Ann"}], "b")["standings"]["a"]["score"]
    lobby.correct("rating/adjust", player="b", delta=5)
    text = text_of(staff_of(lobby).get(playlist_url(lobby, "overview")))
    assert "It began on 1 Jan 2040, and its last day is 31 Mar 2040." in text
    assert "They get a rank after 1 game, in one of 6 divisions. A season lasts three months" in text
    assert f"1Ann Bronze{points:.0f}" in text
    assert "Adjust: b, +5" in text
    assert "10 Feb, matches: 1" in text


@only_once
@pytest.mark.parametrize("rules", MODELS.values())
def test_every_setting_is_in_exactly_one_group(rules):
    grouped = [name for group in groups_of(rules()) for name in group.settings]
    assert sorted([*grouped, "model"]) == sorted(rules().settings())


@only_once
def test_every_tab_keeps_the_tabs_and_marks_itself(lobby, staff):
    lobby.play("a", "b")
    titles = ["Overview", "Matches", "Players", "Seasons", "Fair play", "Health", "Data", "Settings"]
    links = links_on(staff.get(playlist_url(lobby, "overview")))
    for title in titles:
        assert f'aria-current="page">{title}</a>' in staff.get(links[title]).text


@only_once
def test_a_club_sees_nothing_of_lobbies_until_it_connects_a_game(db, client):
    Installation.objects.create()
    welcome("http://testserver", "http://testserver/admin/")
    client.force_login(User.objects.create_superuser("secretary"))
    club = {"club": "Riverside", "name": "Ladder", "team_size": 1, "time_zone": "London", "model": "margin_league"}
    assert client.post("/admin/ratings/recordinglink/start-club/", club).status_code == 302
    for_lobbies = {"Credentials", "Apps", "Servers", "Background jobs", "Refused requests"}
    links = links_on(client.get("/admin/"))
    assert for_lobbies.isdisjoint(links)

    organization = client.get(links["Connect a game"]).context["form"].fields["organization"].queryset.first()
    token_page = client.post(links["Connect a game"], {"organization": organization.pk, "game": "Arena"})
    assert for_lobbies <= links_on(client.get("/admin/")).keys()
    note = f"/admin/integrations/credential/{token_page.context['original'].pk}/first-request/"
    assert "No request has come" in client.get(note).text
    token = {"Authorization": f"Bearer {token_page.context['token']}"}
    assert client.get("/api/integration/v1/me", headers=token).status_code == 200
    assert "The first request has arrived." in client.get(note).text


@only_once
@pytest.mark.parametrize(
    ("request_from", "is_warned"),
    [({"REMOTE_ADDR": "192.168.1.7"}, True), ({"REMOTE_ADDR": "192.168.1.7", "secure": True}, False), ({}, False)],
)
def test_signing_in_over_a_network_without_https_is_warned_of(db, client, request_from, is_warned):
    assert ("not encrypted" in client.get("/admin/login/", **request_from).text) == is_warned

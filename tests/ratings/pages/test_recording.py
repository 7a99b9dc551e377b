"""Recording from a link, with no sign-in."""

import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from config.serving.logs import JsonFormatter
from integrations.models import Organization
from playlists.sharing import set_visibility
from ratings.models import Correction, Entry, Player, Recording, RecordingLink
from tests.support.admin import match_url
from tests.support.jobs import run_waiting_jobs
from tests.support.marks import only_once
from tests.support.pages import choices_of, home, inputs_of, newcomer, text_of

pytestmark = only_once

FIRST = {**newcomer("player_0_0", "Ann"), **newcomer("player_1_0", "Bo"), "winner": "1"}


@pytest.fixture
def link(lobby):
    return lobby.playlist().recording_links.create(name="Hall")


@pytest.fixture
def url(link):
    return f"/record/{link.secret}/"


@pytest.fixture
def phone():
    return Client(enforce_csrf_checks=True)


@pytest.fixture
def filled(phone, url):
    return inputs_of(phone.get(url)) | FIRST


@pytest.fixture
def done(phone, url, filled):
    return phone.post(url, filled, follow=True)


def test_it_shows_each_players_change_at_once(done):
    assert re.search("Ann 1500 → 1662 \\+162 ?Bo 1500 → 1337 −163", text_of(done))


def test_a_double_tap_files_one_match_and_adds_its_newcomers_once(lobby, phone, url, filled, done):
    assert phone.post(url, filled).url == done.wsgi_request.path
    assert (Entry.objects.count(), lobby.owner.players.count()) == (1, 2)


def test_another_result_from_a_used_form_is_questioned_first(phone, url, filled, done):
    asked = phone.post(url, filled | {"winner": "2", "player_0_0_choice": "", "player_1_0_choice": ""})
    assert "recorded already, with another winner" in text_of(asked)
    assert Entry.objects.count() == 1
    phone.post(url, inputs_of(asked) | {"follows": Entry.objects.get().pk})
    assert Entry.objects.count() == 2


def test_a_used_form_is_questioned_before_it_records_other_players(phone, url, filled, done):
    asked = phone.post(url, filled | {"player_0_0_choice": "", **newcomer("player_1_0", "Cy")})
    assert "already recorded another result" in text_of(asked)
    phone.post(url, inputs_of(asked))
    assert Entry.objects.count() == 2


def test_same_players_again_fills_them_in(lobby, phone, url, done):
    again = phone.get(re.search(r'href="([^"]*again=[^"]*)"', done.text)[1])
    phone.post(url, inputs_of(again) | {"winner": "2"})
    assert [(row["name"], row["games"]) for row in lobby.board()] == [("Bo", 2), ("Ann", 2)]


def test_it_can_undo_its_own_entry(lobby, phone, done):
    for _ in range(2):
        phone.post(done.wsgi_request.path)
    run_waiting_jobs()
    assert "Undone" in text_of(phone.get(done.wsgi_request.path))
    assert lobby.board() == []


def test_it_cannot_undo_later(lobby, phone, done):
    Recording.objects.update(at=timezone.now() - timedelta(minutes=11))
    assert "can no longer be undone" in text_of(phone.post(done.wsgi_request.path, follow=True))
    run_waiting_jobs()
    assert len(lobby.board()) == 2


def test_it_cannot_reach_a_match_that_it_did_not_record(lobby, phone, url, done):
    lobby.play("a", "b", matchId="lobbys")
    other = lobby.playlist().recording_links.create(name="Other")
    for path in (f"{url}lobbys/", done.wsgi_request.path.replace(url, f"/record/{other.secret}/")):
        assert phone.post(path).status_code == 404


def test_the_match_names_its_link(staff, done):
    assert "Typed in by the link “Hall”" in text_of(staff.get(match_url(Entry.objects.get().match_id, "change")))


def test_a_revoked_link_does_nothing(staff, phone, link, url, filled):
    staff.post(f"/admin/ratings/recordinglink/{link.pk}/revoke/")
    assert [phone.post(url, filled).status_code, phone.get(url + "players/").status_code] == [410, 410]
    assert not Entry.objects.exists()


def test_it_has_a_rate_limit(lobby, phone, url, done):
    forms = [{"player_0_0": "Ann", **newcomer("player_1_0", f"Guest {number}"), "winner": "1"} for number in range(20)]
    statuses = [phone.post(url, form).status_code for form in forms]
    assert statuses == [302] * 19 + [429]


def test_it_cannot_date_a_match_far_back(phone, url, filled):
    assert "the last 7 days" in text_of(phone.post(url, filled | {"when": "2020-01-01T10:00"}))


def test_it_shows_no_key_and_takes_none(lobby, phone, url):
    lobby.play([{"player": "SECRET-1", "name": "I am SECRET-1"}], ["SECRET-2"])
    pages = [phone.get(url + "players/", {"q": query}) for query in ("", "SECRET", "I am SECRET-1")]
    assert [len(page.json()["players"]) for page in pages] == [2, 0, 0]
    assert "SECRET" not in pages[0].text
    assert "Nobody is called" in text_of(phone.post(url, {"player_0_0": "SECRET-2"}))


def test_the_hidden_and_other_playlists_players_are_offered_only_by_their_whole_name(lobby, phone, url):
    lobby.define(id="private")
    lobby.play([{"player": "a", "name": "Shy One"}], "b")
    lobby.play([{"player": "c", "name": "Shy Two"}], "b", playlist="private")
    lobby.owner.players.filter(key="a").update(hidden=True)
    counts = [
        phone.get(url + "players/", {"q": query}).text.count("Shy") for query in ("", "shy", "shy one", "shy two")
    ]
    assert counts == [0, 0, 1, 1]
    for player in lobby.owner.players.exclude(name=""):
        assert "Shy" not in phone.post(url, {"player_0_0": "x", "player_0_0_choice": f"{player.public_id}:x"}).text


@pytest.mark.parametrize("as_superuser", [True, False])
def test_one_form_starts_a_club(staff, admin_client, phone, lobby, as_superuser):
    club = "Riverside" if as_superuser else lobby.owner.organization_id
    form = {"club": club, "name": "Doubles", "team_size": 2, "time_zone": "los angeles", "model": "margin_league"}
    pages = [
        (admin_client if as_superuser else staff).post("/admin/ratings/recordinglink/start-club/", form, follow=True)
        for _ in range(2)
    ]
    (_, record, code), (_, ladder, _) = pages[0].context["codes"]
    assert pages[1].context["codes"][0][1] == record
    assert code.startswith("<svg")
    phone.post(record, inputs_of(phone.get(record)) | FIRST)
    assert re.search("Doubles Unlisted.*Ann.*Times are in America/Los_Angeles", text_of(phone.get(ladder)))


def start_club(client, club, name="Singles"):
    form = {"club": club, "name": name, "team_size": 1, "time_zone": "London", "model": "margin_league"}
    return client.post("/admin/ratings/recordinglink/start-club/", form)


def test_a_club_or_a_ladder_in_another_letter_case_is_the_same_one(admin_client):
    first = start_club(admin_client, "Échecs Club")
    assert start_club(admin_client, "éCHECS  club", "SINGLES").url == first.url
    assert start_club(admin_client, "échecs club", "Doubles").url != first.url
    assert [club.name for club in Organization.objects.all()] == ["Échecs Club"]


def test_a_name_that_several_clubs_have_is_not_guessed_at(admin_client):
    for number, name in enumerate(["Riverside", "riverside"]):
        Organization.objects.create(name=name, slug=f"club-{number}")
    assert "Several organizations are called “RIVERSIDE”" in text_of(start_club(admin_client, "RIVERSIDE"))
    start_club(admin_client, "riverside")
    assert RecordingLink.objects.get().playlist.owner.organization.slug == "club-1"


def test_two_links_cannot_differ_only_in_letter_case(staff, link):
    page = staff.post("/admin/ratings/recordinglink/add/", {"playlist": link.playlist_id, "name": "HALL"})
    assert "already has a link of that name" in text_of(page)


def test_a_misspelled_name_is_offered_its_player_unless_they_are_hidden(lobby, phone, url):
    lobby.play([{"player": "k1", "name": "Jonathan"}], [{"player": "k2", "name": "Jonathen"}])
    Player.objects.filter(key="k2").update(hidden=True)
    offered = phone.get(f"{url}players/", {"q": "Jonathon"}).json()["players"]
    assert [each["name"] for each in offered] == ["Jonathan"]


@pytest.mark.parametrize(
    ("known", "typed"), [("Dana", "Dan A"), ("王芳", "汪芳"), ("Anna", "Ann A."), ("Rene", "René"), ("Ivan", "Иван")]
)
def test_a_name_that_only_looks_like_a_players_gets_a_question(lobby, phone, url, known, typed):
    lobby.play([{"player": "k1", "name": known}], [{"player": "k2", "name": "Bo"}])
    asked = phone.post(url, {"player_0_0": typed, "player_1_0": "Bo", "winner": "1"})
    assert re.search(f"Nobody is called “{typed}”.* {known} 1 game.* Add “{typed}” as a new player", text_of(asked))
    assert Entry.objects.count() == 1

    phone.post(url, inputs_of(asked) | {"player_0_0_choice": choices_of(asked, "player_0_0")[-1]})
    assert phone.post(url, {"player_0_0": typed, "player_1_0": known, "winner": "1"}).status_code == 302
    assert {row["name"]: row["wins"] for row in lobby.board()} == {known: 1, typed: 2, "Bo": 0}


@pytest.mark.parametrize("is_applied", [True, False])
def test_after_undo_and_back_the_mended_result_is_recorded(lobby, phone, url, filled, done, is_applied):
    phone.post(done.wsgi_request.path)
    if is_applied:
        run_waiting_jobs()
    mended = filled | {"score_0_0": 21, "score_1_0": 3, "player_0_0_choice": "", "player_1_0_choice": ""}
    assert phone.post(url, mended).status_code == 302
    run_waiting_jobs()
    assert [match["scores"] for match in lobby.read("rating/matches")["matches"]] == [[21, 3]]


def test_after_undo_and_back_the_same_result_is_questioned(lobby, phone, url, done):
    form = inputs_of(phone.get(url)) | {"player_0_0": "Ann", "player_1_0": "Bo", "winner": "2"}
    form["follows"] = Entry.objects.get().pk
    phone.post(phone.post(url, form).url)
    run_waiting_jobs()
    asked = phone.post(url, form)
    assert "This result was recorded and then undone." in text_of(asked)
    phone.post(url, inputs_of(asked))
    assert [row["games"] for row in lobby.board()] == [2, 2]


@pytest.mark.parametrize(("is_undone", "said"), [(False, "it still counts"), (True, "it counts for nobody")])
def test_a_revoked_link_says_what_became_of_a_match(phone, link, url, filled, done, is_undone, said):
    if is_undone:
        phone.post(done.wsgi_request.path)
    RecordingLink.objects.update(revoked_at=timezone.now())
    for page in (phone.get(done.wsgi_request.path), phone.post(done.wsgi_request.path), phone.post(url, filled)):
        assert page.status_code == 410
        assert said in page.text
        assert "Ann" not in page.text
    assert Correction.objects.count() == int(is_undone)
    assert "was not recorded" in phone.post(url, filled | {"winner": "2"}).text
    assert "recorded" not in phone.get(url).text


@pytest.mark.parametrize(("visibility", "is_linked"), [("published", True), ("unlisted", True), ("private", False)])
def test_its_pages_lead_to_the_board_unless_that_is_private_or_it_is_revoked(
    lobby, phone, url, done, visibility, is_linked
):
    set_visibility(lobby.playlist(), visibility)
    for path in (url, done.wsgi_request.path):
        assert re.findall('href="(/ladders/[^"]*)"', phone.get(path).text) == ([home(lobby)] if is_linked else [])
    RecordingLink.objects.update(revoked_at=timezone.now())
    for path in (url, done.wsgi_request.path):
        assert "/ladders/" not in phone.get(path).text


def test_the_log_never_holds_a_links_secret(lobby, client, caplog):
    link = lobby.playlist().recording_links.create(name="Hall")
    Organization.objects.update(suspended=True)
    assert client.get(f"/record/{link.secret}/").status_code == 503
    lines = [JsonFormatter().format(record) for record in caplog.records]
    assert any("django.request" in line for line in lines)
    assert not any(link.secret in line for line in lines)

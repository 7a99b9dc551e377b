import re
from datetime import timedelta

from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from config.operations.first_run import welcome
from integrations.installation import prepare_database
from integrations.models import Credential, Server
from tests.support.factories import StaffFactory
from tests.support.lobby import API, match, stored_rows


def works(token):
    return Client().get(API + "me", headers={"Authorization": f"Bearer {token}"}).status_code == 200


def shown_token(response):
    return re.search("tmci_[0-9a-f]+", response.text)[0]


def test_a_token_is_shown_once_with_a_curl_line(lobby, staff):
    form = {
        "name": "EU lobby",
        "organization": lobby.owner.organization_id,
        "owner": lobby.owner.pk,
        "scopes": ["RATING_READ"],
        "rate_limit": 60,
    }
    response = staff.post("/admin/integrations/credential/add/", form)
    token = shown_token(response)
    assert works(token)
    assert f"curl -sS http://testserver/api/integration/v1/me -H 'Authorization: Bearer {token}'" in response.text
    assert "no-store" in response["Cache-Control"]
    assert token not in repr(stored_rows()) + str(response.cookies)


def test_editing_a_credential(lobby, staff):
    url = f"/admin/integrations/credential/{lobby.credential.pk}/change/"
    form = {"name": "Lobby", "scopes": ["RATING_READ"], "rate_limit": 0, "allowed_addresses": "127.0.0.1/33"}
    assert "does not appear to be an IPv4 or IPv6 network" in staff.post(url, form).text
    assert staff.post(url, form | {"allowed_addresses": "127.0.0.0/8"}).status_code == 302
    assert lobby.read("me")["scopes"] == ["RATING_READ"]


def test_rotating_and_then_revoking_for_good(lobby, staff):
    url = f"/admin/integrations/credential/{lobby.credential.pk}/"
    new = shown_token(staff.post(url + "rotate/", {"overlap_hours": 1}))
    assert works(new)
    assert works(lobby.token)
    staff.get(url + "revoke/")
    assert works(new)
    staff.post(url + "revoke/")
    assert not works(new)
    assert not works(lobby.token)
    assert staff.post(url + "rotate/", {"overlap_hours": 1}).status_code == 404
    assert staff.post(url + "change/", {"name": "Again"}).status_code == 403


def test_an_operator_sees_why_a_lobby_is_failing(lobby, staff):
    lobby.play("a", "b")
    lobby.post("rating/submit", match("a", [{"player": "b", "participation": 2}]))
    Credential.objects.update(expires_at=timezone.now() + timedelta(days=20))
    home = staff.get("/admin/")
    for page in (home, staff.get(f"/admin/integrations/credential/{lobby.credential.pk}/change/")):
        assert "sides[1][0].participation must be at most 1." in page.text
    [row] = home.context["owners"]
    assert (row["filed"], row["filed_lately"], row["owner"].refused) == (1, 1, 1)
    assert timezone.now() - row["last_contact"] < timedelta(minutes=2)
    assert list(home.context["expiring"]) == [lobby.credential]
    assert staff.get(re.search(r'href="([^"]*refusedrequest/\?[^"]*)', home.text)[1]).context["cl"].result_count == 1


def test_a_server_joins_its_apps_organization_and_slugs_do_not_clash(lobby, staff):
    form = {"app": lobby.owner.pk, "name": "EU", "slug": "eu"}
    assert staff.post("/admin/integrations/server/add/", form).status_code == 302
    assert Server.objects.get().organization == lobby.owner.organization
    assert "This slug is taken" in staff.post("/admin/integrations/server/add/", form).text
    twin = {"organization": lobby.owner.organization_id, "name": "Twin", "slug": lobby.owner.slug}
    assert "This slug is taken" in staff.post("/admin/integrations/app/add/", twin).text


def test_repeated_failures_lock_out_one_name_from_one_address(db):
    guessed, other = StaffFactory(), StaffFactory()

    def sign_in(user, password="correct horse", address="127.0.0.1"):
        form = {"username": user.username, "password": password}
        return Client().post("/admin/login/", form, REMOTE_ADDR=address).status_code

    assert [sign_in(guessed, "guess") for _ in range(5)] == [200, 200, 200, 200, 429]
    assert sign_in(guessed) == 429
    assert sign_in(other) == sign_in(guessed, address="127.0.0.2") == 302


def test_the_first_runs_password_only_lets_the_admin_choose_another(db, client):
    prepare_database()
    password = re.search(r"Password: +(\w+)", welcome("http://testserver"))[1]
    assert welcome("http://testserver") is None
    client.post("/admin/login/", {"username": "admin", "password": password})
    assert client.get("/admin/playlists/playlist/").url == "/admin/password_change/"
    own = {"old_password": password, "new_password1": "a ladder of my own", "new_password2": "a ladder of my own"}
    client.post("/admin/password_change/", own)
    assert client.get("/admin/playlists/playlist/").status_code == 200
    assert not User.objects.get().check_password(password)

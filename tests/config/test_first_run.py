import re

import pytest
from django.contrib.auth.models import User

from config.operations.first_run import welcome
from integrations.installation.preparing import prepare_database


@pytest.fixture
def password(db):
    prepare_database()
    return re.search(r"Password: +(\w+)", welcome("http://testserver", "http://testserver/admin/"))[1]


@pytest.fixture
def signed_in(client, password):
    client.post("/admin/login/", {"username": "admin", "password": password})
    return client


def test_the_welcome_comes_once(password):
    assert welcome("http://testserver", "http://testserver/admin/") is None


def test_the_first_password_only_leads_to_choosing_another(signed_in):
    assert signed_in.get("/admin/playlists/playlist/").url == "/admin/password_change/"


def test_choosing_a_password_opens_the_admin(signed_in, password):
    own = {"old_password": password, "new_password1": "a ladder of my own", "new_password2": "a ladder of my own"}
    signed_in.post("/admin/password_change/", own)
    assert signed_in.get("/admin/playlists/playlist/").status_code == 200
    assert not User.objects.get().check_password(password)


def test_choosing_a_password_leads_on_to_the_page_that_was_asked_for(db, client):
    prepare_database()
    password = re.search(r"Password: +(\w+)", welcome("http://testserver", "http://testserver/admin/"))[1]
    client.post("/admin/login/", {"username": "admin", "password": password})
    client.get("/admin/integrations/credential/add/")
    own = {"old_password": password, "new_password1": "a ladder of my own", "new_password2": "a ladder of my own"}
    page = client.post("/admin/password_change/", own, follow=True)
    assert page.wsgi_request.path == "/admin/integrations/credential/add/"


def test_the_first_password_cannot_replace_itself(signed_in, password):
    same = dict.fromkeys(("old_password", "new_password1", "new_password2"), password)
    assert "The new password must differ from the current one." in signed_in.post("/admin/password_change/", same).text

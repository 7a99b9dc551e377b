"""Finding and driving the admin's tools."""

import re
from html import unescape
from urllib.parse import urlsplit

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import resolve

from ratings.models import Entry, Player
from tests.support.factories import StaffFactory
from tests.support.jobs import run_waiting_jobs


def credential_url(lobby, tool):
    return f"/admin/integrations/credential/{lobby.credential.pk}/{tool}/"


def playlist_url(lobby, tool, slug="ranked"):
    return f"/admin/playlists/playlist/{lobby.playlist(slug).pk}/{tool}/"


def match_url(match_id, tool):
    return f"/admin/ratings/match/{Entry.objects.get(match_id=match_id).pk}/{tool}/"


def player_url(key, tool):
    return f"/admin/ratings/player/{Player.objects.get(key=key).pk}/{tool}/"


def previewed(staff, response):
    assert response.status_code == 302, response.context["form"].errors
    assert 'id="waiting"' in staff.get(response.url).text
    run_waiting_jobs()
    return staff.get(response.url)


def apply(staff, preview):
    # Twice, as an impatient click would.
    for _ in range(2):
        assert staff.post(preview.context["apply_url"]).status_code == 302
    run_waiting_jobs()


def upload(staff, lobby, content, url=None, name="history.csv", **fields):
    file = SimpleUploadedFile(name, content if isinstance(content, bytes) else content.encode())
    return staff.post(url or playlist_url(lobby, "import"), {"file": file, **fields})


def signed_in_staff(lobby):
    """Return a browser in which a new member of the lobby's organization is signed in."""
    user = StaffFactory()
    lobby.owner.organization.staff.add(user)
    client = Client()
    client.force_login(user)
    return client


def read_again(staff, preview, **answers):
    """Send the preview's form as it stands, but for these answers."""
    form = preview.context["reading"]
    sent = {field.name: field.value() for field in form if field.value() not in (None, False)}
    url = preview.request["PATH_INFO"].replace("change", form.slug)
    return previewed(staff, staff.post(url, sent | answers))


def crawl_admin(browser):
    """Follow every link and button from the home page. Return the answers by path, each with its `linked_from`."""
    pages, to_visit = {}, [("/admin/", "")]
    while to_visit:
        url, linked_from = to_visit.pop()
        if url not in pages and resolve(url).url_name not in ("logout", "godot-addon"):
            pages[url] = page = browser.get(url)
            page.linked_from = linked_from
            links = re.findall(r'(?:href|formaction)="(/admin/[^"]*)"', page.text)
            to_visit += [(urlsplit(unescape(link)).path, url) for link in links]
    return pages

"""Finding and reading rendered pages."""

import html
import re
from datetime import datetime

from ratings.models import Entry


def form_values(response):
    """What a browser would post from an admin form, untouched."""
    form = response.context["adminform"].form if "adminform" in response.context else response.context["form"]
    values = {field.name: field.value() for field in form}
    values |= {
        name: html.unescape(value)
        for name, value in re.findall(r'name="(_seen|csrfmiddlewaretoken)" value="([^"]*)"', response.text)
    }
    if isinstance(expiry := values.pop("expires_at", None), datetime):
        values |= {"expires_at_0": f"{expiry:%Y-%m-%d}", "expires_at_1": f"{expiry:%H:%M:%S}"}
    return {name: value for name, value in values.items() if value is not None and value is not False}


def inputs_of(response):
    """What a browser would post from a page's plain inputs, untouched."""
    values = {}
    for tag in re.findall("<input [^>]*>", response.text):
        given = {name: html.unescape(value) for name, value in re.findall(r'(\w+)="([^"]*)"', tag)}
        if "name" in given and (given["type"] not in ("radio", "checkbox") or " checked" in tag):
            values[given["name"]] = given.get("value", "on" if given["type"] == "checkbox" else "")
    return values


def choices_of(response, field):
    """The values of the radio buttons with which a picker asks who is meant."""
    return list(map(html.unescape, re.findall(f'type="radio" name="{field}_choice" value="([^"]*)"', response.text)))


def newcomer(field, name):
    return {field: name, f"{field}_choice": f"new:{name}"}


def text_of(response):
    assert response.status_code == 200
    return plain(response.text)


def plain(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", "", markup)).split())


def links_on(response):
    """The address of each link, by its text."""
    return {plain(text): html.unescape(url) for url, text in re.findall('href="([^"]*)"[^>]*>(.*?)</a>', response.text)}


def home(lobby):
    return f"/ladders/{lobby.playlist().address}/"


def player_page(lobby, key):
    return f"{home(lobby)}players/{lobby.owner.players.get(key=key).public_id}/"


def match_page(lobby, match_id):
    return f"{home(lobby)}matches/{Entry.objects.get(playlist=lobby.playlist(), match_id=match_id).pk}/"


def named(*names):
    return [{"player": name.lower(), "name": name} for name in names]


def crawl(client, start="/"):
    pages, waiting = {}, [start]
    while waiting:
        url = waiting.pop()
        if url not in pages:
            pages[url] = response = client.get(url)
            assert response.status_code == 200, url
            waiting += re.findall(r'href="(/ladders/[^"?#]*)', response.text)
    return pages

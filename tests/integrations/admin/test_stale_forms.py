"""A form is opened, somebody else changes the thing, and then the form is saved."""

from datetime import timedelta

from django.utils import timezone

from integrations.models import Credential
from playlists.sharing import set_visibility
from tests.support.admin import credential_url, playlist_url
from tests.support.pages import form_values, text_of


def test_it_neither_republishes_a_ladder_nor_reverts_a_lobbys_setting(new_lobby, staff_of):
    lobby = new_lobby(model="elo_performance")
    staff, url = staff_of(lobby), playlist_url(lobby, "change")
    set_visibility(lobby.playlist(), "published")
    left_open = form_values(staff.get(url))
    set_visibility(lobby.playlist(), "private")
    lobby.define(kFactor=16, seasonBand=[1, 2], divisions=[], ranked=False)
    rules = lobby.playlist().rules
    assert staff.post(url, left_open | {"name": "Renamed"}).status_code == 302
    assert (lobby.playlist().name, lobby.playlist().visibility, lobby.playlist().rules) == ("Renamed", "private", rules)


def test_it_keeps_an_allowlist_an_expiry_and_scopes(lobby, staff):
    url = credential_url(lobby, "change")
    left_open = form_values(staff.get(url))
    newer = {
        "allowed_addresses": "10.0.0.0/8\n::1",
        "expires_at": timezone.now() + timedelta(9),
        "scopes": "RATING_READ",
    }
    Credential.objects.update(**newer)
    assert staff.post(url, left_open | {"name": "Renamed"}).status_code == 302
    assert Credential.objects.values("name", *newer).get() == {"name": "Renamed", **newer}


def test_a_field_that_both_changed_is_questioned_once(lobby, staff):
    url = playlist_url(lobby, "change")
    left_open = form_values(staff.get(url))
    lobby.define(tau=0.7, placementGames=2)
    asked = staff.post(url, left_open | {"tau": 0.9})
    assert "Somebody changed this to “0.7”" in text_of(asked)
    assert lobby.playlist().rules.tau == 0.7
    staff.post(url, form_values(asked))
    assert (lobby.playlist().rules.tau, lobby.playlist().rules.placement_games) == (0.9, 2)

"""A form is opened, somebody else changes the thing, and then the form is saved."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from integrations.models import Credential
from playlists.sharing import set_visibility
from tests.support.admin import credential_url, playlist_url
from tests.support.marks import only_once
from tests.support.pages import form_values, text_of

pytestmark = only_once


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


def test_saving_again_does_not_give_a_removed_scope_back(lobby, staff):
    url = credential_url(lobby, "change")
    Credential.objects.update(scopes="RATING_MODERATE RATING_READ")
    left_open = form_values(staff.get(url))
    Credential.objects.update(scopes="PLAYER_KEYS RATING_READ")
    asked = staff.post(url, left_open | {"scopes": ["RATING_MODERATE", "RATING_READ", "RATING_WRITE"]})
    assert re.search("Somebody added “PLAYER_KEYS.*” and removed “RATING_MODERATE", text_of(asked))
    staff.post(url, form_values(asked))
    assert Credential.objects.get().scopes == "PLAYER_KEYS RATING_READ RATING_WRITE"


@pytest.mark.parametrize(
    ("newer", "said"),
    [(None, "Somebody emptied this"), (datetime(2099, 3, 4, tzinfo=UTC), "changed this to “4 Mar 2099, 00:00 UTC”")],
)
def test_the_question_shows_a_value_as_the_admin_does(lobby, staff, newer, said):
    url = credential_url(lobby, "change")
    Credential.objects.update(expires_at=datetime(2098, 1, 1, tzinfo=UTC))
    left_open = form_values(staff.get(url))
    Credential.objects.update(expires_at=newer)
    assert said in text_of(staff.post(url, left_open | {"expires_at_0": "2097-01-01"}))


def test_the_question_names_a_choice_by_its_label(lobby, staff):
    url = playlist_url(lobby, "change")
    left_open = form_values(staff.get(url))
    set_visibility(lobby.playlist(), "unlisted")
    assert "changed this to “Unlisted: for" in text_of(staff.post(url, left_open | {"visibility": "published"}))

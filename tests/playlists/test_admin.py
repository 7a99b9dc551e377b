import pytest

from playlists.models import Playlist
from tests.support.admin import playlist_url
from tests.support.lobby import MODELS
from tests.support.pages import form_values


def test_creating_a_playlist_with_a_model(lobby, staff):
    form = {
        "owner": lobby.owner.pk,
        "slug": "club",
        "name": "Club",
        "teams": 2,
        "team_size": 2,
        "model": "margin_league",
    }
    url = "/admin/playlists/playlist/add/"
    assert "teams cannot be 3" in staff.post(url, form | {"teams": 3}).text
    assert "id must be 1 to 64" in staff.post(url, form | {"slug": "a club"}).text
    assert "already exists" in staff.post(url, form | {"slug": "ranked"}).text
    assert "kFactor" in staff.post(url, form, follow=True).text
    assert lobby.playlist("club").rules.model == "margin_league"


@pytest.mark.parametrize("model", MODELS)
def test_saving_the_form_as_it_stands_makes_no_new_version(new_lobby, staff_of, model):
    lobby = new_lobby(model=model, seasonBand=[1000.5, 2000], divisions=[{"name": "A: top", "from": 1}])
    staff = staff_of(lobby)
    assert (
        staff.post(
            playlist_url(lobby, "change"), form_values(staff.get(playlist_url(lobby, "change"))) | {"published": "on"}
        ).status_code
        == 302
    )
    assert (lobby.playlist().rule_set.version, lobby.playlist().published) == (1, True)


def test_tuning_makes_a_version_within_the_apis_bounds(lobby, staff):
    form = form_values(staff.get(playlist_url(lobby, "change")))
    assert staff.post(playlist_url(lobby, "change"), form | {"tau": 9}).context["errors"] == [
        ["tau must be at most 3."]
    ]
    staff.post(playlist_url(lobby, "change"), form | {"tau": 0.9, "divisions": "Gold: 1800\r\nSilver: 0"})
    playlist = lobby.playlist()
    assert (playlist.rule_set.version, playlist.rules.tau, playlist.rules.division(1900)) == (2, 0.9, "Gold")


def test_it_shows_which_settings_the_next_define_will_overwrite(lobby, staff):
    lobby.define(name="<b>", placementGames=3)
    fields = staff.get(playlist_url(lobby, "change")).context["adminform"].form.fields
    assert [name for name, field in fields.items() if "overwrite" in field.help_text] == ["name", "placementGames"]
    assert "<b>" not in fields["name"].help_text


def test_only_a_playlist_without_a_ledger_can_be_deleted(lobby, staff):
    lobby.play("a", "b")
    staff.post(playlist_url(lobby, "delete"), {"post": "yes"})
    lobby.define(id="typo")
    staff.post(f"/admin/playlists/playlist/{lobby.playlist('typo').pk}/delete/", {"post": "yes"})
    assert [each.slug for each in Playlist.objects.all()] == ["ranked"]

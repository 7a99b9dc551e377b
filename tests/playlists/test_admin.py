import json
import re

import pytest

from tests.support.admin import playlist_url
from tests.support.lobby import MODELS
from tests.support.marks import only_once
from tests.support.pages import form_values, text_of

pytestmark = only_once


def add(staff, lobby, **fields):
    form = {
        "owner": lobby.owner.pk,
        "slug": "club",
        "name": "Club",
        "teams": 2,
        "team_size": 2,
        "visibility": "private",
        "model": "margin_league",
    }
    return staff.post("/admin/playlists/playlist/add/", form | fields, follow=True)


def save(staff, lobby, **fields):
    url = playlist_url(lobby, "change")
    return staff.post(url, form_values(staff.get(url)) | fields)


def shown_fields(staff, lobby):
    return staff.get(playlist_url(lobby, "change")).context["adminform"].form.fields


def test_a_new_playlist_takes_the_chosen_model(lobby, staff):
    text = add(staff, lobby).text
    assert "“Club” is added" in text
    assert "Players are rated by the League model." in text
    assert lobby.playlist("club").rules.model == "margin_league"


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"teams": 3}, "teams cannot be 3"),
        ({"slug": "a club"}, "id must be 1 to 64"),
        ({"slug": "ranked"}, "already exists"),
    ],
)
def test_a_bad_new_playlist_is_refused(lobby, staff, fields, error):
    assert error in add(staff, lobby, **fields).text


@pytest.mark.parametrize("model", MODELS)
def test_saving_the_form_as_it_stands_makes_no_new_version(new_lobby, staff_of, model):
    lobby = new_lobby(model=model, seasonBand=[1000.5, 2000], divisions=[{"name": "A: top", "from": 1}])
    assert save(staff_of(lobby), lobby, visibility="published").status_code == 302
    assert (lobby.playlist().rule_set.version, lobby.playlist().published) == (1, True)


def test_tuning_keeps_to_the_apis_bounds(lobby, staff):
    assert save(staff, lobby, tau=9).context["errors"] == [["Tau must be at most 3."]]
    assert lobby.playlist().rule_set.version == 1


def test_tuning_makes_a_version(lobby, staff):
    save(staff, lobby, tau=0.9, divisions="Gold: 1800\r\nSilver: 0")
    playlist = lobby.playlist()
    assert (playlist.rule_set.version, playlist.rules.tau, playlist.rules.division(1900)) == (2, 0.9, "Gold")


def test_it_shows_which_settings_the_next_define_will_overwrite(lobby, staff):
    lobby.define(name="<b>", placementGames=3)
    fields = shown_fields(staff, lobby)
    assert [name for name, field in fields.items() if "overwrite" in field.help_text] == ["name", "placementGames"]


def test_a_declared_name_is_escaped_in_the_help(lobby, staff):
    lobby.define(name="<b>")
    assert "<b>" not in shown_fields(staff, lobby)["name"].help_text


@pytest.mark.parametrize(
    "line", ["Gold 2 1800", "Gold 2: 1800", "Gold 2 = 1,800", "Gold 2 from 1800", "Gold 2 - 1800+"]
)
def test_a_division_is_read_as_people_type_it(lobby, staff, line):
    save(staff, lobby, divisions=line)
    assert lobby.playlist().rules.settings()["divisions"] == [{"name": "Gold 2", "from": 1800}]


def test_a_bad_division_names_its_line(lobby, staff):
    assert "“Gold” is not a name and then the score" in save(staff, lobby, divisions="Gold").text


def test_versions_say_which_is_current_and_what_each_changed(lobby, staff):
    lobby.define(placementGames=3)
    text = text_of(staff.get(playlist_url(lobby, "change")))
    assert re.search(
        r"Version 2 \(current\) .* by the credential “Lobby” Placement games: 10 → 3 Version 1 .*Model: Glicko-2", text
    )


def test_adding_in_a_popup_hands_the_playlist_to_the_form_that_opened_it(lobby, staff):
    answer = add(staff, lobby, _popup=1, _to_field="id")
    playlist = lobby.playlist("club")
    assert json.loads(answer.context["popup_response_data"]) == {"value": str(playlist.pk), "obj": str(playlist)}


def test_save_and_add_another_opens_an_empty_form(lobby, staff):
    assert add(staff, lobby, _addanother=1).redirect_chain == [("/admin/playlists/playlist/add/", 302)]

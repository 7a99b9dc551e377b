"""Acting on an evaluation's report in the admin."""

from importlib import import_module

import pytest
from django.apps import apps

from playlists.rules import read_rules
from tests.support.admin import apply, playlist_url, previewed, signed_in_staff
from tests.support.factories import AppFactory
from tests.support.histories import simulated
from tests.support.lobby import Lobby
from tests.support.marks import only_once
from tests.support.pages import links_on, text_of

pytestmark = [pytest.mark.slow, only_once]


def evaluate_a_mistuned_playlist():
    lobby = Lobby(AppFactory())
    lobby.define(model="adaptive_team", teams=3, driftPerMatch=100, startDeviation=350, inactiveAfterDays=7)
    lobby.import_file(simulated(1200, spread=1.5, players=12))
    staff = signed_in_staff(lobby)
    page = previewed(staff, staff.post(playlist_url(lobby, "evaluate")))
    return lobby, page.request["PATH_INFO"]


@pytest.fixture(scope="module")
def evaluation(shared_rows):
    with shared_rows(evaluate_a_mistuned_playlist) as lobby_and_url:
        yield lobby_and_url


@pytest.fixture
def mistuned(evaluation, staff_of):
    lobby, report_url = evaluation
    staff = staff_of(lobby)
    page = staff.get(report_url)
    actions = {row["model"]: row for row in page.context["rows"] if not row["is_own"]}
    return lobby, staff, page, actions


def test_fitted_settings_can_be_used_from_now_on(mistuned):
    lobby, staff, page, actions = mistuned
    board, changed_since = lobby.board(), {"minParticipation": 0.5}
    lobby.define(**changed_since)
    assert "Drift per match: 100 →" in text_of(staff.get(actions["adaptive_team"]["use_url"]))
    assert staff.post(actions["adaptive_team"]["use_url"]).status_code == 302
    [fitted] = [each for each in page.context["report"]["alternatives"] if each["model"] == "adaptive_team"]
    assert lobby.playlist().rules == read_rules(fitted["rules"] | changed_since)
    assert (lobby.board(), lobby.differences()) == (board, [])


def test_another_model_is_adopted_only_by_re_rating_and_keeps_the_playlists_policy(mistuned):
    lobby, staff, _, actions = mistuned
    url = actions["glicko2_team"]["rerate_url"]
    assert "use_url" not in actions["glicko2_team"]
    assert "re-rating the playlist" in staff.post(url.replace("preview-rerating", "use-from-now-on")).text
    apply(staff, previewed(staff, staff.post(url)))
    assert (lobby.playlist().rules.model, lobby.playlist().rules.inactive_after_days) == ("glicko2_team", 7)


def test_a_report_says_when_the_rules_have_changed_since(mistuned):
    lobby, staff, page, actions = mistuned
    assert "out of date" not in page.text
    staff.post(actions["adaptive_team"]["use_url"])
    links = links_on(staff.get(playlist_url(lobby, "health")))
    [url] = [links[text] for text in links if text.startswith("Open the evaluation")]
    later = staff.get(url)
    assert ("out of date" in later.text, "In use now" in later.text, "Use from now on" in later.text) == (
        True,
        True,
        False,
    )


def test_the_report_warns_that_a_lobby_declares_other_settings(mistuned):
    assert "A lobby declares another" in text_of(mistuned[2])


def test_a_report_stored_by_the_first_release_still_opens(mistuned):
    _, staff, page, _ = mistuned
    job = page.context["original"]
    del job.result["learned"], job.result["fittedOn"]
    job.result["verdict"] = "The playlist's own rules are the best that the search found. Keep them."
    job.save()
    import_module("ratings.migrations.0030_job_results").update_jobs(apps, None)
    assert "the best that the search found" in text_of(staff.get(page.request["PATH_INFO"]))

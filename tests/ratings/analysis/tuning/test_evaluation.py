import json
import re

import pytest
from django.db import connection
from pytest import approx

from playlists.rules import read_rules
from ratings.jobs.leases import Lease
from tests.support.admin import apply, playlist_url, previewed
from tests.support.histories import simulated
from tests.support.jobs import run_waiting_jobs
from tests.support.marks import needs_sqlite, only_once
from tests.support.pages import text_of

pytestmark = pytest.mark.slow


def evaluated(lobby):
    return json.loads(lobby.command("evaluate", "--json"))


def compared(lobby):
    return {each["model"] for each in evaluated(lobby)["alternatives"]}


@pytest.fixture(params=[0, 1, 40])
def few_matches(request, lobby):
    if request.param:
        lobby.import_file(simulated(request.param, spread=1))


@only_once
def test_on_coin_flips_calibration_finds_that_there_is_nothing_to_know(lobby):
    lobby.import_file(simulated(2000, spread=0))
    report = evaluated(lobby)
    losses = [each["logLoss"]["calibrated"] for each in (report, *report["alternatives"])]
    assert losses == approx([0.6931] * 5, abs=0.005)
    assert report["verdict"].startswith("Keep your rules.")
    assert report["logLoss"]["raw"] > report["logLoss"]["calibrated"]
    assert report["winner"] is None


def test_the_command_says_when_there_are_too_few_matches(lobby, few_matches):
    assert "too few matches" in lobby.command("evaluate")


def test_the_admin_says_when_there_are_too_few_matches(lobby, staff, few_matches):
    page = previewed(staff, staff.post(playlist_url(lobby, "evaluate")))
    assert "too few matches" in text_of(page)
    assert page.context["winner"] is None


def test_only_models_that_fit_the_matches_are_compared(lobby):
    lobby.play("a", "b", scores=[1, -1])
    assert compared(lobby) == {"glicko2_team", "margin_league", "adaptive_team"}
    lobby.play("a", "b", "c")
    assert compared(lobby) == {"glicko2_team", "adaptive_team"}


@only_once
def test_one_action_hands_a_clear_winner_to_the_re_rating_preview(new_lobby, staff_of):
    lobby = new_lobby(model="elo_performance", kFactor=400)
    staff = staff_of(lobby)
    lobby.import_file(simulated(1500, spread=1))
    page = previewed(staff, staff.post(playlist_url(lobby, "evaluate")))
    report = page.context["report"]
    assert report["alternatives"][0]["interval"][1] < 0
    assert 'class="reliability"' in page.text
    apply(staff, previewed(staff, staff.post(page.context["winner"]["rerate_url"])))
    rules = lobby.playlist().rules
    # The divisions are drawn again, for the new model's scale.
    assert rules == read_rules(report["winner"] | {"autoTune": True, "divisions": rules.settings()["divisions"]})
    assert evaluated(lobby)["logLoss"] == report["alternatives"][0]["logLoss"]


def test_the_own_rules_that_are_scored_are_the_present_ones(new_lobby):
    changed, always = new_lobby(model="elo_performance", kFactor=1), new_lobby(model="elo_performance", kFactor=72)
    for lobby in (changed, always):
        lobby.import_file(simulated(100, spread=1, players=6))
    changed.define(kFactor=72)
    assert evaluated(changed) == evaluated(always)


@needs_sqlite
@pytest.mark.django_db(transaction=True)
def test_it_holds_no_snapshot_that_would_make_sqlites_log_grow(lobby, staff, monkeypatch):
    lobby.import_file(simulated(300, spread=1))
    outside = []
    monkeypatch.setattr(Lease, "report", lambda *_: outside.append(not connection.connection.in_transaction))
    staff.post(playlist_url(lobby, "evaluate"))
    run_waiting_jobs()
    assert set(outside) == {True}


@only_once
def test_the_command_opens_with_its_advice_lists_the_own_rules_once_and_explains_its_terms(new_lobby):
    lobby = new_lobby(model="elo_performance", kFactor=400)
    lobby.import_file(simulated(600, spread=1.5, players=12))
    text = lobby.command("evaluate")
    assert text.startswith("Switch to ")
    assert len(re.findall(r"\d +your rules$", text, re.MULTILINE)) == 1
    assert "Log loss: This is how far" in text

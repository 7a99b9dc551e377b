import json
import math

import pytest
from pytest import approx

from playlists.rules import read_rules
from ratings.corrections import drafting
from ratings.corrections.requesting import request_correction
from ratings.engines.base import logistic
from ratings.forecasts.calibration import RAW, Evidence, Pair
from ratings.forecasts.hindsight import raw_forecasts
from ratings.forecasts.refitting import current_fit
from ratings.forecasts.scoring import score, training_loss, with_fits
from ratings.ledger.reading import Ledger
from ratings.models import Job
from ratings.worker.running import run_waiting_jobs
from tests.support.admin import apply, playlist_url, previewed
from tests.support.api import predict
from tests.support.histories import simulated
from tests.support.jobs import tick
from tests.support.pages import text_of


def evaluated(lobby):
    return json.loads(lobby.command("evaluate", "--json"))


def test_the_score_averages_over_pairs_and_then_matches_and_skips_draws():
    nine_to_one, even = Pair(math.log(9), 0), Pair(0, 0)
    raw = score([[even]] * 7 + [[nine_to_one, Pair(-math.log(9), 0)], [], [nine_to_one]], matches=10).raw
    assert raw.log_loss == approx(((-math.log(0.9) - math.log(0.1)) / 2 - math.log(0.9)) / 2)
    assert (raw.mean(raw.squared_error), raw.mean(raw.right)) == approx((((0.01 + 0.81) / 2 + 0.01) / 2, 0.75))


def test_the_fit_starts_at_raw_and_stays_finite_and_upright_on_wild_forecasts():
    evidence = Evidence()
    assert evidence.fit() == approx(RAW)
    evidence.add([Pair(-0.1, 0)])
    assert evidence.fit() == approx(RAW, abs=0.05)
    for _ in range(300):
        evidence.add([Pair(-900, 0)])
    assert evidence.fit() == (0, 0)


def test_the_scheduled_fit_recovers_the_larger_sides_advantage_and_changes_no_rating(lobby):
    lobby.import_file(simulated(3000, spread=0.7, size_advantage=1.5, sizes=(2, 3, 4)))
    board = lobby.board()
    assert predict(lobby, "w x y z", "u v")["win"] == approx([0.5, 0.5])
    tick()
    assert current_fit(lobby.playlist()).size_advantage == approx(1.5, abs=0.2)
    assert predict(lobby, "w x y z", "u v")["win"][0] == approx(logistic(1.5 * math.log(2)), abs=0.03)
    assert lobby.board() == board

    tick()
    assert Job.objects.filter(kind="calibrate").count() == 1
    request_correction(drafting.rerate(lobby.playlist(), read_rules({"model": "margin_league"})), actor="a test")
    run_waiting_jobs()
    assert current_fit(lobby.playlist()) == RAW


def test_on_coin_flips_calibration_finds_that_there_is_nothing_to_know(lobby):
    lobby.import_file(simulated(2000, spread=0))
    report = evaluated(lobby)
    assert report["logLoss"]["calibrated"] == approx(0.6931, abs=0.005)
    assert report["logLoss"]["raw"] > report["logLoss"]["calibrated"]
    assert report["winner"] is None


def test_changing_a_later_result_changes_no_earlier_forecast_and_no_choice_of_settings(lobby):
    def forecasts():
        return list(raw_forecasts(Ledger.current(lobby.playlist())))

    lines = simulated(200, spread=1, players=6)
    lobby.import_file(lines)
    before = forecasts()
    lobby.correct("rating/amend", **lines[150] | {"placements": [2, 1]})
    after = forecasts()
    old, new = list(with_fits(before)), list(with_fits(after))
    assert old[:150] == new[:150]
    # The match's own forecast is the same too, seen from the other side.
    assert (new[150][0][0].log_odds, new[150][1]) == (-old[150][0][0].log_odds, old[150][1])
    assert old[-1][1] != new[-1][1]
    assert training_loss(before, 200) == training_loss(after, 200)


@pytest.mark.parametrize("matches", [0, 1, 40])
def test_it_says_when_there_are_too_few_matches(lobby, staff, matches):
    if matches:
        lobby.import_file(simulated(matches, spread=1))
    assert "too few matches" in lobby.command("evaluate")
    page = previewed(staff, staff.post(playlist_url(lobby, "evaluate")))
    assert "too few matches" in text_of(page)
    assert page.context["winner_url"] is None


def test_only_models_that_fit_the_matches_are_compared(lobby):
    lobby.play("a", "b", scores=[1, -1])
    assert {each["model"] for each in evaluated(lobby)["alternatives"]} == {"glicko2_team", "margin_league"}
    lobby.play("a", "b", "c")
    assert {each["model"] for each in evaluated(lobby)["alternatives"]} == {"glicko2_team"}


def test_one_action_hands_a_clear_winner_to_the_re_rating_preview(new_lobby, staff_of):
    lobby = new_lobby(model="elo_performance", kFactor=400)
    staff = staff_of(lobby)
    lobby.import_file(simulated(1500, spread=1))
    page = previewed(staff, staff.post(playlist_url(lobby, "evaluate")))
    report = page.context["report"]
    assert report["alternatives"][0]["interval"][1] < 0
    assert 'class="reliability"' in page.text
    apply(staff, previewed(staff, staff.post(page.context["winner_url"])))
    assert lobby.playlist().rules == read_rules(report["winner"])
    assert evaluated(lobby)["logLoss"] == report["alternatives"][0]["logLoss"]


def test_the_own_rules_that_are_scored_are_the_present_ones(new_lobby):
    changed, always = new_lobby(model="elo_performance", kFactor=1), new_lobby(model="elo_performance", kFactor=72)
    for lobby in (changed, always):
        lobby.import_file(simulated(100, spread=1, players=6))
    changed.define(kFactor=72)
    assert evaluated(changed) == evaluated(always)

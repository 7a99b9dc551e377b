import math

import pytest
from pytest import approx

from ratings.analysis.forecasts.calibration import RAW
from ratings.analysis.forecasts.refitting import current_fit
from ratings.engines.base import logistic
from ratings.models import Job
from tests.support.api import predict
from tests.support.histories import simulated
from tests.support.jobs import request_rerate, run_waiting_jobs, tick


def uneven_matches(count):
    return simulated(count, spread=0.7, size_advantage=1.5, sizes=(2, 3, 4))


@pytest.fixture
def board_before_the_fit(lobby):
    lobby.import_file(uneven_matches(200))
    board = lobby.board()
    tick()
    assert current_fit(lobby.playlist()) != RAW
    return board


def test_the_scheduled_fit_recovers_the_larger_sides_advantage(lobby):
    lobby.import_file(uneven_matches(3000))
    assert predict(lobby, "w x y z", "u v")["win"] == approx([0.5, 0.5])
    tick()
    assert current_fit(lobby.playlist()).size_advantage == approx(1.5, abs=0.2)
    assert predict(lobby, "w x y z", "u v")["win"][0] == approx(logistic(1.5 * math.log(2)), abs=0.03)


def test_a_fit_changes_no_rating(lobby, board_before_the_fit):
    assert lobby.board() == board_before_the_fit


def test_a_fit_is_not_repeated_without_new_matches(board_before_the_fit):
    tick()
    assert Job.objects.filter(kind="calibrate").count() == 1


def test_a_re_rating_drops_the_fit(lobby, board_before_the_fit):
    request_rerate(lobby, model="margin_league")
    run_waiting_jobs()
    assert current_fit(lobby.playlist()) == RAW


def test_a_leagues_timid_forecasts_are_corrected_on_a_short_history(new_lobby):
    lobby = new_lobby(model="margin_league", seasonLength="manual")
    lobby.import_file(simulated(200, spread=1.5, players=16))
    tick()
    assert current_fit(lobby.playlist()).confidence > 3.5

"""Seasons that close by the calendar."""

import pytest

from ratings.models import Job
from ratings.worker.schedule import schedule_due_jobs
from tests.support.api import spans
from tests.support.clock import at
from tests.support.jobs import tick
from tests.support.lobby import refused, result


@pytest.fixture
def after_downtime(new_lobby, travel):
    """Monthly seasons, and no worker from January until April."""
    lobby = new_lobby(model="margin_league", regularGames=1)
    travel(2040, 1, 20)
    lobby.play("a", "b")
    lobby.play("c", "d", placements=[1, 1])
    tick()
    travel(2040, 4, 9)
    lobby.play("a", "b")
    return lobby


@pytest.fixture
def quarterly(new_lobby):
    lobby = new_lobby(seasonLength="quarterly")
    times = [at(1969, 2, 3), at(1969, 3, 31, 23, 59, 59), at(1969, 4, 1), at(1969, 12, 25)]
    lobby.import_file([result("a", "b", matchId=str(number), playedAt=time) for number, time in enumerate(times)])
    return lobby


@pytest.fixture
def monthly_since_march(lobby, travel):
    travel(2040, 1, 20)
    lobby.play("a", "b")
    travel(2040, 3, 5)
    lobby.define(seasonLength="monthly")
    tick()
    return lobby


def test_a_boundary_falls_at_its_instant_though_the_server_was_down(after_downtime):
    lobby = after_downtime
    tick()
    assert spans(lobby) == [(at(2040, 1, 1), at(2040, 2, 1), 2), (at(2040, 4, 1), None, 1)]
    assert [(entry["kind"], entry["at"], entry["before"]) for entry in lobby.history("a")[:2]] == [
        ("match", at(2040, 4, 9), 2500),
        ("season", at(2040, 2, 1), pytest.approx(1558.2468)),
    ]
    assert lobby.differences() == []


def test_a_season_past_its_boundary_cannot_be_closed_on_request(after_downtime):
    refused(after_downtime.ask("rating/season/close", season=1), 409, "season_closed")
    assert not Job.objects.filter(kind="rebuild").exists()


def test_a_boundary_is_scheduled_once_however_many_servers_ask(after_downtime):
    schedule_due_jobs()
    tick()
    assert Job.objects.filter(kind="rebuild").count() == 1


def test_quarters_fall_inside_imported_history(quarterly):
    assert spans(quarterly) == [
        (at(1969, 1, 1), at(1969, 4, 1), 2),
        (at(1969, 4, 1), at(1969, 7, 1), 1),
        (at(1969, 10, 1), 0, 1),
        (0, None, 0),
    ]


def test_a_quarter_goes_when_its_only_match_is_voided(quarterly):
    quarterly.correct("rating/void", matchId="2")
    assert spans(quarterly) == [(at(1969, 1, 1), at(1969, 4, 1), 2), (at(1969, 10, 1), 0, 1), (0, None, 0)]


def test_a_new_length_closes_no_season_in_the_past(monthly_since_march):
    assert len(spans(monthly_since_march)) == 1


def test_going_back_to_manual_keeps_only_the_closes_so_far(monthly_since_march, travel):
    lobby = monthly_since_march
    travel(2040, 4, 1, 0, 0, 5)
    tick()
    lobby.play("a", "b")
    lobby.define(seasonLength="manual")
    travel(2040, 6, 2)
    tick()
    lobby.command("recompute")
    assert [closed for _, closed, _ in spans(lobby)] == [at(2040, 4, 1), None]


def test_the_evening_of_31_march_in_los_angeles_belongs_to_march(new_lobby):
    lobby = new_lobby(seasonLength="monthly", timeZone="America/Los_Angeles")
    lobby.import_file("date,winner,loser\n2024-03-31 19:30,Ann,Bo\n")
    assert spans(lobby)[0] == (at(2024, 3, 1, 8), at(2024, 4, 1, 7), 1)


def test_a_season_closes_at_midnight_in_its_own_zone(new_lobby, travel):
    lobby = new_lobby(seasonLength="quarterly", timeZone="Asia/Tokyo")
    travel(2040, 2, 20)
    lobby.play("a", "b")
    closes = []
    for hour in (14, 15):
        travel(2040, 3, 31, hour, 30)
        tick()
        closes.append(spans(lobby)[0][1])
    assert closes == [None, at(2040, 3, 31, 15)]


@pytest.mark.parametrize(
    ("zone", "played", "closed"),
    [
        pytest.param("America/Asuncion", at(2017, 9, 15), at(2017, 10, 1, 4), id="midnight is skipped"),
        pytest.param("America/Havana", at(2020, 10, 15), at(2020, 11, 1, 4), id="midnight comes twice"),
    ],
)
def test_a_change_of_clocks_at_a_months_start_makes_one_close(new_lobby, zone, played, closed):
    lobby = new_lobby(seasonLength="monthly", timeZone=zone)
    lobby.import_file([result("a", "b", playedAt=time) for time in (played, closed, closed + 1800, closed + 5400)])
    assert spans(lobby)[0][1] == closed
    assert [matches for _, _, matches in spans(lobby)] == [1, 3, 0]

"""A final season is its stretch of time: its number, its dates and its results never change again."""

import json
from datetime import UTC, datetime
from importlib import import_module

import pytest
from django.apps import apps
from django.core.management import CommandError

from config.operations.upgrading import replay_what_migrations_dropped
from playlists.models import Playlist
from ratings.models import FinalSeason, Job
from tests.support.jobs import request_rerate, run_waiting_jobs, tick
from tests.support.lobby import refused
from tests.support.pages import home, named, text_of


def day(month, number=1):
    return int(datetime(2040 + (month < 6), month, number, tzinfo=UTC).timestamp())


NOVEMBER, DECEMBER, RUNNING = (1, day(11), day(12), True), (2, day(12), day(1), True), (3, day(1), None, False)


@pytest.fixture
def club(new_lobby, travel):
    club = new_lobby(seasonLength="monthly", seasonReset="soft", placementGames=1)
    for date, players in (((2040, 11, 9), "Ann Bo"), ((2040, 12, 9), "Cy Di"), ((2041, 1, 9), "Bo Cy")):
        travel(*date)
        tick()
        club.play(*([seat] for seat in named(*players.split())), matchId=f"in-{date[1]}")
    for season in (1, 2):
        club.correct("rating/season/finalize", season=season)
    return club


def seasons(lobby):
    return [(row["number"], row["from"], row["to"], row["final"]) for row in lobby.read("rating/seasons")["seasons"]]


def file_late(lobby, month):
    lobby.play("x", "y", playedAt=day(month, 20))
    tick()


def rerate(lobby, length):
    request_rerate(lobby, model="glicko2_team", seasonLength=length, seasonReset="soft")
    run_waiting_jobs()


CHANGES = {
    "a missed October": lambda lobby: file_late(lobby, 10),
    "a voided November": lambda lobby: lobby.correct("rating/void", matchId="in-11"),
    "a voided December": lambda lobby: lobby.correct("rating/void", matchId="in-12"),
    "quarters": lambda lobby: rerate(lobby, "quarterly"),
    "no calendar": lambda lobby: rerate(lobby, "manual"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_no_correction_moves_a_final_season(club, new_lobby, travel, change):
    paid = club.read("rating/season/results", season=2)
    CHANGES[change](club)
    assert (seasons(club), club.differences()) == ([NOVEMBER, DECEMBER, RUNNING], [])
    assert club.read("rating/season/results", season=2) == paid
    refused(club.ask("rating/season/finalize", season=3), 409)
    travel(2041, 1, 10)
    copy = new_lobby()
    copy.import_file(club.command("export_matches"))
    assert (seasons(copy), copy.rating("bo")) == (seasons(club), club.rating("bo"))


def test_seasons_before_a_final_one_fit_into_their_numbers(new_lobby, travel):
    lobby = new_lobby(seasonLength="monthly")
    travel(2041, 1, 9)
    for month in (8, 10, 12):
        file_late(lobby, month)
    lobby.correct("rating/season/finalize", season=3)
    file_late(lobby, 7)
    assert [row[2] for row in seasons(lobby)] == [day(8), day(11), day(1), None]
    assert (seasons(lobby)[2], lobby.differences()) == ((3, day(12), day(1), True), [])


def test_a_season_that_is_renumbered_while_its_request_waits_is_not_made_final(new_lobby, travel):
    lobby = new_lobby(seasonLength="monthly")
    travel(2041, 1, 9)
    file_late(lobby, 12)
    lobby.play("x", "y", playedAt=day(10))
    job = lobby.ask("rating/season/finalize", season=1).json()["job"]
    run_waiting_jobs()
    assert "renumbered the seasons" in Job.objects.get(pk=job).error
    assert not FinalSeason.objects.exists()


def test_a_file_cannot_bring_a_final_season_that_does_not_fit(club):
    line = {"kind": "final", "season": 3, "closedAt": day(10), "at": day(10), "rows": []}
    with pytest.raises(CommandError, match="does not fit with this playlist's final season"):
        club.import_file(json.dumps(line))


def test_the_search_of_a_final_season_finds_a_player_who_has_no_rating_left(club):
    Playlist.objects.update(published=True)
    club.correct("rating/void", matchId="in-11")
    page = club.client.get(f"{home(club)}seasons/1/", {"q": "ann"})
    assert [row.player.name for row in page.context["rows"]] == ["Ann"]
    assert "Ann" in text_of(page)


def test_an_upgrade_gives_renumbered_final_seasons_their_numbers_back(club):
    finals = list(FinalSeason.objects.all())
    FinalSeason.objects.all().delete()
    file_late(club, 10)
    for final in finals:
        final.opened_at = final.previous_close = None
    FinalSeason.objects.bulk_create(finals)
    assert seasons(club)[0] == (1, day(10), day(11), True)

    import_module("ratings.migrations.0034_fix_final_seasons").fix_final_seasons(apps, None)
    replay_what_migrations_dropped()
    assert (seasons(club), club.differences()) == ([NOVEMBER, DECEMBER, RUNNING], [])


def test_closing_a_season_without_matches_resets_nobody_again(new_lobby):
    lobby = new_lobby(seasonReset="soft")
    lobby.play("a", "b")
    lobby.close_season()
    after_one_reset = lobby.rating("a")
    lobby.close_season()
    assert (lobby.rating("a"), lobby.differences()) == (after_one_reset, [])
    copy = new_lobby()
    copy.import_file(lobby.command("export_matches"))
    assert copy.rating("a") == after_one_reset

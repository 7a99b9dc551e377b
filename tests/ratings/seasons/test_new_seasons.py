"""Soft resets, placement games in each season, and presets."""

import pytest
from pytest import approx

from playlists.models import Playlist
from playlists.presets import PRESETS
from tests.support.lobby import refused
from tests.support.pages import home, text_of


def seed(lobby, **ratings):
    rows = [{"player": key, "rating": rating, "deviation": 50, "games": 99} for key, rating in ratings.items()]
    lobby.correct("rating/seed", players=rows)


@pytest.mark.parametrize(("carry", "rating", "deviation"), [(0.75, 1950, 125), (0, 1500, 350), (1, 2100, 50)])
def test_a_soft_reset_moves_everybody_toward_the_start(new_lobby, carry, rating, deviation):
    lobby = new_lobby(seasonReset="soft", seasonCarry=carry)
    seed(lobby, absent=2100)
    won = lobby.play("a", "b")["ratings"]["a"]["rating"]
    lobby.close_season()
    absent = lobby.ratings("absent")["absent"]
    assert (absent["rating"], absent["deviation"]) == (rating, deviation)
    assert lobby.rating("a") == approx(1500 + carry * (won - 1500))
    assert [row["rating"] for row in lobby.board(season=1)] == [won, approx(3000 - won)]
    assert lobby.history("absent")[0]["kind"] == "season"
    assert [season["reset"] for season in lobby.read("rating/seasons")["seasons"]] == ["soft", None]
    assert lobby.differences() == []


def test_a_reset_that_a_void_removes_is_taken_back_from_absent_players_too(new_lobby, travel):
    travel(2040, 1, 5)
    lobby = new_lobby(seasonReset="soft", seasonLength="monthly")
    seed(lobby, absent=2100)
    travel(2040, 1, 9)
    lobby.play("a", "b", matchId="only")
    travel(2040, 2, 2)
    lobby.command("recompute")
    assert lobby.rating("absent") == 1800
    lobby.correct("rating/void", matchId="only")
    assert (lobby.rating("absent"), lobby.differences()) == (2100, [])


def test_each_later_season_has_its_own_placement_games(new_lobby, staff_of):
    lobby = new_lobby(placementGames=1, seasonPlacementGames=2)
    assert not lobby.play("a", "b")["standings"]["a"]["provisional"]
    lobby.close_season()
    assert [row["rank"] for row in lobby.board()] == [None, None]
    assert [lobby.play("a", other)["standings"]["a"]["provisional"] for other in "bc"] == [True, False]
    seed(lobby, vet=900)
    assert [(row["player"], row["rank"]) for row in lobby.board()[:3]] == [("a", 1), ("vet", 2), ("c", None)]
    placed = [event["data"]["player"] for event in lobby.read("events")["events"] if event["type"] == "player.placed"]
    assert placed == ["a", "b", "a"]
    lobby.close_season()
    assert [row["rank"] for row in lobby.board(season=2)] == [1, None, None]
    assert "you also need 2 rated games in each season" in text_of(staff_of(lobby).get(f"{home(lobby)}how/"))


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_gives_a_new_playlist_its_settings_and_then_does_nothing(new_lobby, preset):
    lobby = new_lobby(preset=preset, minParticipation=0.5)
    assert lobby.playlist().rules.settings().items() >= (PRESETS[preset].settings | {"minParticipation": 0.5}).items()
    lobby.define(seasonLength="manual")
    assert lobby.define(preset="duel") == {"ok": True, "created": 0, "updated": 0}


def test_an_unknown_preset_is_named(lobby):
    assert "preset must be one of team" in refused(
        lobby.post("rating/define", {"playlists": [{"id": "x", "preset": "y"}]}), 400
    )


def test_the_admin_asks_what_a_playlist_is_for(lobby, staff):
    form = {"owner": lobby.owner.pk, "name": "New", "teams": 2, "team_size": 5, "visibility": "private"}

    def add(**fields):
        return staff.post("/admin/playlists/playlist/add/", form | fields)

    assert "Say what the playlist is for" in text_of(add(slug="a"))
    add(slug="b", preset="team")
    add(slug="c", preset="none")
    add(slug="d", preset="team", model="elo_performance")
    rules = [Playlist.objects.get(slug=slug).rules for slug in "bcd"]
    assert [(each.model, each.season_reset) for each in rules] == [
        ("adaptive_team", "soft"),
        ("glicko2_team", "none"),
        ("elo_performance", "soft"),
    ]
    assert rules[2].divisions[0].name == "I"

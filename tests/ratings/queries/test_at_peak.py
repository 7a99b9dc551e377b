"""A player is at their peak by playing, and never because a reset or a floor put them there."""

import pytest

from tests.support.pages import player_page, text_of


def at_peak(lobby, **query):
    return {row["player"] for row in lobby.board(**query) if row["atPeak"]}


@pytest.fixture
def after_a_reset(new_lobby):
    """The player "last" has 0 wins and 16 losses, and the reset lifts them to the start rating."""
    lobby = new_lobby(model="margin_league")
    lobby.owner.playlists.update(published=True)
    for _ in range(8):
        for winner, loser in (("top", "middle"), ("top", "last"), ("middle", "last")):
            lobby.play(winner, loser)
    lobby.close_season()
    return lobby


def test_a_reset_puts_nobody_at_their_peak(after_a_reset, client):
    assert at_peak(after_a_reset) == set()
    assert "At peak" not in text_of(client.get(player_page(after_a_reset, "last")))
    assert at_peak(after_a_reset, season=1) == {"top", "middle"}, "both ended the old season on a winning high"


def test_a_win_after_the_reset_does(after_a_reset):
    after_a_reset.play("last", "middle")
    assert at_peak(after_a_reset) == {"last"}


def test_a_loss_that_costs_nothing_does_not(new_lobby):
    lobby = new_lobby(model="elo_performance", placementGames=1)
    lobby.correct("rating/adjust", player="floored", rating=100)
    lobby.play("winner", "floored")
    assert lobby.rating("floored") == 100
    assert at_peak(lobby) == {"winner"}


def test_a_second_place_that_gains_rating_does(new_lobby):
    lobby = new_lobby(placementGames=1)
    lobby.play(*"abcd")
    assert at_peak(lobby) == {"a", "b"}


def test_a_peak_outlasts_a_season_that_ends_without_a_reset(new_lobby):
    lobby = new_lobby(placementGames=1)
    lobby.play("a", "b")
    lobby.close_season()
    assert at_peak(lobby) == {"a"}

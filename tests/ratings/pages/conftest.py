import pytest

from tests.support.pages import named


@pytest.fixture
def new_lobby(new_lobby):
    def published(**playlist):
        lobby = new_lobby(**playlist)
        lobby.owner.playlists.update(published=True)
        return lobby

    return published


@pytest.fixture
def at_the_floor(new_lobby):
    """A reset puts Bo on the rating floor, where Bo loses the match "floor"."""
    lobby = new_lobby(model="elo_performance", seasonReset="squish", seasonBand=[100, 200], regularGames=1)
    lobby.play(named("Ann"), named("Bo"))
    lobby.play("c", "d", placements=[1, 1])
    lobby.close_season()
    lobby.play("ann", "bo", matchId="floor")
    return lobby

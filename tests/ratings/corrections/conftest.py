import pytest


@pytest.fixture
def new_twins(new_lobby, travel):
    """Twin playlists age alike only if their matches are filed in the same second."""

    def at_one_instant(**playlist):
        twins = new_lobby(**playlist), new_lobby(**playlist)
        travel(2040, 1, 9)
        return twins

    return at_one_instant

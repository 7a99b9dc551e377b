import pytest

from ratings.models import Rating
from tests.support.admin import match_url, player_url
from tests.support.marks import only_once

pytestmark = only_once


@pytest.fixture(autouse=True)
def _one_match(lobby):
    lobby.play("a", "b", matchId="one")


def test_only_a_players_name_can_be_edited(lobby, staff):
    staff.post(player_url("a", "change"), {"name": "Ann", "key": "stolen"})
    assert lobby.board()[0].items() >= {"player": "a", "name": "Ann"}.items()


def test_a_player_can_be_erased(lobby, staff):
    staff.post(player_url("a", "change"), {"name": "Ann"})
    staff.post(player_url("a", "erase"))
    assert lobby.board()[0].items() >= {"player": None, "name": None}.items()


@pytest.mark.parametrize("view", ["change", "delete"])
def test_a_rating_can_only_be_read(staff, view):
    assert staff.post(f"/admin/ratings/rating/{Rating.objects.first().pk}/{view}/", {"post": "yes"}).status_code == 403


@pytest.mark.parametrize("view", ["change", "delete"])
def test_a_match_can_only_be_read(staff, view):
    assert staff.post(match_url("one", view), {"post": "yes"}).status_code == 403

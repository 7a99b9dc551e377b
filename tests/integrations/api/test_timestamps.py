import time

import pytest

from tests.support.lobby import match, refused


@pytest.mark.parametrize(("offset", "way"), [(-330, "behind"), (330, "ahead of")])
def test_a_wrong_clock_is_a_408_so_that_the_lobby_keeps_its_result(lobby, offset, way):
    now = int(time.time())
    for response in (
        lobby.post("rating/submit", match("a", "b", ts=now + offset)),
        lobby.get("rating/playlists", ts=now + offset),
    ):
        assert way in refused(response, 408, "clock_skew")
        assert abs(response.json()["serverTime"] - now) < 30


def test_a_ts_in_milliseconds_is_a_400_that_says_so(lobby):
    assert "milliseconds" in refused(lobby.post("rating/submit", match("a", "b", ts=time.time() * 1000)), 400)


@pytest.mark.parametrize("ts", ["nan", "inf", "soon", ""])
def test_a_ts_that_is_no_number_is_named(lobby, ts):
    assert refused(lobby.get("me", ts=ts), 400).startswith("ts ")

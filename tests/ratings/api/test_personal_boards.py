"""Around me, my friends, and my profile."""

import pytest

from tests.support.lobby import refused


@pytest.fixture
def tied(new_lobby):
    """Twenty winners share rank 1, and twenty losers rank 21."""
    lobby = new_lobby(placementGames=1)
    lobby.play([f"w{n:02}" for n in range(20)], [f"l{n:02}" for n in range(20)])
    return lobby


def test_a_page_is_centred_on_a_player_however_many_tie_with_them(tied):
    keys = [row["player"] for row in tied.board()]
    answer = tied.read("rating/leaderboard", around=keys[12], limit=5)
    assert [(row["player"], row["rank"]) for row in answer["rows"]] == [(key, 1) for key in keys[10:15]]
    assert (answer["offset"], answer["self"]["player"]) == (10, keys[12])


def test_nobody_stands_around_a_stranger(tied):
    assert tied.board(around="stranger") == []


def test_friends_come_in_the_boards_order_with_its_ranks(tied):
    rows = tied.board(players="l03, stranger,w07,w07")
    assert [(row["player"], row["rank"]) for row in rows] == [("w07", 1), ("l03", 21)]


def test_no_friends_is_no_rows(tied):
    assert tied.board(players="") == []


def test_friends_can_be_read_in_a_past_season(tied):
    tied.close_season()
    tied.play("l03", "w07")
    assert [(row["player"], row["games"]) for row in tied.board(players="l03", season=1)] == [("l03", 1)]


def test_a_merged_key_is_answered_as_it_was_sent(tied):
    tied.correct("player/merge", **{"from": "w07", "into": "new"})
    assert [row["player"] for row in tied.board(players="w07")] == ["w07"]
    assert tied.read("player/profile", player="w07")["playlists"]["ranked"]["player"] == "w07"


@pytest.mark.parametrize("query", [{"around": "a", "players": "b"}, {"around": "a", "offset": 5}])
def test_two_ways_to_choose_rows_are_refused(lobby, query):
    assert "around or players" in refused(lobby.get("rating/leaderboard", playlist="ranked", **query), 400)


def test_a_profile_has_the_boards_row_for_each_playlist_played(tied):
    for slug in ("duels", "unplayed"):
        tied.define(id=slug)
    tied.play("l03", "w07", playlist="duels")
    expected = {
        slug: tied.read("rating/leaderboard", playlist=slug, players="l03")["rows"][0] for slug in ("ranked", "duels")
    }
    assert tied.read("player/profile", player="l03")["playlists"] == expected


def test_a_stranger_has_an_empty_profile(lobby):
    assert lobby.read("player/profile", player="stranger")["playlists"] == {}

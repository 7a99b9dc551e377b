import pytest

from ratings.queries import boards
from tests.support.lobby import refused


@pytest.fixture
def ladder(new_lobby):
    """Ranked: a 1300, b and c 1200, d 900, e 800. Provisional: p 2500, q 700."""
    lobby = new_lobby(model="elo_performance", placementGames=1)
    lobby.play("a b c", "d e", placements=[1, 1])
    for key, rating in zip("abcdepq", (1300, 1200, 1200, 900, 800, 2500, 700), strict=True):
        lobby.ask("rating/adjust", player=key, rating=rating)
    lobby.correct("rating/adjust", player="a", delta=0)
    return lobby


def places(rows):
    return [(row["player"], row["rank"]) for row in rows]


def test_every_page_is_a_slice_of_one_ranking(ladder):
    # Ties share a rank, and provisional players come last.
    expected = [("a", 1), ("b", 2), ("c", 2), ("d", 4), ("e", 5), ("p", None), ("q", None)]
    for offset in range(9):
        for limit in (1, 2, 100):
            assert places(ladder.board(offset=offset, limit=limit)) == expected[offset : offset + limit]


def test_the_total_includes_provisional_players(ladder):
    assert ladder.read("rating/leaderboard")["total"] == 7


def test_the_callers_own_row(ladder):
    answer = ladder.read("rating/leaderboard", player="c", limit=1)
    assert answer["self"] == {
        "rank": 2,
        "player": "c",
        "name": None,
        "score": 1200,
        "rating": 1200,
        "deviation": 30,
        "games": 1,
        "wins": 0,
        "losses": 0,
        "draws": 1,
        "division": "IV",
        "provisional": False,
        "gamesToPlace": 0,
        "publicId": ladder.owner.players.get(key="c").public_id,
        "inactive": False,
        "banned": False,
        "hidden": False,
        "atPeak": True,
        "season": {"games": 1, "wins": 0, "losses": 0, "draws": 1},
    }


def test_a_stranger_has_no_row_of_their_own(ladder):
    assert ladder.read("rating/leaderboard", player="stranger")["self"] is None


def test_a_row_names_its_division(ladder):
    divisions = {row["player"]: row["division"] for row in ladder.board()}
    assert [divisions[key] for key in "adp"] == ["IV", "V", "I"]


def test_a_row_says_whether_it_is_at_its_peak(ladder):
    at_peak = {row["player"]: row["atPeak"] for row in ladder.board()}
    assert [at_peak[key] for key in "adp"] == [True, False, False]


def test_a_change_of_placement_games_shows_at_once(ladder):
    ladder.define(placementGames=0)
    assert places(ladder.board(limit=2)) == [("p", 1), ("a", 2)]


def test_glicko_orders_by_rating_less_twice_the_deviation(new_lobby):
    lobby = new_lobby(placementGames=0, divisions=[{"name": "Proven", "from": 1100}])
    for _ in range(8):
        lobby.play("steady", "rival", placements=[1, 1])
    lobby.play("lucky", "unlucky")
    rows = lobby.board()
    assert [(row["rank"], row["division"]) for row in rows[:3]] == [(1, "Proven"), (1, "Proven"), (3, None)]
    assert rows[2]["rating"] > rows[0]["rating"]
    assert all(row["score"] == row["rating"] - 2 * row["deviation"] for row in rows)


def test_with_many_sides_only_first_place_wins(lobby):
    lobby.play("a", "b", "c")
    lobby.play("a", "b", "c", placements=[1, 1, 3])
    records = {row["player"]: (row["wins"], row["losses"], row["draws"]) for row in lobby.board()}
    assert records == {"a": (1, 0, 1), "b": (0, 1, 1), "c": (0, 2, 0)}


def test_only_a_large_boards_total_is_cached(lobby, monkeypatch):
    monkeypatch.setattr(boards, "LARGE_BOARD", 3)
    totals = []
    for pair in ("ab", "cd", "ef"):
        lobby.play(*pair)
        totals.append(lobby.read("rating/leaderboard")["total"])
    assert totals == [2, 4, 4]


@pytest.mark.parametrize("query", [{"limit": 101}, {"limit": "x"}, {"offset": -1}, {"season": 0}, {"player": "a b"}])
def test_a_bad_query_is_named(lobby, query):
    assert refused(lobby.get("rating/leaderboard", playlist="ranked", **query), 400).startswith(*query)


def test_a_public_id_leads_to_the_players_page_under_any_of_their_keys(lobby, client):
    public_id = lobby.play("ann", "bo")["standings"]["ann"]["publicId"]
    assert lobby.read("rating/leaderboard")["page"] is None
    lobby.owner.playlists.update(published=True)
    lobby.play("old", "cy")
    lobby.correct("player/merge", **{"from": "old", "into": "ann"})
    board = lobby.read("rating/leaderboard", player="old")
    assert lobby.play("old", "bo")["standings"]["old"]["publicId"] == board["self"]["publicId"] == public_id
    assert lobby.read("player/profile", player="old")["publicId"] == public_id
    assert client.get(f"{board['page']}players/{public_id}/").status_code == 200

    lobby.owner.players.filter(key="ann").update(hidden=True)
    assert lobby.read("rating/leaderboard", player="ann")["self"]["publicId"] is None

"""Who stands where, against the plain rule applied to every row."""

import random

import pytest

from ratings.queries import boards
from ratings.queries.boards import Board
from tests.support.clock import DAY
from tests.support.lobby import result


def ranks(lobby, **query):
    return {row["player"]: (row["rank"], row["inactive"]) for row in lobby.board(**query)}


@pytest.fixture
def left_behind(new_lobby):
    """The champion wins 12 games, and others play a year later."""
    lobby = new_lobby(placementGames=1)
    lobby.import_file([result("champion", "a", playedAt=hour * 3600) for hour in range(12)])
    lobby.import_file([result("b", "a", matchId="later", playedAt=365 * DAY)])
    return lobby


def test_a_player_who_stays_away_is_listed_last_without_a_rank(left_behind):
    assert list(ranks(left_behind).items()) == [("b", (1, False)), ("a", (2, False)), ("champion", (None, True))]


def test_an_inactive_player_keeps_their_rating_and_is_neither_provisional_nor_at_peak(left_behind):
    row = left_behind.board()[-1]
    assert (row["rating"], row["provisional"], row["atPeak"]) == (
        left_behind.history("champion")[0]["after"],
        False,
        False,
    )


def test_the_next_match_brings_the_rank_back(left_behind):
    left_behind.play("champion", "a")
    assert ranks(left_behind)["champion"] == (1, False)


def test_voiding_the_latest_match_brings_the_rank_back(left_behind):
    left_behind.correct("rating/void", matchId="later")
    assert ranks(left_behind)["champion"] == (1, False)


def test_zero_days_is_never(left_behind):
    left_behind.define(inactiveAfterDays=0)
    assert ranks(left_behind)["champion"] == (1, False)


def test_a_closed_season_ranks_all_who_played_in_it(left_behind):
    left_behind.close_season()
    assert ranks(left_behind, season=1)["champion"] == (1, False)


@pytest.mark.parametrize(("seconds", "inactive"), [(90 * DAY, False), (90 * DAY + 1, True)])
def test_the_days_count_back_from_the_latest_match(lobby, seconds, inactive):
    lobby.import_file([result("a", "b", playedAt=-seconds), result("c", "d", playedAt=0)])
    assert ranks(lobby)["a"][1] == inactive


def test_a_seeded_player_has_missed_nothing(new_lobby):
    lobby = new_lobby(placementGames=0)
    lobby.play("a", "b")
    lobby.correct("rating/adjust", player="seed", rating=3000)
    assert ranks(lobby)["seed"] == (1, False)


@pytest.fixture(params=["small", "large", "large with few active"])
def mixed(request, new_lobby, monkeypatch):
    """A board with ties in each of its parts, and the places that the rule gives."""
    monkeypatch.setattr(boards, "LARGE_BOARD", 1000 if request.param == "small" else 1)
    monkeypatch.setattr(boards, "FEW_ACTIVE", 1000 if "few" in request.param else 1)
    lobby, dice = new_lobby(model="elo_performance", kFactor=2, placementGames=2), random.Random(3)
    lobby.import_file(
        [result(*(f"p{n}" for n in dice.sample(range(36), 2)), playedAt=day * 4 * DAY) for day in range(45)]
    )
    lobby.correct("rating/adjust", player="seed", rating=1000)
    board = Board(lobby.playlist())

    def part(row):
        return 2 if row.games and row.last_played < (44 * 4 - 90) * DAY else int(row.games < 2)

    rows = sorted(board.rows, key=lambda row: (part(row), -row.score, row.player_id))
    assert {part(row) for row in rows} == {0, 1, 2}
    return board, [
        (row.player_id, None if part(row) else 1 + sum(not part(each) and each.score > row.score for each in rows))
        for row in rows
    ]


def shown(places):
    return [(place.row.player_id, place.rank) for place in places]


def test_every_page_is_a_slice_of_the_board(mixed):
    board, expected = mixed
    for offset in range(len(expected) + 2):
        assert shown(board.page(offset, 4)) == expected[offset : offset + 4]


@pytest.mark.slow
@pytest.mark.parametrize("limit", [1, 4, 5, 100])
def test_a_page_around_a_player_is_centred_and_full(mixed, limit):
    board, expected = mixed
    for position, (player, _) in enumerate(expected):
        start = max(0, min(position - limit // 2, len(expected) - limit))
        offset, places = board.around(player, limit)
        assert (offset, shown(places)) == (start, expected[start : start + limit])


def test_chosen_players_have_their_ranks_on_the_whole_board(mixed):
    board, expected = mixed
    for step in (1, 2, 3, 7):
        chosen = expected[step - 1 :: step]
        assert shown(board.places_of([player for player, _ in reversed(chosen)])) == chosen

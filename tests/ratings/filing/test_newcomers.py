"""Where a newcomer starts: below the average, or from their rating on another playlist."""

import pytest

from tests.support.api import erase, predict
from tests.support.lobby import succeeded

RULES = {"model": "adaptive_team", "newcomerGap": 300, "startsFromShare": 0.5, "startsFromGap": 100}


@pytest.fixture
def lobby(new_lobby):
    """Ann is 400 above the start in duels."""
    lobby = new_lobby(**RULES)
    duels = [{"id": "ranked", "startsFrom": "duels"}, {"id": "duels"}]
    assert "refused" not in succeeded(lobby.post("rating/define", {"playlists": duels}))
    lobby.correct("rating/seed", playlist="duels", players=[{"player": "ann", "rating": 1900, "games": 50}])
    return lobby


def first_rating(lobby, key):
    return lobby.history(key)[-1]["before"]


def test_a_matchmaker_is_told_each_start_before_the_first_match(lobby):
    ann, stranger = map(lobby.ratings("ann,stranger").get, ("ann", "stranger"))
    assert [(row["rating"], row["games"]) for row in (ann, stranger)] == [(1600, 0), (1200, 0)]
    assert ann["deviation"] < stranger["deviation"]
    assert predict(lobby, "ann", "stranger")["win"][0] > 0.75
    lobby.play("ann", "stranger")
    assert [first_rating(lobby, key) for key in ("ann", "stranger")] == [1600, 1200]


def test_a_start_outlives_its_match_and_any_change_elsewhere(lobby, new_lobby):
    lobby.play("ann", "bo", matchId="first")
    lobby.play("bo", "ann")
    lobby.correct("rating/adjust", playlist="duels", player="ann", rating=1000)
    lobby.correct("rating/void", matchId="first")
    assert (first_rating(lobby, "ann"), lobby.differences()) == (1600, [])
    lobby.correct("player/merge", **{"from": "ann", "into": "anna"})
    assert (first_rating(lobby, "anna"), lobby.differences()) == (1600, [])

    erase(lobby, player="anna")
    copy, export = new_lobby(), lobby.command("export_matches")
    for _ in range(2):
        copy.import_file(export)
    assert ([row["rating"] for row in copy.board()], copy.differences()) == (
        [row["rating"] for row in lobby.board()],
        [],
    )


def test_a_late_first_result_has_its_start_too(lobby, travel):
    travel(2040, 1, 1)
    lobby.play("bo", "cy")
    lobby.play("ann", "bo", playedAt=lobby.history("bo")[0]["at"] - 60)
    lobby.correct("rating/adjust", player="cy", delta=1)
    assert (first_rating(lobby, "ann"), lobby.differences()) == (1600, [])


def test_practice_gives_back_the_gap_and_no_more(new_lobby):
    lobby = new_lobby(**RULES)
    lobby.import_file(
        [
            {"sides": [[{"player": "a"}], [{"player": "b"}]], "placements": [1, 1], "playedAt": 1_700_000_000 + n}
            for n in range(120)
        ]
    )
    assert lobby.rating("a") == pytest.approx(1500)


@pytest.mark.parametrize("source", ["ranked", "nowhere"])
def test_it_starts_only_from_another_playlist_that_exists(lobby, source):
    answer = succeeded(lobby.post("rating/define", {"playlists": [{"id": "ranked", "startsFrom": source}]}))
    assert "another playlist" in answer["refused"][0]["reason"]

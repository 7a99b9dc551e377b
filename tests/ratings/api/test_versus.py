from tests.support.lobby import refused, result


def versus(lobby, player="a", other="b"):
    answer = lobby.read("rating/versus", player=player, other=other)
    return [
        tuple(answer[kind][each] for each in ("games", "wins", "losses", "draws")) for kind in ("against", "together")
    ]


def test_it_counts_matches_against_and_together_apart(lobby):
    for sides in (("a", "b"), ("a c", "b"), ("b", "a"), ("c", "a b"), ("a", "c")):
        lobby.play(*sides)
    lobby.play("a", "b", placements=[1, 1])
    assert versus(lobby) == [(4, 2, 1, 1), (1, 0, 1, 0)]
    assert versus(lobby, "b", "a") == [(4, 1, 2, 1), (1, 0, 1, 0)]


def test_among_many_sides_finishing_ahead_is_a_win(lobby):
    lobby.play("c", "a", "b")
    assert versus(lobby)[0] == (1, 1, 0, 0)


def test_a_leaver_loses_to_those_who_stayed(lobby):
    lobby.play([{"player": "a", "leaver": True}, "c"], "b")
    assert (versus(lobby)[0], versus(lobby, "b", "a")[0]) == ((1, 0, 1, 0), (1, 1, 0, 0))


def test_a_match_that_rated_only_one_of_them_does_not_count(lobby):
    lobby.play("a", ["c", {"player": "b", "participation": 0.1}])
    assert versus(lobby) == versus(lobby, "b", "a") == [(0, 0, 0, 0)] * 2


def test_it_follows_voids_amendments_and_merges(lobby):
    for match_id, sides in {"voided": "ab", "amended": "ab", "merged": ("old", "b")}.items():
        lobby.play(*sides, matchId=match_id)
    lobby.correct("rating/void", matchId="voided")
    lobby.correct("rating/amend", matchId="amended", **result("a b", "c"))
    lobby.correct("player/merge", **{"from": "old", "into": "a"})
    assert versus(lobby) == [(1, 1, 0, 0), (1, 1, 0, 0)]


def test_a_stranger_has_met_nobody(lobby):
    lobby.play("a", "c")
    assert versus(lobby) == [(0, 0, 0, 0)] * 2


def test_nobody_meets_themselves(lobby):
    lobby.play("a", "b")
    assert "same player" in refused(lobby.get("rating/versus", playlist="ranked", player="a", other="a"), 400)

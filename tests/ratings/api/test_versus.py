import random

import pytest

from ratings.queries.rivalries import head_to_head, rivals_and_partners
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


@pytest.mark.parametrize("seed", range(4))
def test_the_outcomes_give_the_same_record_as_reading_every_match(lobby, seed):
    dice = random.Random(seed)
    lobby.define(leaverTakesLoss=seed < 2)
    for _ in range(80):
        seats = [{"player": key, "leaver": dice.random() < 0.15} for key in dice.sample("abcdef", 6)]
        sides = [seats[index::count] for count in [dice.choice([2, 3])] for index in range(count)]
        lobby.play(*sides, placements=[dice.randint(1, 3) for _ in sides])
    a, b = (lobby.owner.players.get(key=key).pk for key in "ab")
    against, together = rivals_and_partners(lobby.playlist(), a, 80)
    assert head_to_head(lobby.playlist(), a, b) == (against[b], together[b])

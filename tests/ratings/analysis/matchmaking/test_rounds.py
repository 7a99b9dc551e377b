"""Simulated club nights."""

import random
from collections import Counter
from itertools import combinations
from statistics import fmean

import pytest

from ratings.analysis.forecasts.calibration import RAW
from ratings.analysis.forecasts.predicting import Entrants
from ratings.analysis.matchmaking.rounds import pair_up, who_sits_out
from ratings.models.nights import Round
from ratings.models.standings import Standing
from tests.support.engines import engine

RATINGS = [random.Random(player).gauss(1500, 200) for player in range(20)]


def night(attendance, tables, side_size):
    """`attendance` has the players who are present for each round."""
    rounds = []
    for present in map(list, attendance):
        resting = who_sits_out(present, 2 * side_size * min(tables, len(present) // (2 * side_size)), rounds)
        playing = [player for player in present if player not in resting]
        entrants = Entrants(
            engine("margin_league"), RAW, 0, [Standing(RATINGS[player], 30.0, 0.06) for player in playing], None
        )
        earlier = [sides for each in rounds for sides in each.matches]
        rounds.append(Round(0, pair_up(entrants, playing, side_size, earlier), resting))
        assert sorted(rounds[-1].playing + resting) == sorted(present)
    return rounds


@pytest.mark.parametrize(("tables", "side_size"), [(3, 2), (3, 1), (5, 1), (1, 2)])
def test_of_14_players_nobody_sits_out_twice_before_everybody_has_once(tables, side_size):
    rests = Counter(dict.fromkeys(range(14), 0))
    for drawn in night([range(14)] * 15, tables, side_size):
        rests.update(drawn.resting)
        assert max(rests.values()) - min(rests.values()) <= 1


def test_somebody_who_comes_late_plays_at_once_and_owes_no_rests():
    rounds = night([range(14)] * 9 + [range(15)] * 5, tables=3, side_size=2)
    assert 14 in rounds[9].playing
    assert [14 in drawn.resting for drawn in rounds].count(True) == 1


def test_in_doubles_nobody_has_a_partner_twice_and_the_sides_are_even():
    matches = [sides for drawn in night([range(14)] * 7, tables=3, side_size=2) for sides in drawn.matches]
    partners = Counter(frozenset(side) for sides in matches for side in sides)
    assert max(partners.values()) == 1

    def gap(first, second):
        return abs(fmean(RATINGS[player] for player in first) - fmean(RATINGS[player] for player in second))

    by_chance = fmean(gap(four[::3], four[1:3]) for four in combinations(range(14), 4))
    assert fmean(gap(*sides) for sides in matches) < 0.6 * by_chance


def test_in_singles_nobody_has_an_opponent_twice():
    rounds = night([range(14)] * 9, tables=3, side_size=1)
    assert max(Counter(frozenset(a + b) for drawn in rounds for a, b in drawn.matches).values()) == 1


def test_a_club_in_which_half_sit_out_does_not_split_in_two():
    assert len({frozenset(drawn.playing) for drawn in night([range(12)] * 10, tables=3, side_size=1)}) > 4

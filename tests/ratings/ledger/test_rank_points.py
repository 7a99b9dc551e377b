"""The arithmetic of rank points, under every model."""

import random
from copy import deepcopy
from itertools import count, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ratings.analysis.forecasts.stakes import stakes
from ratings.engines.base import Result, Seat, Stats
from ratings.ledger.applying import Position, apply_match, apply_soft_reset
from ratings.ledger.rank_points import target
from ratings.models.standings import Standing
from tests.support.engines import engine
from tests.support.lobby import MODELS

every_model = pytest.mark.parametrize("model", MODELS)
DIVISIONS = [{"name": f"From {start}", "from": start} for start in range(0, 3100, 100)]


def with_points(model, **settings):
    return engine(model, rankPoints=True, **settings)


def settled(player, rating=1500.0, points=None, model="glicko2_team"):
    """A regular whose points are at their target, unless they are given."""
    deviation = 60.0 if with_points(model).tracks_uncertainty else 30.0
    standing = Standing(rating, deviation, 0.06, games=200, wins=100, losses=100, player_id=player, season=1)
    standing.score = points or round(target(with_points(model), standing))
    return standing


def play(rules, standings, sides, placements=None, at=0, **details):
    """Return each player's change in points."""
    seats = [[each if isinstance(each, Seat) else Seat(each) for each in side] for side in sides]
    result = Result(seats, placements or list(range(len(sides))), **details)
    rows = apply_match(rules, result, standings, Position(1, 1, at * 10**6, 1, 1))
    return {row.player_id: row.score - row.score_before for row in rows}


@st.composite
def lobbies(draw, model):
    rules = with_points(
        model,
        pointsPerWin=draw(st.sampled_from([1, 3, 20, 20, 1000])),
        divisions=DIVISIONS,
        demotionMargin=draw(st.sampled_from([0, 15])),
        marginWeight=1,
        statWeights={"kills": 1},
        statStyle=100,
        newcomerGap=300,
        pointsOffset=draw(st.sampled_from([0, -70, 150])),
        partyAdvantage=80,
        roleAdvantage={"home": 90},
    )
    number = min(rules.rules.max_sides, draw(st.sampled_from([2, 2, 3, 5, 64])))
    dice = random.Random(draw(st.integers(0, 10**6)))
    ids = count()
    sides = [
        [Seat(next(ids), party=dice.choice([None, 1])) for _ in range(dice.randint(1, 3 if number < 64 else 2))]
        for _ in range(number)
    ]
    standings = {}
    for player in range(next(ids)):
        rating = rules.nearest_valid_rating(dice.gauss(1500, dice.choice([20, 600])))
        standings[player] = settled(player, rating, max(2, round(dice.gauss(rating, dice.choice([60, 600])))), model)
    return rules, Result(sides, [0] * number, roles=["home", *[""] * (number - 1)]), standings, dice


@every_model
@given(data=st.data())
def test_a_win_pays_a_loss_costs_and_the_change_is_the_stake_of_the_place(model, data):
    rules, match, standings, dice = data.draw(lobbies(model))
    at_stake = {player: both.of_the_score for player, both in stakes(rules, match, standings, 10**6, 1).items()}
    for stake in at_stake.values():
        places = stake.places or [stake.win, stake.loss]
        assert places[0] == stake.win > 0 > stake.loss == places[-1]
        assert all(better >= worse for better, worse in pairwise(places))
        assert max(map(abs, places)) <= 2 * rules.rules.points_per_win

    # Neither the time, the score nor the stats were known beforehand.
    placements = dice.sample(range(len(match.sides)), len(match.sides))
    for seat in (seat for side in match.sides for seat in side):
        seat.stats = Stats(kills=dice.randint(0, 30))
    scores = [1 + dice.random() + 5 * (64 - place) for place in placements]
    changes = play(rules, standings, match.sides, placements, at=10**8, scores=scores, roles=match.roles)
    for side, place in zip(match.sides, placements, strict=True):
        for player in (seat.player for seat in side):
            stake, after = at_stake[player], standings[player]
            assert changes[player] == (stake.places or [stake.win, stake.loss])[place]
            promised = {0: stake.division_after_win, len(placements) - 1: stake.division_after_loss}
            if place in promised:
                assert rules.rules.division(after.score, after.held) == promised[place]


@every_model
@given(data=st.data())
def test_a_tie_is_never_better_than_the_place_above_or_worse_than_the_place_below(model, data):
    rules, match, standings, _ = data.draw(lobbies(model))
    rivals = [2 * place + 1 for place in range(len(match.sides) - 1)][:4]
    sides = match.sides[: len(rivals) + 1]
    paid = [play(rules, deepcopy(standings), sides, [own, *rivals])[0] for own in range(2 * len(rivals) + 1)]
    assert paid == sorted(paid, reverse=True)


def test_the_formula():
    standings = {0: settled(0, points=1340), 1: settled(1, 1600)}
    # The chance is 0.3645. So 40 × 0.6355 = 25.4, and a tenth of the 100 points to the target is 10 more.
    assert play(with_points("glicko2_team"), standings, [[0], [1]]) == {0: 35, 1: -25}


@every_model
def test_points_begin_at_the_target_when_the_placement_games_end(model):
    rules = with_points(model, placementGames=3)
    standings = {}
    scores = []
    for _ in range(3):
        play(rules, standings, [[0], [1]])
        scores.append(standings[0].score)
    assert scores == [0, 0, round(target(rules, standings[0]))]
    assert (standings[0].peak, standings[0].day_change) == (scores[-1], 0)


def test_points_never_run_out():
    standings = {0: settled(0, 70, points=3), 1: settled(1, 70)}
    assert [play(with_points("glicko2_team"), standings, [[1], [0]])[0] for _ in range(2)] == [-2, 0]


def test_a_part_of_a_match_pays_a_part():
    standings = {player: settled(player) for player in range(4)}
    sides = [[Seat(0, 0.5), 1], [Seat(2, 0.26), Seat(3, 0.1)]]
    assert play(with_points("glicko2_team"), standings, sides) == {0: 10, 1: 20, 2: -6, 3: 0}


def test_a_substitute_does_not_make_a_side_the_favourite():
    standings = {player: settled(player, model="adaptive_team") for player in range(5)}
    assert play(with_points("adaptive_team"), standings, [[0, Seat(1, 0.5), Seat(2, 0.5)], [3, 4]])[0] == 20


@pytest.mark.parametrize(
    ("settings", "placements", "expected"),
    [
        ({}, [1, 0], [-30, -20, -10, 20]),
        ({}, [0, 1], [-30, 20, 20, -20]),
        ({"leaverPenalty": 25, "leaverRelief": 0}, [1, 0], [-45, -20, 0, 20]),
        ({"leaverTakesLoss": False}, [1, 0], [0, -20, -20, 20]),
    ],
)
def test_a_leaver_pays_more_and_those_whom_they_abandoned_pay_less(settings, placements, expected):
    standings = {player: settled(player) for player in range(6)}
    leaver, their_friend, stranger = Seat(0, 0.05, True, party=1), Seat(1, party=1), Seat(2)
    changes = play(
        with_points("glicko2_team", **settings), standings, [[leaver, their_friend, stranger], [3, 4, 5]], placements
    )
    assert [changes[player] for player in range(4)] == expected


@every_model
@pytest.mark.parametrize("loser_leaves", [False, True])
def test_two_friends_gain_nothing_by_taking_turns(model, loser_leaves):
    rules = with_points(model, driftPerMatch=10)
    standings = {player: settled(player, model=model) for player in range(2)}
    before = standings[0].score + standings[1].score
    for turn in range(200):
        play(rules, standings, [[turn % 2], [Seat(1 - turn % 2, leaver=loser_leaves)]])
    assert standings[0].score + standings[1].score <= before + 2


@every_model
def test_two_friends_gain_nothing_if_one_of_them_leaves_each_lost_match(model):
    def together_after(one_leaves):
        standings = {player: settled(player, model=model) for player in range(4)}
        for turn in range(200):
            is_lost = turn % 2 == 1
            friends = [Seat(0, party=1), Seat(1, leaver=is_lost and one_leaves, party=1)]
            play(with_points(model), standings, [friends, [2, 3]], [is_lost, not is_lost])
        return standings[0].score, standings[1].score

    (stayer, leaver), honest = together_after(True), together_after(False)
    assert stayer <= honest[0]
    assert leaver < honest[1]


def farmed(model):
    """Return the rules, the standings and each win's pay, after 300 wins over a weak second account."""
    rules = with_points(model, driftPerMatch=13)
    standings = {0: settled(0, 1800, model=model), 1: settled(1, 1000, model=model)}
    return rules, standings, [play(rules, standings, [[0], [1]])[0] for _ in range(300)]


@pytest.mark.parametrize("model", ["adaptive_team", "glicko2_team", "elo_performance"])
def test_beating_a_weak_second_account_pays_little_more_than_the_one_point_that_every_win_pays(model):
    _, _, paid = farmed(model)
    assert set(paid[50:]) == {1}
    assert sum(paid) - len(paid) <= 110


@every_model
def test_what_a_second_account_paid_drains_away_in_even_matches(model):
    rules, standings, _ = farmed(model)
    honest = {0: settled(0, 1800, model=model)}
    for ladder in (standings, honest):
        for turn in range(100):
            ladder[2] = settled(2, 1800, model=model)
            play(rules, ladder, [[0], [2]], [turn % 2, 1 - turn % 2])
    assert standings[0].score - honest[0].score <= rules.rules.points_per_win


def test_a_reset_moves_the_points_alone_and_leaves_out_those_who_have_none():
    regular, newcomer = settled(0, 1800, points=1750), Standing(1700.0, 200.0, 0.06, games=3)
    [row] = apply_soft_reset(with_points("glicko2_team"), [regular, newcomer], Position(1, 1, 0, 0, 2))
    # A newcomer's target is 1500 − 350.
    assert (row.score, row.peak, row.rating, row.deviation) == (1450, 1450, 1800, 60)

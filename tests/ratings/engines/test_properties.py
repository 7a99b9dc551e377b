"""What holds of every model, for any input within the API's bounds."""

import math
from functools import cache
from itertools import count, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.inspect import FloatType, type_info

from ratings.analysis.forecasts.predicting import odds
from ratings.engines.base import LOSS, WIN, Result, Seat, Skill, Stats
from ratings.ledger.applying import Position, apply_squish
from ratings.models.standings import Standing
from tests.support.engines import engine
from tests.support.lobby import MODELS

pytestmark = pytest.mark.slow

every_model = pytest.mark.parametrize("model", MODELS)
NOW = 1_800_000_000
ROLE = st.sampled_from(["home", "away", ""])
STAT = st.floats(0, 1e6)
STATS = st.none() | st.builds(Stats, STAT, STAT, STAT, st.dictionaries(st.just("caps"), st.floats(-1e9, 1e9)))
SHARE = st.just(1.0) | st.floats(0, 1)
PARTY = st.none() | st.integers(1, 2)


@cache
def settings_of(model):
    """Each of its numbers at its default, at a bound, or anywhere between."""

    def values(field):
        kind = field.type
        low = math.nextafter(kind.gt, 1) if kind.ge is None else kind.ge
        return st.sampled_from([field.default, low, kind.le]) | st.floats(low, kind.le)

    numbers = [field for field in type_info(type(engine(model).rules)).fields if isinstance(field.type, FloatType)]
    points, weight = (
        st.sampled_from([-1000, 1000]) | st.floats(-1000, 1000),
        st.sampled_from([-10, 10]) | st.floats(-10, 10),
    )
    by_role = st.dictionaries(ROLE.filter(bool), points)
    by_name = {
        "roleAdvantage": by_role,
        "roleAdvantageByMap": st.dictionaries(st.just("harbour"), by_role),
        "statWeights": st.dictionaries(st.sampled_from(["kills", "adr", "caps"]), weight),
    }
    return st.fixed_dictionaries({field.encode_name: values(field) for field in numbers} | by_name)


@st.composite
def matches(draw, model, max_sides=6):
    rules = engine(model, leaverTakesLoss=draw(st.booleans()), **draw(settings_of(model)))
    sizes = draw(st.lists(st.integers(1, 4), min_size=2, max_size=min(max_sides, rules.rules.max_sides)))
    ids = count()
    sides = [
        [Seat(next(ids), draw(SHARE), draw(st.booleans()), draw(STATS), draw(PARTY)) for _ in range(size)]
        for size in sizes
    ]
    score = STAT if model == "elo_performance" else st.floats(-1e6, 1e6)
    result = Result(
        sides,
        [draw(st.integers(0, 3)) for _ in sides],
        draw(st.none() | st.lists(score, min_size=len(sides), max_size=len(sides))),
        map=draw(st.sampled_from([None, "harbour"])),
        roles=[draw(ROLE) for _ in sides],
    )
    skills = {
        player: Skill(
            rules.nearest_valid_rating(draw(st.floats(-1e5, 1e5))),
            draw(st.floats(30, 350)),
            draw(st.floats(0.001, 0.1)),
            wins=draw(st.integers(0, 20)),
            games=draw(st.integers(0, 120)),
            last_played=draw(st.integers(-NOW, NOW + 5)),
        )
        for player in result.players()
    }
    return rules, result, skills


@every_model
@given(data=st.data())
def test_results_are_finite(model, data):
    rules, result, skills = data.draw(matches(model))
    for move in rules.rate(result, skills, NOW).values():
        assert math.isfinite(move.rating)
        assert 30 <= move.deviation <= 350
        assert 0 < move.volatility <= 0.1
        assert all(math.isfinite(figure) for figure in move.figures.values() if isinstance(figure, float))


@every_model
@given(data=st.data())
def test_forecasts_are_probabilities(model, data):
    rules, result, skills = data.draw(matches(model))
    forecast = odds(rules, rules.place([rules.strength_as_played(side, skills, NOW) for side in result.sides], result))
    assert sum(forecast.win) == pytest.approx(1)
    assert 0 <= forecast.quality <= 1


@every_model
@given(data=st.data())
def test_the_order_of_listing_changes_nothing(model, data):
    rules, result, skills = data.draw(matches(model))
    order = data.draw(st.permutations(range(len(result.sides))))
    shuffled = Result(
        [data.draw(st.permutations(result.sides[index])) for index in order],
        [result.placements[index] for index in order],
        result.scores and [result.scores[index] for index in order],
        map=result.map,
        roles=[result.roles[index] for index in order],
    )
    assert rules.rate(shuffled, skills, NOW) == rules.rate(result, skills, NOW)


@every_model
@given(data=st.data())
def test_a_two_sided_result_never_moves_a_rating_the_wrong_way(model, data):
    rules, result, skills = data.draw(matches(model, max_sides=2))
    for player, move in rules.rate(result, skills, NOW).items():
        assert move.outcome != WIN or move.rating >= skills[player].rating
        assert move.outcome != LOSS or move.rating <= skills[player].rating


@every_model
@given(players=st.lists(st.tuples(st.floats(-5000, 9000), st.floats(30, 350), st.integers(1, 9)), max_size=12))
def test_a_squish_never_swaps_two_regulars_or_two_guests(model, players):
    rules = engine(model, seasonReset="squish")
    board = [
        Standing(rules.nearest_valid_rating(rating), deviation, 0.06, season_games=games, player_id=player)
        for player, (rating, deviation, games) in enumerate(sorted(players))
    ]
    for standing in board:
        standing.score = rules.score(standing.rating, standing.deviation)
    groups = [[each for each in board if (each.season_games >= 5) == regular] for regular in (True, False)]
    apply_squish(rules, board, Position(1, 1, 0, 0, 2))
    assert all(lower.rating <= higher.rating for group in groups for lower, higher in pairwise(group))
    assert [each.score for each in board] == pytest.approx([rules.score(each.rating, each.deviation) for each in board])

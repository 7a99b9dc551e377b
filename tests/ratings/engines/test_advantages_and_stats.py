"""How roles, parties and stats move ratings where the rules count them."""

from statistics import correlation, fmean

import msgspec
import pytest
from pytest import approx

from ratings.engines.advantages import party_share
from ratings.engines.base import Result, Seat, Skill, Stats
from ratings.filing.submissions import Lineup
from ratings.ledger.applying import Position, apply_match
from tests.support.engines import engine
from tests.support.histories import in_teams

WEIGHTS = {"caps": 0.5, "deaths": -0.5}


def gain(rules, result, ratings=None):
    skills = {
        player: Skill((ratings or {}).get(player, 1500), 100, 0.06, wins=20, games=20) for player in result.players()
    }
    return rules.rate(result, skills, 0)[1].rating - skills[1].rating


def doubles(party=None, **fields):
    return Result([[Seat(1, party=party), Seat(2, party=party)], [Seat(3), Seat(4)]], [1, 2], **fields)


@pytest.mark.parametrize(
    ("parties", "share"), [([1] * 5, 1), ([1, 1, 1, 2, 2], 0.4), ([1, 1, None, None, None], 0.1), ([1, 2], 0), ([1], 0)]
)
def test_a_side_gets_the_share_of_its_pairs_who_came_together(parties, share):
    assert party_share(parties) == share


@pytest.mark.parametrize("model", ["adaptive_team", "elo_performance"])
def test_a_party_counts_as_that_many_points(model):
    with_party = gain(engine(model, partyAdvantage=120), doubles(party=1))
    assert with_party == approx(gain(engine(model), doubles(party=1), {1: 1620, 2: 1620}))
    assert with_party < gain(engine(model, partyAdvantage=120), doubles())


@pytest.mark.parametrize(("played_on", "points"), [(None, 90), ("docks", 90), ("harbour", -40), ("arena", 0)])
def test_a_role_counts_as_the_points_of_its_map_or_else_the_playlists(played_on, points):
    rules = engine(
        "adaptive_team", roleAdvantage={"home": 90}, roleAdvantageByMap={"harbour": {"away": 40}, "arena": {}}
    )
    stronger = dict.fromkeys((1, 2), 1500 + points)
    assert gain(rules, doubles(roles=["home", "away"], map=played_on)) == approx(gain(rules, doubles(), stronger))


def replay(rules, lines):
    """Rate the matches, and yield the standings after each."""
    standings = {}
    for line in lines:
        lineup = msgspec.convert(line, Lineup)
        apply_match(
            rules, lineup.result({key: key for key in lineup.player_keys()}), standings, Position(0, 0, 0, 0, 1)
        )
        yield standings


def matches_until_accurate(rules):
    lines, skill = in_teams(2500, stat_noise=1.5, players=60)
    for number, standings in enumerate(replay(rules, lines)):
        if (
            len(standings) == len(skill)
            and correlation([*skill.values()], [standings[key].rating for key in skill]) > 0.8
        ):
            return number
    raise AssertionError("The ratings never became accurate.")


def test_stats_that_follow_skill_make_ratings_accurate_sooner():
    with_stats = matches_until_accurate(engine("adaptive_team", statWeights=WEIGHTS))
    assert 4 * with_stats < matches_until_accurate(engine("adaptive_team"))


@pytest.mark.parametrize("wins_in_ten", [0, 3])
def test_a_player_who_pads_a_stat_while_losing_does_not_climb(wins_in_ten):
    lines, _ = in_teams(200, stat_noise=1, players=30)
    for number, line in enumerate(lines):
        line["sides"][0][0] = {"player": "padder", "stats": {"caps": 1000, "deaths": 0}}
        line["placements"] = [1, 2] if number % 10 >= 10 - wins_in_ten else [2, 1]
    ratings = [standings["padder"].rating for standings in replay(engine("adaptive_team", statWeights=WEIGHTS), lines)]
    assert max(ratings) < 1500
    assert ratings[-1] < 1400


def test_only_a_full_match_beside_team_mates_is_read():
    rules = engine("adaptive_team", statWeights={"kills": 1})
    first = [Seat(1, stats=Stats(9)), Seat(2, stats=Stats(1)), Seat(3, 0.5, stats=Stats(0)), Seat(4)]
    result = Result([first, [Seat(5, stats=Stats(20))]], [1, 2])
    moves = rules.rate(result, dict.fromkeys(result.players(), rules.newcomer()), 0)
    assert [player for player, move in moves.items() if "statBonus" in move.figures] == [1, 2]
    assert moves[1].rating > moves[4].rating > moves[2].rating > 1500


def test_stats_do_not_drain_the_ratings():
    lines, _ = in_teams(2000, stat_noise=1.5, players=60)
    *_, standings = replay(engine("adaptive_team", statWeights=WEIGHTS), lines)
    assert fmean(standing.rating for standing in standings.values()) == approx(1500, abs=40)

"""The engine in a small simulated game, whose lobbies are formed from its ratings."""

from dataclasses import replace
from statistics import fmean

import pytest

from benchmarks.closed_loop.game import run
from benchmarks.closed_loop.ours import Ladderkeep
from benchmarks.closed_loop.peers import OpenSkillWithWeights, PerfectKnowledge, TrueSkill
from benchmarks.closed_loop.points import WithSeasonEnds
from benchmarks.closed_loop.worlds import FIVES, WITH_STATS, WORLDS
from integrations.times import NEVER
from ratings.analysis.tuning import self_tuning
from ratings.analysis.tuning.trial import Trial

SMALL = replace(FIVES, matches=1500, players=200)


def test_better_knowledge_makes_fairer_matches():
    raters = [PerfectKnowledge(SMALL), Ladderkeep(SMALL, **WITH_STATS), OpenSkillWithWeights(SMALL), TrueSkill(SMALL)]
    lopsided = [run(SMALL, rater, seed=1).lopsided for rater in raters]
    assert lopsided == sorted(lopsided)


def test_with_styles_a_support_comes_back_toward_their_skill():
    def error(style):
        world = replace(SMALL, matches=3000, stats={"impact": (1, 1, 1.3)})
        rater = Ladderkeep(world, **WITH_STATS, statStyle=style)
        people = {}
        rate = rater.rate
        rater.rate = lambda result, sides, at: (
            people.update((one.id, one) for side in sides for one in side),
            rate(result, sides, at),
        )
        run(world, rater, seed=1)
        people = {pk: one for pk, one in people.items() if one.games > 100}
        errors = {one.id: rater.rating(one) - one.skill for one in people.values()}
        return fmean(errors.values()) - fmean(errors[one.id] for one in people.values() if one.biases["impact"] < -1)

    assert 0 < error(280) < 0.85 * error(0)


@pytest.mark.parametrize("sides", [2, 8, 64])
def test_deviations_are_honest_in_a_field_of_any_size(sides):
    world = replace(
        WORLDS["royale of 60"], sides=sides, queue=128, players=256, matches=6400 // sides, matches_a_day=999
    )
    assert 0.88 < run(world, Ladderkeep(world, autoTune=False), seed=1).covered < 0.99


def test_points_follow_skill_through_four_seasons():
    world = replace(SMALL, matches=3000, matches_a_day=3000 / 360)
    rater = WithSeasonEnds(world, **WITH_STATS)
    run(world, rater, seed=1)
    assert len(rater.season_ends) == 4
    for end in rater.season_ends[1:]:
        assert end.points_and_skill > end.rating_and_skill - 0.03
    assert len(rater.season_ends[-1].divisions) == 6
    leads = [end.mean_points - end.mean_skill for end in rater.season_ends[1:]]
    assert max(leads) - min(leads) < 60


def test_tuning_keeps_the_points_from_rising_as_a_new_game_matures(monkeypatch):
    monkeypatch.setattr(self_tuning, "_fitted", lambda ledger, own, *_: self_tuning.Tuned(own, "", [], 0))

    def rise(**settings):
        world = replace(WORLDS["duels"], matches=8000, matches_a_day=8000 / 360, players=200)
        rater = WithSeasonEnds(world, marginWeight=0.2, marginScale=3.3, **settings)
        run(world, rater, seed=1)
        means = [end.mean_points for end in rater.season_ends]
        return max(means) - min(means)

    assert rise() < rise(pointsLevel=0) / 2


def test_stats_that_the_first_fit_shows_clearly_need_only_do_better_on_the_few_later_matches():
    world = replace(FIVES, matches=300, matches_a_day=30)
    rater = Ladderkeep(world)
    run(world, rater, seed=3)
    tuned = self_tuning.tuned_rules(rater.ledger, rater.versions[-1].rules, (), rater.ledger.rows[-1].at)
    assert tuned.rules.stat_weights["impact"] > 0
    assert tuned.reason.startswith("New settings count the stats, and gave better chances for the latest 90 matches")


def test_a_first_tuning_weighs_the_score_before_it_could_prove_its_worth():
    world = replace(SMALL, matches=300, stats={})
    rater = Ladderkeep(world)
    run(world, rater, seed=5)
    rules = rater.versions[-1].rules
    assert Trial(rater.ledger, NEVER - 1, rules, [rules]).tune(rules).rules.margin_weight > 0

"""Every kind of correction, in any order and waiting together, with a plain model of bans, voids and final seasons."""

import os

import pytest

from ratings.corrections.kinds.base import KINDS
from ratings.models import Correction
from tests.support.jobs import tick
from tests.support.lobby import MODELS
from tests.support.story import ACTIONS, CORRECTIONS, Story, arrive, final_results

SEEDS = int(os.environ.get("ANY_MIX_SEEDS", 4))


def test_a_story_can_make_every_kind():
    assert ACTIONS.keys() == KINDS.keys() == set(Correction.Kind.values)


def assert_it_agrees_with_the_model(story):
    lobby = story.lobby
    arrive(lobby, story.now, story.travel)
    # A ban whose job waited until after its end is lifted by the worker's next look.
    tick()
    for event in story.matches():
        stored = lobby.read("rating/match", matchId=event.body["matchId"])["match"]
        assert stored["voidedBy"] == sorted({cause.by for cause in event.voided})
    for player in lobby.owner.players.filter(key__in=story.people):
        ends = [
            ban.until
            for ban in story.standing_bans()
            if story.person(ban.person) == story.person(story.people[player.key])
        ]
        until = None if None in ends or not ends else max(ends).timestamp()
        assert (player.person.banned, player.person.ban_ends_in_seconds) == (bool(ends), until)
    seasons = lobby.read("rating/seasons")["seasons"]
    assert {
        season["number"]: final_results(lobby, season["number"]) for season in seasons if season["final"]
    } == story.finals
    assert lobby.differences() == []


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(SEEDS))
def test_bans_voids_and_final_seasons_agree_with_a_plain_model(new_lobby, travel, seed):
    story = Story(f"every kind {seed}", MODELS[seed % len(MODELS)], new_lobby, travel)
    story.lobby.define(seasonLength="monthly")
    for action in ["play"] * 9 + ["import_file", "close"]:
        story.step(action)
    actions = [*CORRECTIONS, "ban", "unban", "finalize", "finalize", "merge", "merge", "play", "play"]
    for _ in range(2):
        for action in story.dice.sample(actions, len(actions)):
            story.step(action)
            if story.dice.random() < 0.1:
                assert_it_agrees_with_the_model(story)
        assert_it_agrees_with_the_model(story)
    # A result that is dated back may still come after every other, and players who have met cannot be merged.
    for kind in ("late", "merge"):
        for _ in range(50):
            if not Correction.objects.filter(kind=kind).exists():
                story.step(kind)
    assert_it_agrees_with_the_model(story)
    assert set(Correction.objects.values_list("kind", flat=True)) == KINDS.keys()

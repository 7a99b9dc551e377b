"""Whatever is done to a playlist, it equals a fresh one that is given only the corrected history, live."""

import os
from datetime import timedelta

import pytest

from tests.support.lobby import MODELS
from tests.support.storage import unseen_rows
from tests.support.story import Story, final_results

pytestmark = pytest.mark.slow

# Raise it after a change to the replay.
SEEDS = int(os.environ.get("ANY_MIX_SEEDS", 3))


def boards(lobby):
    seasons = lobby.read("rating/seasons")["seasons"]
    return [
        (
            season["to"],
            season["matches"],
            sorted(repr(row | {"player": 0}) for row in lobby.board(season=season["number"])),
        )
        for season in seasons
    ]


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("seed", range(SEEDS))
def test_it_equals_a_fresh_playlist_given_only_the_corrected_history(new_lobby, travel, model, seed):
    story = Story(f"{model} {seed}", model, new_lobby, travel, rank_points=seed % 3 != 1)
    for steps in (12, 14, 18):
        for _ in range(steps):
            story.step()
        fresh = story.told_afresh()
        assert boards(story.lobby) == boards(fresh)
        for key, name in story.people.items():
            assert story.lobby.history(key) == fresh.history(story.person(name))
        assert (story.lobby.differences(), unseen_rows()) == ([], {})
    assert len(story.done) >= 9

    copy = new_lobby()
    travel(*(story.now + timedelta(seconds=1)).timetuple()[:6])
    copy.import_file(story.lobby.command("export_matches"))
    for lobby in (story.lobby, copy):
        assert {season: final_results(lobby, season) for season in story.finals} == story.finals
    assert boards(copy) == boards(story.lobby)
    assert all(copy.history(key) == story.lobby.history(key) for key in story.people)

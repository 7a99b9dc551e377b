"""The rebuild beside live traffic."""

import pytest

from ratings.corrections.rebuild import rebuilding
from ratings.corrections.rebuild.building import Build
from tests.support.jobs import request_rerate, run_waiting_jobs


def test_readers_see_the_old_ratings_until_publishing(lobby, midway):
    lobby.play("a", "b", matchId="one")
    old = lobby.ratings("a b")
    seen = []
    midway(lambda: seen.append((lobby.ratings("a b"), lobby.differences())))
    lobby.correct("rating/void", matchId="one")
    assert seen == [(old, [])]


def test_a_match_filed_meanwhile_is_kept_under_the_rules_of_its_time(lobby, midway):
    lobby.play("a", "b", matchId="one")

    def meanwhile():
        lobby.define(minParticipation=0.9)
        lobby.play("b", ["c", {"player": "d", "participation": 0.5}])

    midway(meanwhile)
    lobby.correct("rating/void", matchId="one")
    assert {row["player"]: round(row["rating"]) for row in lobby.board()} == {"b": 1662, "c": 1338}
    assert lobby.differences() == []


@pytest.mark.parametrize(
    ("traffic", "rounds"), [([6, 5, 4, 5, 3, 2, 1, 9, 9], 8), ([2, 2, 3, 4, 5, 6, 7], 5)], ids=["gaining", "behind"]
)
def test_a_rebuild_chases_filing_only_while_it_gains(lobby, midway, monkeypatch, traffic, rounds):
    monkeypatch.setattr(rebuilding, "ENTRIES_WHILE_LOCKED", 1)
    lobby.play("a", "b", matchId="one")
    waiting = list(traffic)
    publish = Build.publish

    def file_the_next_round():
        if waiting:
            for _ in range(waiting.pop(0)):
                lobby.play("a", "b")
            midway(file_the_next_round)

    def publish_with_filing_locked_out(build):
        waiting.clear()
        publish(build)

    monkeypatch.setattr(Build, "publish", publish_with_filing_locked_out)
    midway(file_the_next_round)
    lobby.correct("rating/void", matchId="one")
    assert lobby.ratings("a")["a"]["games"] == sum(traffic[:rounds])
    assert lobby.differences() == []


def test_a_define_during_a_re_rating_does_not_bring_the_old_model_back(lobby, midway):
    lobby.play("a", "b")
    request_rerate(lobby, model="elo_performance")
    midway(lambda: (lobby.define(tau=1), lobby.play("c", "d")))
    run_waiting_jobs()
    assert (lobby.rating("a"), lobby.rating("c"), lobby.play("e", "f")["changes"]["e"]) == (1032, 1032, 32)
    assert lobby.differences() == []


def test_a_re_rating_that_no_longer_fits_fails_alone(lobby, midway):
    job = request_rerate(lobby, model="margin_league")
    midway(lambda: lobby.define(teams=3))
    lobby.correct("rating/adjust", player="a", delta=1)
    assert "teams cannot be 3" in lobby.read(f"jobs/{job.pk}")["error"]


def test_a_merge_reaches_a_playlist_that_the_key_first_plays_on_meanwhile(lobby, midway):
    lobby.play("old", "b")
    midway(lambda: (lobby.define(id="late"), lobby.play("old", "b", playlist="late")))
    lobby.correct("player/merge", **{"from": "old", "into": "new"})
    assert lobby.board(playlist="late")[0]["player"] == "new"
    assert lobby.differences("late") == []


def test_a_define_after_a_queued_re_rating_is_kept(lobby):
    lobby.play("a", "b")
    request_rerate(lobby, tau=0.3)
    lobby.define(tau=0.9, placementGames=2)
    lobby.play("b", "a")
    run_waiting_jobs()
    rules = lobby.playlist().rules
    assert (rules.tau, rules.placement_games, lobby.differences()) == (0.9, 2, [])

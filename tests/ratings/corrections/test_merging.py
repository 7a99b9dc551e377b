import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.jobs import run_waiting_jobs
from tests.support.lobby import refused, succeeded


def merge(lobby, source, target):
    return lobby.correct("player/merge", **{"from": source, "into": target})


def ask_to_merge(lobby, source, target):
    return lobby.ask("player/merge", **{"from": source, "into": target})


@pytest.fixture
def merged(new_twins):
    """A lobby where "old" is merged into "new", and a twin that only ever knew "new"."""
    lobby, one_key = new_twins()
    for each, old in ((lobby, "old"), (one_key, "new")):
        each.define(id="other")
        each.play([{"player": old, "name": "Ann"}], "b", matchId="one")
        each.play("new", "c")
        each.play("b", old, playlist="other")
    merge(lobby, "old", "new")
    return lobby, one_key


@pytest.fixture
def three_keys(lobby):
    for key in "abc":
        lobby.play(key, "rival")


@pytest.fixture
def keys_that_met(lobby):
    lobby.play("a", "b", matchId="against")
    lobby.play(["a", {"player": "b", "participation": 0}], "c", matchId="together")


def test_a_merge_reaches_every_playlist(merged):
    lobby, one_key = merged
    for playlist in ("ranked", "other"):
        assert lobby.board(playlist=playlist) == one_key.board(playlist=playlist)


def test_the_old_key_files_as_the_new(merged):
    lobby, one_key = merged
    assert lobby.play("old", "b")["ratings"]["old"] == one_key.play("new", "b")["ratings"]["new"]
    assert lobby.differences() == []


def test_a_resend_under_the_old_key_answers_the_new_ones_rating(merged):
    lobby, _ = merged
    assert lobby.play("old", "b", matchId="one")["ratings"]["old"] == lobby.ratings("new")["new"]


def test_the_old_key_reads_the_new_ones_history(merged):
    lobby, _ = merged
    lobby.play("old", "b")
    assert lobby.history("old") == lobby.history("new")


def test_the_callers_own_row_keeps_the_key_that_was_asked_for(merged):
    lobby, _ = merged
    assert lobby.read("rating/leaderboard", player="old")["self"]["player"] == "old"


def test_a_match_keeps_the_key_that_it_was_filed_with(merged):
    lobby, _ = merged
    assert lobby.read("rating/match", matchId="one")["match"]["sides"][0][0]["player"] == "old"


def test_a_match_between_merged_keys_rates_nobody(merged):
    lobby, _ = merged
    assert "merged" in lobby.play("old", "new")["unrated"]
    assert lobby.differences() == []


def test_the_same_merge_again_answers_the_first_job(lobby):
    lobby.play("old", "b")
    job = merge(lobby, "old", "new")
    assert succeeded(ask_to_merge(lobby, "old", "new"), 202)["job"] == job


def test_merges_chain(lobby, three_keys):
    merge(lobby, "a", "b")
    merge(lobby, "b", "c")
    assert [rating["games"] for rating in lobby.ratings("a b c").values()] == [3, 3, 3]


def test_a_merged_key_cannot_be_merged_elsewhere(lobby, three_keys):
    merge(lobby, "a", "b")
    refused(ask_to_merge(lobby, "a", "c"), 409, "already_merged")


def test_a_second_merge_of_one_key_is_refused_while_the_first_still_waits(lobby, three_keys):
    succeeded(ask_to_merge(lobby, "a", "b"), 202)
    refused(ask_to_merge(lobby, "a", "c"), 409, "already_merged")
    run_waiting_jobs()
    assert {key: rating["games"] for key, rating in lobby.ratings("b c").items()} == {"b": 2, "c": 1}


def test_merging_keys_that_met_is_refused_naming_the_matches(lobby, keys_that_met):
    assert "ranked/against, ranked/together" in refused(ask_to_merge(lobby, "a", "b"), 409)


def test_keys_that_met_only_in_voided_matches_can_be_merged(lobby, keys_that_met):
    lobby.ask("rating/void", matchId="against")
    lobby.correct("rating/void", matchId="together")
    assert merge(lobby, "a", "b")


def test_a_merged_key_whose_matches_were_all_voided_is_still_answered_the_start(lobby):
    lobby.play("old", "b", matchId="one")
    lobby.correct("rating/void", matchId="one")
    merge(lobby, "old", "new")
    assert lobby.ratings("old")["old"]["games"] == 0


def count_queries(action):
    with CaptureQueriesContext(connection) as queries:
        action()
    return len(queries)


@pytest.mark.parametrize("target_of", [lambda number: f"new{number}", lambda number: "new0"])
def test_the_merges_that_wait_do_not_slow_a_request_or_an_erasure(lobby, target_of):
    for number in range(42):
        lobby.play(f"old{number}", "b")
        lobby.play(f"new{number}", f"leaving{number}")

    def costs(number):
        return (
            count_queries(lambda: succeeded(ask_to_merge(lobby, f"old{number}", target_of(number)), 202)),
            count_queries(lambda: succeeded(lobby.post("player/erase", {"player": f"leaving{number}"}))),
        )

    costs(0)
    with_one_waiting = costs(1)
    for number in range(2, 41):
        ask_to_merge(lobby, f"old{number}", target_of(number))
    assert costs(41) == with_one_waiting


def test_an_erasure_spares_a_player_whose_waiting_merge_will_be_refused(lobby):
    lobby.play("old", "b")
    lobby.play("new", "b")
    ask_to_merge(lobby, "old", "new")
    lobby.play("old", "new")
    succeeded(lobby.post("player/erase", {"player": "new"}))
    assert lobby.ratings("old new").keys() == {"old"}

import pytest

from ratings.models import Correction
from ratings.worker.running import run_waiting_jobs
from tests.support.lobby import MODELS, ledger_rows, match, refused, result, succeeded


@pytest.fixture
def new_lobby(new_lobby, travel):
    """Twin playlists age alike only if their matches are filed in the same second."""

    def at_one_instant(**playlist):
        lobby = new_lobby(**playlist)
        travel(2040, 1, 9)
        return lobby

    return at_one_instant


@pytest.mark.parametrize("model", MODELS)
def test_voiding_the_first_of_a_chain_reaches_the_last_and_restoring_undoes_it(new_lobby, model):
    lobby, never = new_lobby(model=model), new_lobby(model=model)
    lobby.play("a", "b", matchId="first")
    for each in (lobby, never):
        each.play("b", "c")
        each.play("c", "d")
    original = lobby.board()
    lobby.correct("rating/void", matchId="first")
    assert lobby.board() == never.board() != original
    lobby.correct("rating/restore", matchId="first")
    assert lobby.board() == original


def test_a_player_whose_every_match_is_voided_is_answered_the_start(lobby):
    lobby.play("cheat", "b", matchId="one")
    lobby.play("c", ["d", {"player": "cheat", "participation": 0}])
    lobby.play("b", "c")
    lobby.correct("rating/void", player="cheat")
    start = {"rating": 1500, "deviation": 350, "volatility": 0.06, "games": 0, "last_played": 0}
    assert lobby.ratings("cheat d stranger") == {"cheat": start, "d": start}
    assert [row["player"] for row in lobby.board()] == ["b", "c"]
    resend = lobby.play("cheat", "b", matchId="one")
    assert (resend["duplicate"], resend["ratings"]["cheat"], resend["changes"]) == (True, start, {})
    lobby.correct("rating/restore", player="cheat")
    assert lobby.ratings("cheat")["cheat"]["games"] == 1


def test_an_amended_match_keeps_its_place_its_original_and_its_correction(lobby, new_lobby):
    right = new_lobby()
    lobby.play("a", "b", matchId="one")
    newcomer = [{"player": "x", "name": "Xan"}]
    right.play(newcomer, "a")
    for each in (lobby, right):
        each.play("a", "c")
    lobby.correct("rating/amend", matchId="one", **result(newcomer, "a"), reason="Wrong winner.")
    assert lobby.play("a", "b", matchId="one")["duplicate"]
    refused(lobby.post("rating/submit", match("x", "a", matchId="one")), 409)
    assert lobby.board() == right.board()
    assert lobby.ratings("b")["b"]["games"] == 0
    shown = lobby.read("rating/match", matchId="one")["match"]
    assert [side[0]["player"] for side in shown["sides"] + shown["original"]["sides"]] == ["x", "a", "a", "b"]
    [note] = shown["corrections"]
    assert (note["kind"], note["by"], note["reason"]) == ("amend", f"credential {lobby.credential.pk}", "Wrong winner.")


def test_an_amendment_survives_a_void_and_a_restore(lobby):
    lobby.play("a", "b", matchId="one")
    lobby.ask("rating/void", matchId="one")
    lobby.correct("rating/amend", matchId="one", **result("b", "a"))
    assert lobby.read("rating/match", matchId="one")["match"]["unrated"] == "The match is voided."
    lobby.correct("rating/restore", matchId="one")
    assert lobby.rating("b") > 1500


def test_archived_seasons_follow_the_corrected_ledger(lobby):
    lobby.play("a", "b", matchId="one")
    lobby.close_season()
    lobby.correct("rating/amend", matchId="one", **result("b", "a"))
    assert [row["player"] for row in lobby.board(season=1)] == ["b", "a"]


def test_a_retried_adjustment_applies_once_and_a_seed_needs_no_match(lobby):
    first, again = (succeeded(lobby.ask("rating/adjust", player="new", delta=25, nonce="n"), 202) for _ in range(2))
    assert again == {**first, "duplicate": True}
    assert lobby.read(f"jobs/{first['job']}.0")["state"] == "queued"
    run_waiting_jobs()
    assert lobby.ratings("new")["new"].items() >= {"rating": 1525, "deviation": 350, "games": 0}.items()


def test_an_adjustment_keeps_elos_floor(new_lobby):
    lobby = new_lobby(model="elo_performance")
    lobby.correct("rating/adjust", player="a", delta=-5000)
    assert (lobby.rating("a"), lobby.history("a")[0]["delta"]) == (100, -900)


@pytest.mark.parametrize(
    ("route", "body", "status", "error"),
    [
        ("rating/void", {}, 400, "matchId or player is required"),
        ("rating/void", {"matchId": "one", "player": "a"}, 400, "matchId or player is required, and not both"),
        ("rating/void", {"matchId": "one", "reason": ""}, 400, "reason must have at least 1 character"),
        ("rating/void", {"matchId": "none"}, 404, "This playlist has no match"),
        ("rating/restore", {"player": "nobody"}, 404, "No player"),
        ("rating/amend", {"matchId": "one", **result("x", "y", "z")}, 400, "sides must be two"),
        ("rating/adjust", {"player": "x"}, 400, "delta or rating is required"),
        ("rating/adjust", {"player": "x", "rating": 1e9}, 400, "rating must be at most 100000"),
        ("player/merge", {"from": "a", "into": "a"}, 400, "into must be another key"),
        ("player/merge", {"from": "nobody", "into": "x"}, 404, "No player has the key given as from"),
    ],
)
def test_a_bad_correction_is_refused_and_leaves_nothing(new_lobby, route, body, status, error):
    lobby = new_lobby(model="elo_performance")
    lobby.play("a", "b", matchId="one")
    before = ledger_rows()
    assert refused(lobby.ask(route, **body, nonce="n"), status).startswith(error)
    assert ledger_rows() == before


def test_after_a_merge_the_old_key_files_and_reads_as_the_new_on_every_playlist(lobby, new_lobby):
    one_key = new_lobby()
    for each, old in ((lobby, "old"), (one_key, "new")):
        each.define(id="other")
        each.play([{"player": old, "name": "Ann"}], "b", matchId="one")
        each.play("new", "c")
        each.play("b", old, playlist="other")
    job = lobby.correct("player/merge", **{"from": "old", "into": "new"})
    assert succeeded(lobby.ask("player/merge", **{"from": "old", "into": "new"}), 202)["job"] == job
    for playlist in ("ranked", "other"):
        assert lobby.board(playlist=playlist) == one_key.board(playlist=playlist)
    assert lobby.play("old", "b")["ratings"]["old"] == one_key.play("new", "b")["ratings"]["new"]
    assert lobby.play("old", "b", matchId="one")["ratings"]["old"] == lobby.ratings("new")["new"]
    assert lobby.history("old") == lobby.history("new")
    assert lobby.read("rating/leaderboard", player="old")["self"]["player"] == "old"
    assert lobby.read("rating/match", matchId="one")["match"]["sides"][0][0]["player"] == "old"
    assert "merged" in lobby.play("old", "new")["unrated"]
    assert lobby.differences() == []


def test_merges_chain(lobby):
    for key in "abc":
        lobby.play(key, "rival")
    lobby.correct("player/merge", **{"from": "a", "into": "b"})
    refused(lobby.ask("player/merge", **{"from": "a", "into": "c"}), 409, "already_merged")
    lobby.correct("player/merge", **{"from": "b", "into": "c"})
    assert [rating["games"] for rating in lobby.ratings("a b c").values()] == [3, 3, 3]


def test_merging_keys_that_met_is_refused_naming_the_matches(lobby):
    lobby.play("a", "b", matchId="against")
    lobby.play(["a", {"player": "b", "participation": 0}], "c", matchId="together")
    assert "ranked/against, ranked/together" in refused(lobby.ask("player/merge", **{"from": "a", "into": "b"}), 409)
    lobby.ask("rating/void", matchId="against")
    lobby.correct("rating/void", matchId="together")
    lobby.correct("player/merge", **{"from": "a", "into": "b"})


def test_a_correction_that_fails_in_its_job_takes_no_other_with_it(lobby):
    lobby.play("a", "x", matchId="voided")
    lobby.play("b", "y")
    void = lobby.ask("rating/void", matchId="voided").json()["job"]
    merge = lobby.ask("player/merge", **{"from": "a", "into": "b"}).json()["job"]
    lobby.play("a", "b", matchId="meanwhile")
    run_waiting_jobs()
    assert lobby.read(f"jobs/{void}")["state"] == "done"
    failure = lobby.read(f"jobs/{merge}")
    assert failure["state"] == "failed"
    assert "ranked/meanwhile" in failure["error"]
    assert Correction.objects.count() == 2
    assert lobby.differences() == []


def test_a_second_merge_of_one_key_is_refused_while_the_first_still_waits(lobby):
    for key in "abc":
        lobby.play(key, "rival")
    succeeded(lobby.ask("player/merge", **{"from": "a", "into": "b"}), 202)
    refused(lobby.ask("player/merge", **{"from": "a", "into": "c"}), 409, "already_merged")
    run_waiting_jobs()
    assert {key: rating["games"] for key, rating in lobby.ratings("b c").items()} == {"b": 2, "c": 1}


def test_a_merged_key_whose_matches_were_all_voided_is_still_answered_the_start(lobby):
    lobby.play("old", "b", matchId="one")
    lobby.correct("rating/void", matchId="one")
    lobby.correct("player/merge", **{"from": "old", "into": "new"})
    assert lobby.ratings("old")["old"]["games"] == 0

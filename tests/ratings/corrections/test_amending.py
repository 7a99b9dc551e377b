import pytest

from tests.support.lobby import match, refused, result


@pytest.fixture
def amended(new_twins):
    """A lobby whose first match is amended, and a twin that filed it rightly."""
    lobby, right = new_twins()
    lobby.play("a", "b", matchId="one")
    newcomer = [{"player": "x", "name": "Xan"}]
    right.play(newcomer, "a")
    for each in (lobby, right):
        each.play("a", "c")
    lobby.correct("rating/amend", matchId="one", **result(newcomer, "a"), reason="Wrong winner.")
    return lobby, right


@pytest.fixture
def amended_while_voided(lobby):
    lobby.play("a", "b", matchId="one")
    lobby.ask("rating/void", matchId="one")
    lobby.correct("rating/amend", matchId="one", **result("b", "a"))


def test_an_amended_match_keeps_its_place(amended):
    lobby, right = amended
    assert lobby.board() == right.board()


def test_a_player_who_is_amended_out_loses_the_game(amended):
    lobby, _ = amended
    assert lobby.ratings("b")["b"]["games"] == 0


def test_a_resend_is_compared_with_the_original(amended):
    lobby, right = amended
    assert lobby.play("a", "b", matchId="one")["duplicate"]
    refused(lobby.post("rating/submit", match("x", "a", matchId="one")), 409)
    assert lobby.board() == right.board()


def test_an_amended_match_shows_its_original(amended):
    lobby, _ = amended
    shown = lobby.read("rating/match", matchId="one")["match"]
    assert [side[0]["player"] for side in shown["sides"] + shown["original"]["sides"]] == ["x", "a", "a", "b"]


def test_an_amended_match_shows_its_correction(amended):
    lobby, _ = amended
    [note] = lobby.read("rating/match", matchId="one")["match"]["corrections"]
    assert (note["kind"], note["by"], note["reason"]) == ("amend", f"credential {lobby.credential.pk}", "Wrong winner.")


def test_amending_a_voided_match_leaves_it_voided(lobby, amended_while_voided):
    assert lobby.read("rating/match", matchId="one")["match"]["unrated"] == "The match is voided."


def test_a_restore_brings_back_the_amended_result(lobby, amended_while_voided):
    lobby.correct("rating/restore", matchId="one")
    assert lobby.rating("b") > 1500


def test_archived_seasons_follow_the_corrected_ledger(lobby):
    lobby.play("a", "b", matchId="one")
    lobby.close_season()
    lobby.correct("rating/amend", matchId="one", **result("b", "a"))
    assert [row["player"] for row in lobby.board(season=1)] == ["b", "a"]


@pytest.fixture
def moved(lobby):
    lobby.import_file([result("a", "b", matchId="one", playedAt=100), result("b", "a", matchId="two", playedAt=200)])
    lobby.correct("rating/amend", matchId="two", playedAt=50, **result("b", "a"))
    return lobby


def test_an_amendment_can_move_a_match_in_time(moved):
    assert [(entry["matchId"], entry["at"]) for entry in moved.history("a")] == [("one", 100), ("two", 50)]
    assert moved.differences() == []


def test_a_moved_match_keeps_its_original_time_also_through_an_export(moved, new_lobby):
    copy = new_lobby()
    copy.import_file(moved.command("export_matches"))
    for lobby in (moved, copy):
        shown = lobby.read("rating/match", matchId="two")["match"]
        assert (shown["playedAt"], shown["original"]["playedAt"]) == (50, 200)


def test_sending_back_the_time_that_was_shown_keeps_the_order_within_a_second(lobby):
    lobby.import_file([result("a", "b", matchId=name, playedAt=time) for name, time in (("one", 9.2), ("two", 9.7))])
    lobby.correct("rating/amend", matchId="two", playedAt=9, **result("b", "a"))
    assert [entry["matchId"] for entry in lobby.history("a")] == ["two", "one"]


def test_an_imported_match_keeps_its_rules_when_it_moves(new_lobby):
    lobby = new_lobby(model="elo_performance", kFactor=16)
    lobby.define(kFactor=64)
    lobby.import_file([result("a", "b", matchId="past", playedAt=1_600_000_000)])
    imported = lobby.rating("a")
    for played_at in (1_600_000_060, 1_600_000_000):
        lobby.correct("rating/amend", matchId="past", playedAt=played_at, **result("a", "b"))
        assert lobby.rating("a") == imported == 1064


def test_a_row_that_a_new_version_moves_keeps_its_rules(new_lobby):
    lobby = new_lobby(model="elo_performance", kFactor=16)
    lobby.define(kFactor=64)
    lobby.import_file("match_id,date,winner,loser\n1,2020-01-01,Ann,Bo\n")
    lobby.import_file("match_id,date,winner,loser\n1,2020-01-02,Ann,Bo\n", "--replace")
    assert [(row["rating"], row["games"]) for row in lobby.board()] == [(1064, 1), (936, 1)]

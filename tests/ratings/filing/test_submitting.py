import time

import pytest
from pytest import approx

from integrations import database
from ratings.models import Entry, Player
from tests.support.lobby import FIVE_KEYS, MODELS, ledger_rows, match, refused, stored_rows, succeeded


def test_a_first_win(lobby):
    answer = lobby.play("a", "b")
    assert answer.keys() == {"ok", "ratings", "changes"}
    assert answer["ratings"]["a"] == {
        "rating": approx(1662.3109, abs=0.0001),
        "deviation": approx(290.3190, abs=0.0001),
        "volatility": approx(0.0599997, abs=1e-7),
        "games": 1,
        "last_played": approx(time.time(), abs=30),
    }
    assert isinstance(answer["ratings"]["a"]["last_played"], int)
    assert answer["changes"] == approx({"a": 162.3109, "b": -162.3109}, abs=0.0001)
    assert lobby.ratings("a b") == answer["ratings"]


@pytest.mark.parametrize("model", MODELS)
def test_every_answer_has_the_five_keys(new_lobby, model):
    lobby = new_lobby(model=model)
    answers = [lobby.play("a", "b", matchId="one")["ratings"] for _ in range(2)] + [lobby.ratings("a stranger")]
    lobby.correct("rating/void", matchId="one")
    for ratings in (*answers, lobby.ratings("a")):
        assert "a" in ratings
        for rating in ratings.values():
            assert rating.keys() == FIVE_KEYS
            assert rating["volatility"] > 0


def test_it_takes_what_godot_sends(lobby):
    body = match([" 007 "], ["-x"], playlist=" ranked ", matchId=" m ", placements=[2.0, 1.0], newField={"a": 1})
    assert succeeded(lobby.post("rating/submit", body))["changes"]["007"] < 0
    assert lobby.read("rating/match", matchId="m")["match"]["placements"] == [2, 1]


def test_keys_are_case_sensitive(lobby):
    assert lobby.play("a", "A")["ratings"].keys() == {"a", "A"}


@pytest.mark.parametrize("model", MODELS)
def test_the_side_placed_first_wins_with_the_lower_score(new_lobby, model):
    assert new_lobby(model=model).play("a", "b", scores=[3, 10])["changes"]["a"] > 0


@pytest.mark.parametrize("model", MODELS)
def test_a_leaver_on_the_losing_side_takes_one_loss_and_one_game(new_lobby, model):
    lobby = new_lobby(model=model)
    changes = lobby.play("a b", ["c", {"player": "d", "participation": 0.1, "leaver": True}])["changes"]
    assert changes["d"] == changes["c"] < 0
    assert lobby.read("rating/leaderboard", player="d")["self"].items() >= {"games": 1, "losses": 1}.items()


def test_a_player_under_the_floor_is_absent_also_from_a_duplicate(lobby):
    lobby.play("late", "x")
    for _ in range(2):
        answer = lobby.play(["a", {"player": "late", "participation": 0.1}], "b", matchId="one")
        assert answer["ratings"].keys() == answer["changes"].keys() == {"a", "b"}
    assert lobby.ratings("late")["late"]["games"] == 1


def test_an_unranked_playlist_records_and_rates_nobody(new_lobby):
    lobby = new_lobby(ranked=False)
    nobody = {"ok": True, "ratings": {}, "changes": {}, "unrated": "The playlist is unranked."}
    assert lobby.play("a", "b", matchId="one") == nobody
    assert lobby.play("a", "b", matchId="one") == {**nobody, "duplicate": True}
    assert lobby.board() == []


def test_nil_all_is_no_contest_under_elo(new_lobby):
    assert "no contest" in new_lobby(model="elo_performance").play("a", "b", scores=[0, 0])["unrated"]


def test_a_resend_in_any_order_answers_the_ratings_of_now(lobby):
    lobby.play("a b", "c d", matchId="one", scores=[2, 1], nonce="first")
    lobby.play("a", "c")
    answer = lobby.play("d c", "b a", matchId="one", placements=[2, 1], nonce="second")
    assert answer["duplicate"] is True
    assert answer["ratings"] == lobby.ratings("a b c d")
    assert answer["ratings"]["a"]["games"] == 2


@pytest.mark.parametrize(
    "other",
    [
        match("c d", "a b"),
        match("a c", "b d"),
        match("a b", "c e"),
        match("a b", "c"),
        match("a b", "c d", placements=[1, 1]),
        match("a b", ["c", {"player": "d", "leaver": True}]),
        match("a b", ["c", {"player": "d", "participation": 0.9}]),
    ],
)
def test_another_result_under_the_same_id_is_a_409(lobby, other):
    lobby.play("a b", "c d", matchId="one")
    before = ledger_rows()
    refused(lobby.post("rating/submit", other | {"matchId": "one", "nonce": "n"}), 409, "match_conflict")
    assert ledger_rows() == before


def test_a_match_id_belongs_to_its_playlist(lobby):
    lobby.define(id="other")
    lobby.play("a", "b", matchId="one")
    assert "duplicate" not in lobby.play("b", "a", matchId="one", playlist="other")


def test_an_undeclared_playlist_is_worded_as_the_client_expects(lobby):
    response = lobby.post("rating/submit", match("a", "b", playlist="x" * 64))
    assert refused(response, 404).startswith("No playlist")
    assert len(response.content) < 512


@pytest.mark.parametrize(
    ("body", "error"),
    [
        ([], "The body must be an object"),
        ({"playlist": "ranked"}, "sides is required"),
        (match("a", "b", matchId="a/b"), "matchId must be 1 to 128"),
        (match("a", "b", matchId="a\nb"), "matchId must be 1 to 128"),
        (match("a"), "sides must have at least 2 items"),
        (match("a", ""), "sides[1] must have at least 1 item"),
        (match(*(f"p{n}" for n in range(65))), "sides must have at most 64 items"),
        (match(*(f"a{n} b{n} c{n}" for n in range(43))), "sides must have at most 128 players in all"),
        (match("a", [" a"]), "sides[1][0].player is listed twice"),
        (match("a", ["k" * 65]), "sides[1][0].player must be 1 to 64"),
        (match("a", [{"player": 7}]), "sides[1][0].player must be text"),
        (match("a", [{"player": "b", "participation": 1.5}]), "sides[1][0].participation must be at most 1"),
        (match("a", [{"player": "b", "participation": "nan"}]), "sides[1][0].participation must be a number"),
        (match("a", [{"player": "b", "leaver": 1}]), "sides[1][0].leaver must be true or false"),
        (match("a", [{"player": "b", "name": "\0"}]), "sides[1][0].name must not hold a NUL"),
        (match("a", [{"player": "b", "stats": {"kills": -1}}]), "sides[1][0].stats.kills must be at least 0"),
        (match("a", "b", placements=[1]), "placements must have one entry for each side"),
        (match("a", "b", placements=[1, 1.5]), "placements[1] must be a whole number"),
        (match("a", "b", placements=[1, True]), "placements[1] must be a whole number"),
        (match("a", "b", placements=[1, 10**30]), "placements[1] must be at most 10000"),
        (match("a", "b", scores=[1, 1e300]), "scores[1] must be at most 1000000"),
        (match("a", "b", scores=[1, 10**400]), "scores[1] "),
        (match("a", "b", nonce="n" * 129), "nonce must have at most 128 characters"),
    ],
)
def test_bad_input_names_the_field_and_writes_nothing(lobby, body, error):
    before = ledger_rows()
    assert refused(lobby.post("rating/submit", body), 400).startswith(error)
    assert ledger_rows() == before


def test_a_two_sided_model_refuses_a_third_side_and_elo_a_negative_score(new_lobby):
    lobby = new_lobby(model="elo_performance")
    before = ledger_rows()
    assert refused(lobby.post("rating/submit", match("a", "b", "c")), 400).startswith("sides must be two")
    assert refused(lobby.post("rating/submit", match("a", "b", scores=[1, -1])), 400).startswith("scores[1]")
    assert ledger_rows() == before


def test_an_account_id_is_never_echoed_stored_or_logged(lobby, caplog):
    for response in (
        lobby.post("rating/submit", match("a", [" backbone:clx123"])),
        lobby.get("rating/players", playlist="ranked", players="a,backbone:clx123"),
        lobby.post("player/names", {"names": {"backbone:clx123": "Name"}}),
        lobby.get("rating/history", playlist="ranked", player="backbone:clx123"),
        lobby.ask("rating/adjust", player="backbone:clx123", delta=1),
    ):
        assert "account id" in refused(response, 400)
        assert "clx123" not in response.text
    assert "clx123" not in repr(stored_rows()) + caplog.text


def test_the_statements_are_as_many_for_128_players_as_for_two(lobby, monkeypatch, django_assert_num_queries):
    statements = []
    for kind in (database.Statement, database.RowWriter):
        monkeypatch.setattr(
            kind, "__call__", lambda self, *values, run=kind.__call__: statements.append(self) or run(self, *values)
        )
    monkeypatch.setattr(time, "time", lambda: 1_800_000_000)
    lobby.read("me")

    def counted(sides):
        statements.clear()
        # The two that pass through Django are this test's savepoint.
        with django_assert_num_queries(2):
            lobby.play(*([{"player": key, "name": key} for key in side.split()] for side in sides))
        return list(statements)

    assert counted(["a", "b"]) == counted([f"a{n} b{n}" for n in range(64)])
    assert Player.objects.count() == 130


def test_a_match_is_dated_after_its_players_last_even_if_the_clock_steps_back(lobby, travel):
    travel(2040, 1, 1)
    lobby.play(["a", {"player": "late", "participation": 0}], "b")
    travel(2020, 1, 1)
    lobby.play("late", "c")
    first, second = Entry.objects.order_by("id")
    assert second.at > first.at
    assert lobby.differences() == []

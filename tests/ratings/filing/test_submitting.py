"""What filing a match does to ratings."""

import time

import pytest
from pytest import approx

from integrations import database
from ratings.models import Entry, Player
from tests.support.lobby import FIVE_KEYS, MODELS


def test_a_first_win(lobby):
    answer = lobby.play("a", "b")
    assert answer.keys() == {"ok", "ratings", "changes", "standings"}
    assert answer["ratings"]["a"] == {
        "rating": approx(1662.3109, abs=0.0001),
        "deviation": approx(290.3190, abs=0.0001),
        "volatility": approx(0.0599997, abs=1e-7),
        "games": 1,
        "last_played": approx(time.time(), abs=30),
    }
    assert isinstance(answer["ratings"]["a"]["last_played"], int)
    assert answer["changes"] == approx({"a": 162.3109, "b": -162.3109}, abs=0.0001)


def test_the_answer_is_what_is_read_afterwards(lobby):
    answer = lobby.play("a", "b")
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


@pytest.mark.parametrize("model", MODELS)
def test_the_side_placed_first_wins_with_the_lower_score(new_lobby, model):
    assert new_lobby(model=model).play("a", "b", scores=[3, 10])["changes"]["a"] > 0


@pytest.mark.parametrize("model", MODELS)
def test_a_leaver_on_the_losing_side_loses_only_once(new_lobby, model):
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


def test_an_unranked_playlist_rates_nobody(new_lobby):
    lobby = new_lobby(ranked=False)
    assert lobby.play("a", "b") == {
        "ok": True,
        "ratings": {},
        "changes": {},
        "standings": {},
        "unrated": "The playlist is unranked.",
    }
    assert lobby.board() == []


def test_nil_all_is_no_contest_under_elo(new_lobby):
    assert "no contest" in new_lobby(model="elo_performance").play("a", "b", scores=[0, 0])["unrated"]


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

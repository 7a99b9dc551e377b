import random

import pytest

from ratings.models import Player
from ratings.queries import history
from tests.support.lobby import MODELS, refused, result


@pytest.mark.slow
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("seed", range(2))
def test_the_start_plus_the_history_is_the_rating(new_lobby, model, seed):
    dice = random.Random(seed)
    lobby = new_lobby(model=model, seasonReset="squish", regularGames=1, ratingFloor=980)
    for step in range(24):
        a, b, c = dice.sample("abcd", 3)
        late = {"player": c, "participation": dice.random(), "leaver": dice.random() < 0.3}
        lobby.play([a, late], b, placements=dice.choice([[1, 2], [2, 1], [1, 1]]), scores=[dice.randint(0, 3), 1])
        if step % 8 == 3:
            lobby.correct("rating/adjust", player=a, delta=dice.uniform(-90, 90))
        if step % 8 == 6:
            lobby.close_season()
    for player in "abcd":
        entries = lobby.history(player)
        assert lobby.playlist().rules.start + sum(entry["delta"] for entry in entries) == pytest.approx(
            lobby.rating(player)
        )
        assert [entry["before"] for entry in entries[:-1]] == [entry["after"] for entry in entries[1:]]


def test_every_kind_of_entry_is_listed(new_lobby):
    lobby = new_lobby(model="elo_performance", seasonReset="squish", regularGames=1)
    lobby.play("a", "b", matchId="one")
    lobby.play("c", "d", placements=[1, 1])
    lobby.correct("rating/adjust", player="a", delta=-7.4)
    lobby.close_season()
    lobby.play("b", "a", matchId="two")
    assert [(e["kind"], e["season"], e["matchId"], e["before"], e["after"]) for e in lobby.history("a")] == [
        ("match", 2, "two", 1250, 1192),
        ("season", 2, None, 1025, 1250),
        ("adjustment", 1, None, 1032, 1025),
        ("match", 1, "one", 1000, 1032),
    ]


def test_a_cursor_walks_it_all_once_even_across_a_rebuild(lobby):
    for number in range(5):
        lobby.play("a", "b", matchId=str(number))
    seen, cursor = [], {}
    for _ in range(3):
        page = lobby.read("rating/history", player="a", limit=2, **cursor)
        seen += [entry["matchId"] for entry in page["entries"]]
        cursor = {"cursor": page["next"]}
        lobby.command("recompute")
    assert (seen, page["next"]) == (list("43210"), None)


def test_a_bad_cursor_is_named(lobby):
    lobby.play("a", "b")
    assert refused(lobby.get("rating/history", playlist="ranked", player="a", cursor="x"), 400).startswith("cursor")


def test_a_stranger_has_no_history(lobby):
    assert lobby.read("rating/history", player="stranger") == {"ok": True, "next": None, "entries": []}


def test_a_long_career_is_sampled_and_keeps_its_ends_and_its_best(lobby, monkeypatch):
    lobby.import_file([result(*("ab" if n * n % 7 < 3 else "ba"), playedAt=n * 1000) for n in range(1, 301)])
    whose = lobby.playlist(), Player.objects.get(key="a").pk
    whole = history.career(*whose)
    monkeypatch.setattr(history, "MAX_UNSAMPLED", 50)
    monkeypatch.setattr(history, "SAMPLES", 20)
    sampled = history.career(*whose)
    assert (len(whole), len(sampled) <= 22) == (300, True)
    assert {whole[0], whole[-1], max(whole, key=lambda point: point[1])} <= set(sampled)

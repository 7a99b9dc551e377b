"""`rating/submit-many` answers for each match, and leaves behind, what `rating/submit` would have."""

import random
import time

import pytest

from integrations.models import Organization, RefusedRequest
from ratings.filing import submitting
from tests.support.factories import AppFactory
from tests.support.jobs import run_waiting_jobs
from tests.support.lobby import MODELS, Lobby, match, refused, succeeded

PLAYERS = list("abcdefgh")


def send(lobby, *matches):
    return succeeded(lobby.post("rating/submit-many", {"matches": matches}))["results"]


def codes(results):
    return [result.get("code", "duplicate" if result.get("duplicate") else "filed") for result in results]


def rounded(value):
    """Leave out what depends on the moment of filing, or on the order in which two owners were served."""
    if isinstance(value, dict):
        left_out = ("last_played", "playedAt", "at", "id", "next", "serverTime", "publicId")
        return {name: name == "job" or rounded(item) for name, item in value.items() if name not in left_out}
    if isinstance(value, list):
        return list(map(rounded, value))
    return round(value, 1) if isinstance(value, float) else value


def random_matches(dice, count):
    matches, at = [], time.time() - 600
    for number in range(count):
        seats = [{"player": key, "name": dice.choice([None, f"{key} {number}"])} for key in dice.sample(PLAYERS, 4)]
        seats[0] |= dice.choice([{}, {}, {"leaver": True}, {"participation": 0.1}, {"player": f"new-{number}"}])
        sent = match(seats[:2], seats[2:], matchId=f"m{number}", playlist=dice.choice(["ranked", "ranked", "other"]))
        at += 1
        if number < count // 2:
            sent["playedAt"] = at
        spoilers = [{"playlist": "none"}, {"placements": [1]}, {"matchId": "m0"}, {"playedAt": at - 30}, {"typo": 1}]
        matches.append(sent | dice.choice([{}] * 20 + spoilers))
        if dice.random() < 0.05:
            matches.append(dice.choice(matches))
    return matches


@pytest.mark.parametrize("seed", range(8))
def test_a_batch_is_the_same_as_its_matches_one_at_a_time(db, seed, monkeypatch):
    monkeypatch.setattr(submitting, "MOST_SEATS", 120)
    together, alone = Lobby(AppFactory()), Lobby(AppFactory())
    for lobby in (together, alone):
        lobby.define(model=MODELS[seed // 2], placementGames=2)
        lobby.define(id="other")
        lobby.post("player/names", {"names": {"g": "G"} if seed % 2 else {}})
    matches = random_matches(random.Random(seed), 60)

    one_at_a_time = [alone.post("rating/submit", sent).json() for sent in matches]
    assert rounded(send(together, *matches)) == rounded(one_at_a_time)
    assert len(set(codes(one_at_a_time))) > 2
    for route in ("events", "rating/leaderboard", "rating/matches"):
        assert rounded(together.read(route, limit=100)) == rounded(alone.read(route, limit=100)), route
    run_waiting_jobs()
    assert rounded(together.board()) == rounded(alone.board())
    assert together.differences() == together.differences("other") == []


def test_two_keys_of_one_player_are_rated_in_turn(lobby):
    lobby.play("a", "b")
    lobby.play("a2", "c")
    lobby.correct("player/merge", **{"from": "a2", "into": "a"})
    first, second = send(lobby, match("a", "b"), match("a2", "b"))
    assert (first["ratings"]["a"]["games"], second["ratings"]["a2"]["games"]) == (3, 4)
    assert lobby.differences() == []


def test_a_refused_match_leaves_nothing_but_a_line_in_the_log(lobby):
    lobby.define(id="elo", model="elo_performance")
    three_sides = match("x", "y", "z", playlist="elo", matchId="three")
    results = send(lobby, match("a", "b"), three_sides, 7, match("c", "d", ts=1), match("a", "b"))
    assert codes(results) == ["filed", "invalid_field", "invalid_field", "clock_skew", "filed"]
    assert set(lobby.owner.players.values_list("key", flat=True)) == {"a", "b"}
    assert RefusedRequest.objects.earliest("id").reason.endswith("(playlist elo, matchId three)")


def test_sending_a_batch_again_changes_nothing(lobby):
    matches = [match("a", "b") for _ in range(5)]
    send(lobby, *matches)
    assert codes(send(lobby, *matches, match("a", "b"))) == ["duplicate"] * 5 + ["filed"]
    assert lobby.ratings("a")["a"]["games"] == 6


@pytest.mark.parametrize("limited", ["credential", "organization"])
def test_each_match_counts_against_the_rate_limit(lobby, limited, monkeypatch):
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 60)
    sender = Lobby(lobby.owner, rate_limit=3 if limited == "credential" else 0)
    Organization.objects.update(rate_limit=3 if limited == "organization" else 0)
    response = sender.post("rating/submit-many", {"matches": [match("a", "b") for _ in range(5)]})
    assert codes(succeeded(response)["results"]) == ["filed"] * 3 + ["rate_limited"] * 2
    assert 0 < int(response["Retry-After"]) <= 60
    refused(sender.post("rating/submit", match("a", "b")), 429)


def test_a_batch_has_up_to_a_hundred_matches(lobby):
    too_many = lobby.post("rating/submit-many", {"matches": [match("a", "b") for _ in range(101)]})
    assert refused(too_many, 400) == "matches must have at most 100 items."
    assert send(lobby) == []
    assert codes(send(lobby, *(match("a", "b") for _ in range(100)))) == ["filed"] * 100
    assert lobby.differences() == []

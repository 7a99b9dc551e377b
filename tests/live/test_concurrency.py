import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from benchmarks.harness.instance import OWNER, Client
from tests.support.lobby import match
from tests.support.marks import needs_postgresql

pytestmark = pytest.mark.slow


def at_once(server, connections, work, token=None):
    start = threading.Barrier(connections)

    def run(number):
        with Client(server.port, token or server.token) as client:
            client.connection.connect()
            start.wait()
            return work(client, number)

    with ThreadPoolExecutor(connections) as pool:
        return list(pool.map(run, range(connections)))


def verify(server, api):
    return server.instance.run("verify", *OWNER, "--playlist", api.playlist).stdout


@pytest.fixture
def stuck_filing(server, api):
    """A transaction that holds the player "held" until it ends."""
    api.ok("rating/submit", match("held", "other", playlist=api.playlist))
    with psycopg.connect(server.instance.database_url) as connection:
        connection.execute("SELECT pg_advisory_xact_lock(id) FROM ratings_player WHERE key = 'held'")
        yield connection


def test_a_match_posted_by_16_connections_at_once_rates_once(server, api):
    for round_number, stamp in enumerate([lambda n: {}, lambda n: {"nonce": f"n{n}"}, lambda n: {"nonce": "same"}]):
        body = match(f"w{round_number}", f"l{round_number}", playlist=api.playlist)
        answers = at_once(
            server, 16, lambda client, n, body=body, stamp=stamp: client.ok("rating/submit", body | stamp(n))
        )
        assert Counter(answer.get("duplicate") for answer in answers) == {None: 1, True: 15}
        assert {round(answer["ratings"][f"w{round_number}"]["rating"], 4) for answer in answers} == {1662.3109}
    assert "clean" in verify(server, api)


def test_overlapping_matches_all_count_even_across_corrections(server, api):
    pool = [f"few-{number}" for number in range(6)]

    def play(client, number):
        dice, games = random.Random(number), Counter()
        for turn in range(25):
            keys = dice.sample(pool, 4) + dice.sample([f"new-{turn}-{n}" for n in range(3)], 2)
            sides = [[{"player": key, "name": f"{key} {number}"} for key in keys[start::2]] for start in (0, 1)]
            client.ok("rating/submit", match(*sides, playlist=api.playlist))
            games.update(keys)
            if number == 0 and turn % 8 == 3:
                close = {"playlist": api.playlist, "season": turn // 8 + 1}
                client.finish(client.ok("rating/season/close", close)["job"])
            if number == 1:
                client.ok("player/names", {"names": dict.fromkeys(reversed(keys), f"turn {turn}")})
        return games

    games = sum(at_once(server, 12, play), Counter())
    ratings = api.ok(f"rating/players?playlist={api.playlist}&players={','.join(games)}")["ratings"]
    assert {key: rating["games"] for key, rating in ratings.items()} == games
    assert sum(season["matches"] for season in api.ok(f"rating/seasons?playlist={api.playlist}")["seasons"]) == 300
    assert "clean" in verify(server, api)


def test_batches_that_overlap_each_other_and_single_matches_all_count_once(server, api):
    dice, pool = random.Random(1), [f"batched-{number}" for number in range(40)]
    matches = [match(*dice.sample(pool, 2), playlist=api.playlist) for _ in range(200)]

    def send(client, number):
        mine = random.Random(number).sample(matches, len(matches))
        if number % 3 == 0:
            return [client.ok("rating/submit", sent) for sent in mine]
        batches = [mine[start : start + 50] for start in range(0, len(mine), 50)]
        return [each for batch in batches for each in client.ok("rating/submit-many", {"matches": batch})["results"]]

    answers = [answer for answers in at_once(server, 6, send) for answer in answers]
    assert Counter((answer["ok"], answer.get("duplicate")) for answer in answers) == {
        (True, None): 200,
        (True, True): 1000,
    }
    assert "deadlock" not in server.log.read_text()
    assert "clean" in verify(server, api)


def test_the_rate_limit_holds_across_workers_to_within_a_tenth(server):
    token = server.instance.token(rate_limit=400)
    # A minute that turned part way would bring a second budget.
    while True:
        minute = time.time() // 60
        statuses = at_once(server, 16, lambda client, _: [client.call("me")[0] for _ in range(40)], token)
        if time.time() // 60 == minute:
            break
        token = server.instance.token(rate_limit=400)
    counts = Counter(status for some in statuses for status in some)
    assert counts.keys() == {200, 429}
    assert 360 <= counts[200] <= 400


@needs_postgresql
def test_a_match_waits_only_for_its_own_players(api, stuck_filing):
    assert api.ok("rating/submit", match("other", "third", playlist=api.playlist))["ok"]


@needs_postgresql
def test_a_match_that_waits_too_long_is_a_503_that_can_be_retried(api, stuck_filing):
    status, answer = api.call("rating/submit", body := match("held", "third", playlist=api.playlist))
    assert (status, answer["code"]) == (503, "unavailable")
    stuck_filing.commit()
    assert "duplicate" not in api.ok("rating/submit", body)

"""One fault run: lobbies file matches while things are killed, and then the ledger is checked."""

import http.client
import json
import os
import random
import signal
import time
import uuid
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import cycle
from typing import Any

from benchmarks.faults.lobby import NO_ANSWER, PLAYERS, PLAYLIST, TRIES, Lobby
from benchmarks.harness.instance import OWNER, Client, Server, wait_for
from benchmarks.harness.load import player_key
from benchmarks.harness.postgres import Cluster

LOBBIES = 8
PATIENCE_SECONDS = 300


class FaultRun:
    def __init__(self, servers: list[Server], cluster: Cluster | None, token: str, matches: int) -> None:
        self.servers = servers
        self.cluster = cluster
        self.token = token
        self.matches = matches
        self.dice = random.Random(1)
        ports = [server.port for server in servers]
        self.lobbies = [Lobby(seed, ports, token, -(-matches // LOBBIES)) for seed in range(LOBBIES)]
        self.injected: Counter[str] = Counter()
        self.problems: list[str] = []
        self.jobs: list[int] = []
        self.voided: set[str] = set()
        self.closes = 0

    def inject(self, faults: int) -> None:
        self.ask("rating/define", {"playlists": [{"id": PLAYLIST, "seasonReset": "squish"}]})
        for lobby in self.lobbies:
            lobby.start()
        # A kill follows each request for a rebuild, so that some land in the middle of one.
        kinds: list[Callable[[], None]] = [self.drop_answers, self.kill_worker, self.close_season, self.kill_job_worker]
        kinds += [self.void_match, self.kill_server, *([self.restart_database] if self.cluster else [])]
        try:
            for number, fault in zip(range(1, faults + 1), cycle(kinds), strict=False):
                self.wait_until_acknowledged(self.matches * number // (faults + 1))
                fault()
                self.injected[fault.__name__.replace("_", " ")] += 1
            self.wait_until_acknowledged(self.matches)
            wait_for(lambda: not any(lobby.is_alive() for lobby in self.lobbies), "the lobbies", PATIENCE_SECONDS)
        finally:
            for lobby in self.lobbies:
                lobby.stopping = True
        self.check()

    def acknowledged(self) -> int:
        return sum(len(lobby.acknowledged) for lobby in self.lobbies)

    def wait_until_acknowledged(self, count: int) -> None:
        def is_reached() -> bool:
            # Each deadlock takes PostgreSQL a second to find, so a run of them would crawl on for hours.
            if self.cluster and "deadlock detected" in self.cluster.log():
                raise RuntimeError("PostgreSQL met a deadlock")
            return self.acknowledged() >= count

        wait_for(is_reached, f"{count} matches", PATIENCE_SECONDS)

    def drop_answers(self) -> None:
        """Enough in a row, for some lobbies, to outlast the retries and come back under a new nonce."""
        for number, lobby in enumerate(self.lobbies):
            lobby.answers_to_drop = number % (TRIES + 1) + 1

    def kill_worker(self) -> None:
        _kill(self.dice.choice(wait_for(self.dice.choice(self.servers).worker_pids, "a worker")))

    def kill_job_worker(self) -> None:
        for server in self.servers:
            for pid in set(server.children()) - set(server.worker_pids()):
                _kill(pid)

    def kill_server(self) -> None:
        server = self.dice.choice(self.servers)
        server.kill()
        server.start()

    def restart_database(self) -> None:
        assert self.cluster
        for server in self.servers:
            server.wait_until_ready()
        self.cluster.stop(self.dice.choice(["immediate", "fast"]))
        try:
            with Client(server.port, self.token) as client:
                during = [client.send("GET", "/healthz")[0], client.call("me")[0]]
            time.sleep(0.5)
        finally:
            self.cluster.start()
        self.expect(during == [503, 503], f"without its database, the server answered {during}")

    def close_season(self) -> None:
        self.closes += 1
        self.jobs.append(self.ask("rating/season/close", {"playlist": PLAYLIST, "season": self.closes})["job"])

    def void_match(self) -> None:
        match_id = self.dice.choice([each for lobby in self.lobbies for each in list(lobby.acknowledged)])
        self.voided.add(match_id)
        self.jobs.append(
            self.ask("rating/void", {"playlist": PLAYLIST, "matchId": match_id, "reason": "A drill."})["job"]
        )

    def ask(self, route: str, body: dict[str, Any] | None = None) -> Any:
        """As an operator's script would: again, under one nonce, until it is answered."""
        stamped = body and body | {"nonce": uuid.uuid4().hex}

        def attempt() -> Any:
            with (
                suppress(OSError, http.client.HTTPException),
                Client(self.dice.choice(self.servers).port, self.token) as client,
            ):
                status, answer = client.call(route, stamped)
                if status not in (200, 202, 503):
                    raise RuntimeError(f"{route} answered {status}: {answer}")
                return status != 503 and answer

        return wait_for(attempt, route, PATIENCE_SECONDS)

    def expect(self, holds: bool, otherwise: str) -> None:
        if not holds:
            self.problems.append(otherwise)

    def check(self) -> None:
        for job in self.jobs:
            state = wait_for(lambda job=job: _ended(self.ask(f"jobs/{job}")), f"job {job}", PATIENCE_SECONDS)  # type: ignore[misc]
            self.expect(state == "done", f"job {job} {state}")
        statuses = sum((lobby.statuses for lobby in self.lobbies), Counter[int]())
        self.expect(statuses.keys() <= {NO_ANSWER, 200, 503}, f"the lobbies were answered {dict(statuses)}")
        self.expect(not any(lobby.given_up for lobby in self.lobbies), "a lobby gave a result up")

        instance = self.servers[0].instance
        acknowledged = {match_id: match for lobby in self.lobbies for match_id, match in lobby.acknowledged.items()}
        lines = map(json.loads, instance.run("export_matches", *OWNER, "--playlist", PLAYLIST).stdout.splitlines())
        stored = Counter(line["matchId"] for line in lines if "matchId" in line)
        self.expect(not acknowledged.keys() - stored.keys(), "acknowledged matches are missing from the ledger")
        self.expect(
            stored.total() == len(acknowledged), f"{stored.total()} matches stored for {len(acknowledged)} sent"
        )

        counted = (match for match_id, match in acknowledged.items() if match_id not in self.voided)
        games = Counter(seat["player"] for match in counted for side in match["sides"] for seat in side)
        keys = ",".join(map(player_key, range(PLAYERS)))
        ratings = self.ask(f"rating/players?playlist={PLAYLIST}&players={keys}")["ratings"]
        self.expect({key: each["games"] for key, each in ratings.items()} == games, "players' games do not add up")
        seasons = self.ask(f"rating/seasons?playlist={PLAYLIST}")["seasons"]
        self.expect(len(seasons) == self.closes + 1, f"{len(seasons)} seasons after {self.closes} closes")
        verdict = instance.run("verify", check=False)
        self.expect(verdict.returncode == 0, f"verify says: {verdict.stdout[:200]}")

    def summary(self) -> str:
        faults = ", ".join(f"{count} {kind}" for kind, count in self.injected.items())
        return (
            f"{self.acknowledged():,} matches acknowledged through {self.injected.total()} faults ({faults}); "
            f"{sum(lobby.dropped_answers for lobby in self.lobbies)} answers dropped after the commit, "
            f"{sum(lobby.duplicates for lobby in self.lobbies)} duplicates recognized, "
            f"{sum(lobby.statuses[503] for lobby in self.lobbies)} answers of 503"
        )


def _ended(job: dict[str, Any]) -> str | None:
    return job["state"] if job["state"] in ("done", "failed") else None


def _kill(pid: int) -> None:
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGKILL)

"""In a fault run, lobbies file matches while processes are killed, and then the ledger is checked."""

import http.client
import json
import random
import uuid
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import cycle
from typing import Any

from benchmarks.faults.addon import NO_ANSWER, Version
from benchmarks.faults.followers import Followers
from benchmarks.faults.lobby import PLAYERS, PLAYLIST, Lobby, Sender, match_of_skill
from benchmarks.faults.relay import Relay
from benchmarks.harness.instance import OWNER, Client, Server, wait_for
from benchmarks.harness.load import player_key
from benchmarks.harness.receiver import Listener

LOBBIES_PER_VERSION = 4
RELAYS = 2
MONTHLY = "monthly"
MATCHES_TO_TUNE_ON = 1000
PATIENCE_SECONDS = 300


class FaultRun:
    def __init__(self, servers: list[Server], token: str, matches: int, listener: Listener) -> None:
        self.servers = servers
        self.token = token
        self.matches = matches
        self.dice = random.Random(1)
        ports = [server.port for server in servers]
        versions = [version for version in Version for _ in range(LOBBIES_PER_VERSION)]
        self.relays = [Relay(len(versions) + number, ports, token) for number in range(RELAYS)]
        self.lobbies: list[Sender] = [Lobby(seed, version, ports, token) for seed, version in enumerate(versions)]
        self.lobbies += self.relays
        self.injected: Counter[str] = Counter()
        self.problems: list[str] = []
        self.jobs: list[int] = []
        self.done_during_traffic = 0
        self.filed_aside: dict[str, dict[str, Any]] = {}
        self.voided: set[str] = set()
        self.closes = 0
        self.times_tuned = 0
        self.final_results: dict[int, Any] = {}
        self.seeds: dict[str, float] = {}
        self.banned: set[str] = set()
        self.followers = Followers(self.ask, listener)

    def inject(self, kinds: list[Callable[[], None]], faults: int) -> None:
        """The lobbies play on until the last fault is over, however many matches that makes."""
        playlists = [
            {"id": PLAYLIST, "preset": "team", "seasonLength": "manual"},
            {"id": MONTHLY, "seasonLength": "monthly", "seasonReset": "squish"},
        ]
        self.ask("rating/define", {"playlists": playlists})
        self.followers.start()
        self._tune_once()
        for lobby in self.lobbies:
            lobby.start()
        try:
            for number, fault in zip(range(1, faults + 1), cycle(kinds), strict=False):
                self.wait_until_acknowledged(max(self.matches * number // (faults + 1), self.acknowledged() + 50))
                self.followers.trouble_the_receiver()
                fault()
                self.injected[fault.__name__.replace("_", " ")] += 1
            self.wait_until_acknowledged(self.matches)
            self.wait_for_jobs()
            for lobby in self.lobbies:
                lobby.playing = False
            wait_for(lambda: not any(lobby.is_alive() for lobby in self.lobbies), "the lobbies", PATIENCE_SECONDS)
        finally:
            for lobby in self.lobbies:
                lobby.stopping = True
        self.check()

    def acknowledged(self) -> int:
        return sum(len(lobby.acknowledged) for lobby in self.lobbies) + len(self.filed_aside)

    def _tune_once(self) -> None:
        """Tuning has a low priority, so under the full load the faults interrupt it before it can finish."""
        dice = random.Random(0)
        for _ in range(MATCHES_TO_TUNE_ON):
            # The attackers win three matches in four, which no tuning can overlook.
            match = match_of_skill(dice)
            match["roles"] = ["attack", "defend"] if dice.random() < 0.75 else ["defend", "attack"]
            self.ask("rating/submit", match)
            self.filed_aside[match["matchId"]] = match
        self.times_tuned = wait_for(self.tunings, "tuning to change the rules", PATIENCE_SECONDS, pause=1)

    def tunings(self) -> int:
        versions = {each["id"]: each["rulesVersion"] for each in self.ask("rating/playlists")["playlists"]}
        return int(versions[PLAYLIST]) - 1

    def wait_until_acknowledged(self, count: int) -> None:
        def is_reached() -> bool:
            # Each deadlock takes PostgreSQL a second to find, so a run of them would crawl on for hours.
            if any("deadlock detected" in server.new_log_lines() for server in self.servers):
                raise RuntimeError("PostgreSQL met a deadlock")
            return self.acknowledged() >= count

        wait_for(is_reached, f"{count} matches", PATIENCE_SECONDS)

    def outcome_of(self, job: int) -> dict[str, Any]:
        return wait_for(lambda: _ended(self.ask(f"jobs/{job}")), f"job {job}", PATIENCE_SECONDS) or {}

    def wait_for_jobs(self) -> None:
        """Wait for the jobs to finish while the lobbies play on."""
        while self.jobs:
            job = self.jobs.pop()
            outcome = self.outcome_of(job)
            self.expect(outcome["state"] == "done", f"job {job} failed: {outcome['error']}")
            self.done_during_traffic += 1

    def ask(self, route: str, body: dict[str, Any] | None = None) -> Any:
        """Send a request as an operator's script would, repeating it under one nonce until it is answered."""
        if body:
            body = body | {"nonce": uuid.uuid4().hex}

        def attempt() -> Any:
            with (
                suppress(OSError, http.client.HTTPException),
                Client(self.dice.choice(self.servers).port, self.token) as client,
            ):
                status, answer = client.call(route, body)
                if status not in (200, 202, 503):
                    raise RuntimeError(f"{route} answered {status}: {answer}")
                return None if status == 503 else answer

        return wait_for(attempt, route, PATIENCE_SECONDS)

    def results_of(self, season: int) -> Any:
        return self.ask(f"rating/season/results?playlist={PLAYLIST}&season={season}&limit=100")

    def expect(self, holds: bool, otherwise: str) -> None:
        if not holds:
            self.problems.append(otherwise)

    def check(self) -> None:
        statuses = sum((lobby.statuses for lobby in self.lobbies), Counter[int]())
        self.expect(statuses.keys() <= {NO_ANSWER, 200, 408, 503}, f"the lobbies were answered {dict(statuses)}")
        self.expect(not any(lobby.has_given_up_a_match for lobby in self.lobbies), "a lobby gave a result up")

        instance = self.servers[0].instance
        acknowledged = {match_id: match for lobby in self.lobbies for match_id, match in lobby.acknowledged.items()}
        acknowledged |= self.filed_aside
        lines = map(json.loads, instance.run("export_matches", *OWNER, "--playlist", PLAYLIST).stdout.splitlines())
        stored = Counter(line["matchId"] for line in lines if "matchId" in line)
        self.expect(not acknowledged.keys() - stored.keys(), "acknowledged matches are missing from the ledger")
        self.expect(
            stored.total() == len(acknowledged), f"{stored.total()} matches stored for {len(acknowledged)} sent"
        )

        self.problems += self.followers.problems(acknowledged, PATIENCE_SECONDS)

        counted = (match for match_id, match in acknowledged.items() if match_id not in self.voided)
        games = Counter(seat["player"] for match in counted for side in match["sides"] for seat in side)
        keys = ",".join(map(player_key, range(PLAYERS)))
        players = self.ask(f"rating/players?playlist={PLAYLIST}&players={keys}")
        ratings = players["ratings"]
        self.expect(set(players["banned"]) == self.banned, "the wrong players are banned")
        self.expect({key: rating["games"] for key, rating in ratings.items()} == games, "players' games do not add up")
        seasons = self.ask(f"rating/seasons?playlist={PLAYLIST}")["seasons"]
        self.expect(len(seasons) == self.closes + 1, f"{len(seasons)} seasons after {self.closes} closes")
        for season, rows in self.final_results.items():
            self.expect(self.results_of(season) == rows, f"the final results of season {season} have changed")
        for key, rating in self.seeds.items():
            seeded = self.ask(f"rating/players?playlist={PLAYLIST}&players={key}")["ratings"].get(key, {})
            self.expect(seeded.get("rating") == rating, f"the seed of {key} is lost")
        self.times_tuned = self.tunings()
        verdict = instance.run("verify", check=False)
        self.expect(verdict.returncode == 0, f"verify says: {verdict.stdout[:200]}")

    def summary(self) -> str:
        faults = ", ".join(f"{count} {kind}" for kind, count in self.injected.items())
        in_batches = sum(len(relay.acknowledged) for relay in self.relays)
        return (
            f"{self.acknowledged():,} matches acknowledged, {in_batches:,} of them in batches, "
            f"through {self.injected.total()} faults ({faults}); "
            f"tuning changed the rules {self.times_tuned} times, "
            f"{self.done_during_traffic} corrections and late results completed during the traffic, "
            f"{sum(lobby.dropped_answers for lobby in self.lobbies)} answers dropped after the commit, "
            f"{sum(lobby.duplicates for lobby in self.lobbies)} duplicates recognized, "
            f"{sum(lobby.statuses[503] for lobby in self.lobbies)} answers of 503; {self.followers.summary()}"
        )


def _ended(job: dict[str, Any]) -> dict[str, Any] | None:
    return job if job["state"] in ("done", "failed") else None

"""A lobby that files random matches without a pause, through the imitation of the addon."""

import http.client
import json
import random
import threading
import time
from collections import Counter
from contextlib import suppress
from typing import Any

from benchmarks.faults.addon import NO_ANSWER, Addon, Submission, Version
from benchmarks.harness.instance import API, Client
from benchmarks.harness.load import random_match

PLAYLIST = "ranked"
# Few players, so that matches in flight nearly always share one.
PLAYERS = 60
# A lobby stops playing while this many results wait. A real one plays far too slowly to gather more in a short outage.
LONGEST_BACKLOG = 200
FLUSH_SECONDS = 0.2


def match_of_skill(dice: random.Random) -> dict[str, Any]:
    """Return a match whose stats and result follow each player's skill, so that tuning has something to find."""
    match = random_match(dice, PLAYLIST, PLAYERS)
    for side in match["sides"]:
        for seat in side:
            skill = int(seat["player"], 16) % 20
            seat["stats"] = {"kills": max(0, round(dice.gauss(skill, 4)))}
    match["sides"].sort(key=lambda side: -sum(seat["stats"]["kills"] for seat in side) + dice.gauss(0, 10))
    return match


class Sender(threading.Thread):
    """File matches until told to stop, and count the answers."""

    def __init__(self, seed: int, ports: list[int], token: str) -> None:
        super().__init__(daemon=True)
        self.dice = random.Random(seed)
        self.clients = [Client(port, token) for port in ports]
        self.playing = True
        self.stopping = False
        self.answers_to_drop = 0
        self.acknowledged: dict[str, dict[str, Any]] = {}
        self.statuses: Counter[int] = Counter()
        self.dropped_answers = 0
        self.duplicates = 0

    @property
    def has_given_up_a_match(self) -> bool:
        raise NotImplementedError

    def post(self, client: Client, route: str, body: bytes) -> tuple[int, bytes]:
        status, answer = NO_ANSWER, b""
        with suppress(OSError, http.client.HTTPException):
            status, answer = client.send("POST", API + route, body)
        if status == 200 and self.answers_to_drop:
            # The server has committed, and the sender never hears of it.
            self.answers_to_drop -= 1
            self.dropped_answers += 1
            status = NO_ANSWER
        self.statuses[status] += 1
        return status, answer


class Lobby(Sender):
    def __init__(self, seed: int, version: Version, ports: list[int], token: str) -> None:
        super().__init__(seed, ports, token)
        # The settings are those of the guide. Half of the lobbies send no `ts`, and so go on filing while the
        # server's clock is wrong.
        self.addon = Addon(version, self._send, backoff_base_sec=0, max_pending=0, sends_ts=seed % 2 == 1)

    @property
    def has_given_up_a_match(self) -> bool:
        return bool(self.addon.dropped)

    def run(self) -> None:
        while (self.playing or self.addon.pending) and not self.stopping:
            if self.playing and len(self.addon.pending) < LONGEST_BACKLOG:
                self.addon.submit(match_of_skill(self.dice))
            if self.addon.pending:
                time.sleep(FLUSH_SECONDS)
                self.addon.flush()

    def _send(self, submission: Submission) -> int:
        client = self.dice.choice(self.clients)
        client.headers["X-TMC-Nonce"] = submission.header_nonce
        status, answer = self.post(client, "rating/submit", submission.body)
        if status == 200:
            match = json.loads(submission.body)
            self.acknowledged[match["matchId"]] = match
            if b'"duplicate"' in answer:
                self.duplicates += 1
        return status

"""A backend that relays many servers' matches in batches, and keeps each in its outbox until it is acknowledged."""

import json
import time
from typing import Any

from benchmarks.faults.lobby import FLUSH_SECONDS, PLAYERS, PLAYLIST, Sender
from benchmarks.harness.load import random_match

LARGEST_BATCH = 100


class Relay(Sender):
    def __init__(self, seed: int, ports: list[int], token: str) -> None:
        super().__init__(seed, ports, token)
        self.outbox: list[dict[str, Any]] = []
        self.refused: list[str] = []

    @property
    def has_given_up_a_match(self) -> bool:
        return bool(self.refused)

    def run(self) -> None:
        while (self.playing or self.outbox) and not self.stopping:
            if self.playing:
                # A batch that is sent again has new matches behind those that may already be filed.
                room = LARGEST_BATCH - len(self.outbox)
                self.outbox += [self._play() for _ in range(self.dice.randint(0, room))]
            self._send()
            time.sleep(2 * FLUSH_SECONDS)

    def _play(self) -> dict[str, Any]:
        match = random_match(self.dice, PLAYLIST, PLAYERS)
        for seat in match["sides"][0][:2]:
            seat |= {"party": "friends", "stats": {"kills": self.dice.randrange(30)}}
        return match | {"map": self.dice.choice(["harbour", "foundry"]), "roles": ["attack", "defend"]}

    def _send(self) -> None:
        body = json.dumps({"matches": self.outbox}).encode()
        status, answer = self.post(self.dice.choice(self.clients), "rating/submit-many", body)
        if status != 200:
            return
        for match, result in zip(self.outbox, json.loads(answer)["results"], strict=True):
            if result["ok"]:
                self.acknowledged[match["matchId"]] = match
                self.duplicates += "duplicate" in result
            else:
                self.refused.append(result["error"])
        self.outbox = []

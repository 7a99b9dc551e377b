"""A lobby that retries, keeps and gives up results as DotMatchmaker does."""

import http.client
import json
import random
import threading
import time
import uuid
from collections import Counter, deque
from contextlib import suppress
from typing import Any

from benchmarks.harness.instance import API, Client
from benchmarks.harness.load import random_match, stamped

PLAYLIST = "ranked"
# Few, so that matches in flight nearly always share a player.
PLAYERS = 60
TRIES = 3
KEPT_AT_MOST = 200
FLUSH_SECONDS = 0.2
NO_ANSWER = 0


class Lobby(threading.Thread):
    def __init__(self, seed: int, ports: list[int], token: str) -> None:
        super().__init__(daemon=True)
        self.dice = random.Random(seed)
        self.clients = [Client(port, token) for port in ports]
        self.playing = True
        # The others have no ts, and so go on filing while the server's clock is wrong.
        self.sends_ts = bool(seed % 2)
        self.answers_to_drop = 0
        self.acknowledged: dict[str, dict[str, Any]] = {}
        self.statuses: Counter[int] = Counter()
        self.dropped_answers = 0
        self.duplicates = 0
        self.given_up = 0
        self.stopping = False
        self._kept: deque[dict[str, Any]] = deque()

    def run(self) -> None:
        while (self.playing or self._kept) and not self.stopping:
            # A real lobby plays far too slowly to overflow what it keeps during an outage this short.
            if self.playing and len(self._kept) < KEPT_AT_MOST:
                self._submit(random_match(self.dice, PLAYLIST, PLAYERS))
            if self._kept:
                time.sleep(FLUSH_SECONDS)
                self._flush()

    def _submit(self, match: dict[str, Any]) -> None:
        status = self._post(match)
        if status in (NO_ANSWER, 408, 429) or status >= 500:
            self._kept.append(match)
        elif status != 200:
            self.given_up += 1

    def _flush(self) -> None:
        """Oldest first, with a fresh stamp, halting at a failure."""
        while self._kept and (status := self._post(self._kept[0])) in (200, 400, 409, 413):
            self.given_up += status != 200
            self._kept.popleft()

    def _post(self, match: dict[str, Any]) -> int:
        same_bytes = stamped(match) if self.sends_ts else json.dumps(match | {"nonce": uuid.uuid4().hex}).encode()
        for _ in range(TRIES):
            status, answer = NO_ANSWER, b""
            with suppress(OSError, http.client.HTTPException):
                status, answer = self.dice.choice(self.clients).send("POST", f"{API}rating/submit", same_bytes)
            if status == 200 and self.answers_to_drop:
                # The server has committed, and the lobby never hears of it.
                self.answers_to_drop -= 1
                self.dropped_answers += 1
                status = NO_ANSWER
            self.statuses[status] += 1
            if status == 200:
                self.acknowledged[match["matchId"]] = match
                self.duplicates += b'"duplicate"' in answer
            if status in (200, 401, 403, 404):
                break
        return status

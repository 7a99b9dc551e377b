"""An imitation of how the Godot addon sends, retries, keeps and drops results, under either of its names.

It leaves out the pauses between retries, the addon's limits on its own requests, and declaring a missing playlist.
It has no outbox on disk either, so whatever it keeps is kept by the addon alone.
"""

import json
import time
import uuid
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

TRIES = 3
LONGEST_BACKOFF_SECONDS = 300
# The status of a request that timed out or could not connect. The addon uses 0 for this too.
NO_ANSWER = 0


class Version(Enum):
    DOT_MATCHMAKER = "DotMatchmaker"
    GAMESPICE = "GameSpice Matchmaking"


@dataclass(frozen=True)
class Submission:
    """One request to `rating/submit`. The nonce in its X-TMC-Nonce header differs from the one in its body."""

    body: bytes
    header_nonce: str


@dataclass
class Addon:
    version: Version
    # Sends one request, and returns the status of its answer.
    send: Callable[[Submission], int]
    # These two settings have the addon's names and defaults, and 0 turns either off. DotMatchmaker has no back-off.
    backoff_base_sec: float = 10
    max_pending: int = 200
    # The real addon always sends `ts`. A game's own client may leave it out.
    sends_ts: bool = True
    clock: Callable[[], float] = time.monotonic

    pending: deque[dict[str, Any]] = field(default_factory=deque, init=False)
    dropped: list[dict[str, Any]] = field(default_factory=list, init=False)
    _backoff_seconds: float = field(default=0, init=False)
    _backoff_ends: float | None = field(default=None, init=False)

    def submit(self, match: dict[str, Any]) -> None:
        """Send a new result, and keep it for `flush` if its failure looks temporary."""
        if self._is_backing_off():
            self.dropped.append(match)
            return
        status = self._post(match)
        if _is_outage(status) or status == 408:
            self.pending.append(match)
            if self.max_pending and len(self.pending) > self.max_pending:
                self.dropped.append(self.pending.popleft())
        elif status != 200:
            self.dropped.append(match)

    def flush(self) -> None:
        """Send the kept results, oldest first, and stop at the first failure that might pass later."""
        while self.pending and not self._is_backing_off():
            status = self._post(self.pending[0])
            if status == 200:
                self.pending.popleft()
            elif _is_outage(status) or status in (401, 403, 404, 408):
                return
            else:
                self.dropped.append(self.pending.popleft())

    def _post(self, match: dict[str, Any]) -> int:
        submission = self._stamp(match)
        for _ in range(TRIES):
            status = self.send(submission)
            if not self._is_retried(status):
                break
            if self.version is Version.GAMESPICE:
                submission = self._stamp(match)
        self._update_backoff(status)
        return status

    def _stamp(self, match: dict[str, Any]) -> Submission:
        body = match | {"nonce": uuid.uuid4().hex}
        if self.sends_ts:
            body["ts"] = int(time.time())
        return Submission(json.dumps(body).encode(), header_nonce=uuid.uuid4().hex)

    def _is_retried(self, status: int) -> bool:
        if self.version is Version.GAMESPICE:
            return _is_outage(status)
        return status not in (200, 401, 403, 404)

    def _update_backoff(self, status: int) -> None:
        if status == 200:
            self._backoff_seconds = 0
        elif self.version is Version.GAMESPICE and self.backoff_base_sec and _is_outage(status):
            seconds = 2 * self._backoff_seconds if self._backoff_seconds else self.backoff_base_sec
            self._backoff_seconds = min(seconds, LONGEST_BACKOFF_SECONDS)
            self._backoff_ends = self.clock() + self._backoff_seconds

    def _is_backing_off(self) -> bool:
        return self._backoff_ends is not None and self.clock() < self._backoff_ends


def _is_outage(status: int) -> bool:
    return status in (NO_ANSWER, 429) or status >= 500

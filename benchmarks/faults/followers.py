"""Follow a fault run's events, with a reader of the feed and a webhook receiver that sometimes fails."""

import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from itertools import cycle
from threading import Thread
from typing import Any

from benchmarks.faults.lobby import PLAYLIST
from benchmarks.harness.instance import wait_for
from benchmarks.harness.receiver import Answer, Listener

PAST_THE_TIMEOUT_SECONDS = 17


class Followers:
    def __init__(self, ask: Callable[[str], Any], listener: Listener) -> None:
        self._ask = ask
        self._listener = listener
        self._reader = Thread(target=self._follow, daemon=True)
        self._is_ending = False
        self._troubles = cycle([self._hang, *[self._fail, self._restart] * 5])
        self._accepted_before = 0
        self.troubles: Counter[str] = Counter()
        self.ids: list[str] = []
        self.matches: Counter[str] = Counter()

    def start(self) -> None:
        self._reader.start()

    def trouble_the_receiver(self) -> None:
        """Cause trouble only after the last has passed, or the delays between retries would grow to hours."""
        if len(self._listener.accepted) > self._accepted_before + 2 and not self._listener.answers:
            trouble = next(self._troubles)
            trouble()
            self._accepted_before = len(self._listener.accepted)
            self.troubles[trouble.__name__.strip("_")] += 1

    def problems(self, acknowledged: Collection[str], patience: float) -> Iterator[str]:
        self._is_ending = True
        self._reader.join(patience)
        if self.matches != Counter(list(acknowledged)):
            yield f"the feed had {self.matches.total()} events of {len(self.matches)} matches, for {len(acknowledged)}"
        if self.ids:
            wait_for(lambda: self.ids[-1] in self._received(), "the webhook's last event", patience, pause=1)
        if list(self._received())[: len(self.ids)] != self.ids:
            yield "the receiver did not get the feed's events, in its order"

    def summary(self) -> str:
        troubles = ", ".join(f"{count} {kind}" for kind, count in self.troubles.items())
        repeats = len(self._listener.accepted) - len(self._received())
        return f"{len(self.ids):,} events read once and delivered in order, {repeats} of them again ({troubles})"

    def _received(self) -> dict[str, None]:
        """Return the events' ids in the order in which they first arrived."""
        return dict.fromkeys(delivery.headers["webhook-id"] for delivery in self._listener.accepted[:])

    def _follow(self) -> None:
        after = ""
        while True:
            was_ending = self._is_ending
            page = self._ask(f"events?{after}")
            after = f"after={page['next']}"
            for event in page["events"]:
                self.ids.append(event["id"])
                if (event["type"], event["playlist"]) == ("match.rated", PLAYLIST):
                    self.matches[event["data"]["matchId"]] += 1
            if was_ending and not page["events"]:
                return
            # The reader stays close behind the filings, where an event that commits late could be skipped.
            if len(page["events"]) < 100:
                time.sleep(0.05)

    def _fail(self) -> None:
        self._listener.answers.append(Answer(500))

    def _hang(self) -> None:
        self._listener.answers.append(Answer(500, after_seconds=PAST_THE_TIMEOUT_SECONDS))

    def _restart(self) -> None:
        self._listener.stop()
        time.sleep(0.6)
        self._listener.start()

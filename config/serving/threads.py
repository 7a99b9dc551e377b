"""Threads for an event loop to hand work to. Django's answers are too quick to afford `run_in_executor`."""

import asyncio
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")


class Threads:
    def __init__(self, name: str, count: int, prepare: Callable[[], None] | None = None) -> None:
        self._waiting = SimpleQueue[tuple[Callable[[], Any], asyncio.Future[Any]]]()
        for _ in range(count):
            threading.Thread(target=self._serve, args=[prepare], name=name, daemon=True).start()

    def run(self, work: Callable[[], T]) -> asyncio.Future[T]:
        outcome = asyncio.get_running_loop().create_future()
        self._waiting.put((work, outcome))
        return outcome

    def are_wanted(self) -> bool:
        return not self._waiting.empty()

    def _serve(self, prepare: Callable[[], None] | None) -> None:
        if prepare:
            prepare()
        while True:
            _carry_out(*self._waiting.get())


def _carry_out(work: Callable[[], T], outcome: asyncio.Future[T]) -> None:
    try:
        report, value = outcome.set_result, work()
    except Exception as error:
        report, value = outcome.set_exception, error  # type: ignore[assignment]
    outcome.get_loop().call_soon_threadsafe(lambda: outcome.cancelled() or report(value))

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue

from django.db import InterfaceError, OperationalError, connection

from integrations import database
from ratings.connectors.matchzy.tracking import settle_overdue_maps
from ratings.connectors.webhooks.sending import LOOK_SECONDS, Sender
from ratings.jobs.leases import Lease
from ratings.jobs.queue import Lane, claim, lane_of, latest_job
from ratings.worker.clock_watch import ClockWatch
from ratings.worker.long_jobs import run_here_or_in_child
from ratings.worker.schedule import schedule_due_jobs

log = logging.getLogger("ladderkeep.jobs")

POLL_SECONDS = 0.05
SCHEDULE_SECONDS = 15
CHORE_SECONDS = 5
THREADS = {Lane.CORRECTIONS: 4, Lane.PREVIEWS: 2, Lane.ANALYSIS: 2, Lane.UPKEEP: 1}


class Dispatcher:
    def __init__(self) -> None:
        self._queues = {lane: SimpleQueue[Lease]() for lane in Lane}
        self._finished = SimpleQueue[Lane]()
        self._running: Counter[Lane] = Counter()
        self._last_seen: object = None
        self._served: dict[int | None, None] = {}
        for lane, threads in THREADS.items():
            for _ in range(threads):
                threading.Thread(target=self._work, args=[lane], daemon=True).start()

    def dispatch(self) -> None:
        """Start the jobs that can run. Reading the queue is costly, so do it only after a change, or once a second."""
        seen = latest_job(), int(time.monotonic())
        if seen == self._last_seen and self._finished.empty():
            return
        self._last_seen = seen
        while not self._finished.empty():
            self._running[self._finished.get()] -= 1
        while lease := claim(lanes=self._free_lanes(), served=[*self._served]):
            self._served.pop(lease.organization_id, None)
            self._served[lease.organization_id] = None
            lane = lane_of(lease.jobs[0].kind)
            self._running[lane] += 1
            self._queues[lane].put(lease)

    def _free_lanes(self) -> list[Lane]:
        return [lane for lane in Lane if self._running[lane] < THREADS[lane]]

    def _work(self, lane: Lane) -> None:
        while True:
            lease = self._queues[lane].get()
            _run_logging_errors(partial(run_here_or_in_child, lease))
            self._finished.put(lane)


def work_until(stopping: threading.Event) -> None:
    """Run until `stopping` is set. A running job is dropped: none is ever half applied, and its lease expires."""
    for action, seconds in (
        (Dispatcher().dispatch, POLL_SECONDS),
        (Sender().look, LOOK_SECONDS),
        (partial(_do_chores, ClockWatch()), CHORE_SECONDS),
    ):
        threading.Thread(target=_repeat, args=[action, seconds, stopping], daemon=True).start()
    _repeat(schedule_due_jobs, SCHEDULE_SECONDS, stopping)


def _do_chores(clock_watch: ClockWatch) -> None:
    clock_watch.look()
    settle_overdue_maps()


def _repeat(action: Callable[[], None], seconds: float, stopping: threading.Event) -> None:
    while not stopping.is_set():
        stopping.wait(seconds if _run_logging_errors(action) else max(seconds, 1))


def _run_logging_errors(action: Callable[[], None]) -> bool:
    try:
        database.drop_dead_connection()
        action()
        return True
    except (OperationalError, InterfaceError):
        log.warning("The database is busy or unreachable")
    except Exception:
        log.exception("The job worker met an error, and carries on")
    connection.close()
    return False

"""The real settings, for a process whose wall clock follows `benchmarks.harness.clock`."""

import mmap
import os
import time
from datetime import UTC, datetime
from pathlib import Path

from django.utils import timezone

from config.settings import *  # noqa: F403

with Path(os.environ["CLOCK_SHIFT"]).open("rb") as _file:
    _shift = memoryview(mmap.mmap(_file.fileno(), 8, access=mmap.ACCESS_READ)).cast("q")


def now() -> datetime:
    return datetime.fromtimestamp(time.time(), UTC)


time.time_ns = lambda: time.clock_gettime_ns(time.CLOCK_REALTIME) + _shift[0] * 10**9
time.time = lambda: time.time_ns() / 1e9
timezone.now = now

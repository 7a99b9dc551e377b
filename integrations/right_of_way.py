"""A few bytes of shared memory, by which light work asks the heavy work in all of a server's processes to let it by.

They share the machine's cores, and on SQLite its write lock, so giving way within one process is not enough.
"""

import math
import mmap
import os
import struct
import time
from enum import IntEnum
from functools import cache
from pathlib import Path

# The variable in which `serve` names a folder for its children to share.
FOLDER = "LADDERKEEP_SHARED_MEMORY"
NO_ORGANIZATION = 0

_NOTICE = struct.Struct("qdd")


class Asker(IntEnum):
    """Each has one notice, and the latest stands."""

    REQUEST = 0
    JOB = 1
    DISPATCHER = 2


def ask(asker: Asker, organization_id: int, *, spent: float, until: float) -> None:
    """`spent` is how many seconds of work the asker has lately had, and `until` is by `time.monotonic`."""
    _NOTICE.pack_into(_board(), asker * _NOTICE.size, organization_id, spent, until)


def withdraw(asker: Asker) -> None:
    ask(asker, NO_ORGANIZATION, spent=0, until=0)


def lightest_asking(other_than: object) -> float:
    """What it has spent, or infinity if nobody else is asking."""
    now = time.monotonic()
    notices = _NOTICE.iter_unpack(_board())
    return min((spent for whose, spent, until in notices if until > now and whose != other_than), default=math.inf)


@cache
def _board() -> mmap.mmap:
    size = _NOTICE.size * len(Asker)
    if FOLDER not in os.environ:
        return mmap.mmap(-1, size)
    with (Path(os.environ[FOLDER]) / "right-of-way").open("a+b") as file:
        file.truncate(size)
        return mmap.mmap(file.fileno(), size)

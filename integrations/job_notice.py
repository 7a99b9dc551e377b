"""A few bytes of shared memory, by which a server's job worker asks its busiest callers to let a small job through.

On SQLite such a job needs the write lock many times over, and would wait for a crowd's transactions each time.
"""

import mmap
import os
import struct
import time
from functools import cache
from pathlib import Path

# The variable in which `serve` names a folder for its children to share.
FOLDER = "LADDERKEEP_SHARED_MEMORY"
_NOTICE = struct.Struct("qd")


def post(organization_id: int, until: float) -> None:
    """`until` is by `time.monotonic`."""
    _NOTICE.pack_into(_board(), 0, organization_id, until)


def withdraw() -> None:
    post(0, 0)


def is_for_another_than(tenant: object) -> bool:
    organization_id, until = _NOTICE.unpack_from(_board())
    return bool(until > time.monotonic() and organization_id != tenant)


@cache
def _board() -> mmap.mmap:
    if FOLDER not in os.environ:
        return mmap.mmap(-1, _NOTICE.size)
    with (Path(os.environ[FOLDER]) / "job-notice").open("a+b") as file:
        file.truncate(_NOTICE.size)
        return mmap.mmap(file.fileno(), _NOTICE.size)

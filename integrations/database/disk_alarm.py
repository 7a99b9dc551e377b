"""Tell every worker of a server that a request has just failed for lack of disk space.

A small write can succeed while those that need a new page do not, so no probe is sure to see it. The alarm is a
file's modification time, because setting that takes no space.
"""

import os
import time
from contextlib import suppress
from pathlib import Path

from django.conf import settings

SOUNDS_FOR_SECONDS = 15
_FILE: Path = settings.DATA_DIR / "disk-alarm"


def arm() -> None:
    with suppress(OSError):
        _FILE.touch()
        os.utime(_FILE, (0, 0))


def sound() -> None:
    with suppress(OSError):
        _FILE.touch()


def is_sounding() -> bool:
    with suppress(OSError):
        return abs(time.time() - _FILE.stat().st_mtime) < SOUNDS_FOR_SECONDS
    return False

"""A separate file system that can be made full. Mounting one needs root."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# A fault run files as fast as the server allows, which makes several gigabytes. The disk takes only what it holds.
HALF_OF_MEMORY = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 2


class Disk:
    def __init__(self, folder: Path, size: int) -> None:
        self.folder = folder
        self._size = size

    @contextmanager
    def full(self, *, but_for: int = 0) -> Iterator[None]:
        # It cannot shrink below what it holds, and that may be growing.
        while not self._resize(shutil.disk_usage(self.folder).used + but_for + 4096):
            but_for += 64 * 1024
        try:
            yield
        finally:
            self._resize(self._size)

    def _resize(self, size: int) -> bool:
        return not subprocess.run(["mount", "-o", f"remount,size={size}", self.folder], capture_output=True).returncode


@contextmanager
def own_disk(folder: Path, size: int = HALF_OF_MEMORY) -> Iterator[Disk | None]:
    """Mount a disk in memory. Yield None if mounting is not allowed, and leave `folder` as an ordinary one."""
    folder.mkdir(mode=0o700, exist_ok=True)
    command = ["mount", "-t", "tmpfs", "-o", f"size={size},mode=700", "tmpfs", str(folder)]
    if subprocess.run(command, capture_output=True).returncode:
        yield None
        return
    try:
        yield Disk(folder, size)
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)

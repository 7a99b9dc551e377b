import subprocess
import tempfile
import time
from contextlib import suppress

from benchmarks.everything.timings import Timing
from benchmarks.harness.instance import Instance, memory_mb


def time_command(instance: Instance, *arguments: object) -> Timing:
    command = [*instance.program, *map(str, arguments)]
    peak = 0.0
    started = time.perf_counter()
    with tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(
            command, env=instance.environment, cwd=instance.folder, stdout=subprocess.DEVNULL, stderr=errors
        )
        while process.poll() is None:
            # The process can end between these two lines.
            with suppress(OSError, KeyError):
                peak = memory_mb(process.pid, "VmHWM")
            time.sleep(0.02)
        if process.returncode:
            errors.seek(0)
            raise RuntimeError(f"{arguments[0]} exited with {process.returncode}:\n{errors.read()[-2000:]}")
    return Timing(time.perf_counter() - started, scans=True, megabytes=peak)

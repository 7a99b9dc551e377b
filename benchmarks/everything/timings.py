from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.harness.bench import report

FAST_ENOUGH_SECONDS = 0.1
READ_GROWTH = 3
SCAN_GROWTH = 12
MEMORY_GROWTH = 2
LISTED = 15


class Timing(NamedTuple):
    seconds: float
    # A command, a job or a download may scan the whole ledger. A request for anything else may not.
    scans: bool = False
    megabytes: float | None = None


Timings = dict[str, Timing]


class Pair(NamedTuple):
    name: str
    small: Timing
    large: Timing

    @property
    def growth(self) -> float:
        return self.large.seconds / self.small.seconds

    @property
    def meets_its_target(self) -> bool:
        if not self.large.scans:
            return self.growth <= READ_GROWTH or self.large.seconds < FAST_ENOUGH_SECONDS
        memory_is_flat = (self.large.megabytes or 0) <= MEMORY_GROWTH * (self.small.megabytes or 0)
        return self.growth <= SCAN_GROWTH and memory_is_flat

    def report(self) -> None:
        figures = f"{self.small.seconds * 1000:8,.0f} {self.large.seconds * 1000:8,.0f} ms {self.growth:5.1f}×"
        if self.large.megabytes:
            figures += f" {self.small.megabytes:5.0f} {self.large.megabytes:5.0f} MB"
        print(f"  {figures:43} {self.name}{'' if self.meets_its_target else '  MISSED'}", flush=True)


def compare(small: Timings, large: Timings) -> Iterator[bool]:
    """Print the slowest and the fastest-growing requests, and then all the rest of the work."""
    pairs = [Pair(name, small[name], large[name]) for name in large if name in small]
    pairs.sort(key=lambda pair: pair.large.seconds, reverse=True)
    requests = [pair for pair in pairs if not pair.large.scans]
    by_growth = sorted(requests, key=lambda pair: (pair.meets_its_target, -pair.growth))
    misses = sum(not pair.meets_its_target for pair in requests)
    for title, listed in {
        f"The slowest of {len(requests)} requests": requests[:LISTED],
        "The fastest-growing requests": by_growth[: max(LISTED, misses)],
        "Commands, jobs and downloads": [pair for pair in pairs if pair.large.scans],
    }.items():
        report(title, "")
        for pair in listed:
            pair.report()
    for name in sorted(small.keys() ^ large.keys()):
        report("Timed on only one ledger", f"{name}: {(small | large)[name].seconds * 1000:,.0f} ms")
    yield from (pair.meets_its_target for pair in pairs)

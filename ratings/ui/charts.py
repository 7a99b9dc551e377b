"""Chart geometry. Templates draw it as SVG, with no script and no player names."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from django.utils.timezone import localtime

from integrations.times import DAY_SECONDS, SECOND, to_datetime
from ratings.queries.points import whole_points

COLUMNS = 120
MAX_SEASON_MARKS = 60
MAX_SEASON_LABELS = 8


class Tick(NamedTuple):
    at: float
    label: str


class Point(NamedTuple):
    at: int
    rating: float
    deviation: float


@dataclass(frozen=True)
class Scale:
    start: float
    end: float
    size: float = 100

    def __call__(self, value: float) -> float:
        return round((value - self.start) / (self.end - self.start) * self.size, 2)


def round_step(span: float, at_most: int) -> int:
    """Return the smallest of 1, 2, 5, 10, 20 and so on that divides `span` into at most `at_most` parts."""
    least = max(1.0, span / at_most)
    power = int(10 ** math.floor(math.log10(least)))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def rating_chart(points: Sequence[Point], closes: Sequence[tuple[int, int]], *, band: bool) -> dict[str, Any]:
    """Return the geometry of a rating chart, with positions in percent.

    `points` are in time order, and the first is a lead-in with the starting rating. `closes` are (time, new season).
    """
    first, last = points[0].at, points[-1].at
    x = Scale(first, max(last, first + 1))
    kept = _thinned(points, x)
    band_width = 1.0 if band else 0.0
    low = min(point.rating - band_width * point.deviation for point in kept)
    high = max(point.rating + band_width * point.deviation for point in kept)
    step = round_step(max(20.0, high - low), 7)
    bottom, top = math.floor(low / step - 0.05), math.ceil(high / step + 0.05)
    y = Scale(top * step, bottom * step)
    by_day = last - first > 2 * DAY_SECONDS * SECOND

    def path(line: Sequence[Point], deviations: float) -> str:
        return " ".join(f"{x(point.at)},{y(point.rating + deviations * point.deviation)}" for point in line)

    def label(point: Point) -> str:
        return f"{_when(point.at, by_day)}: {whole_points(point.rating)}"

    marks = [Tick(x(at), f"S{season}") for at, season in closes if first < at <= last]
    marks = marks[:: math.ceil(len(marks) / MAX_SEASON_MARKS) or 1]
    peak = max(points, key=lambda point: point.rating)
    return {
        "line": path(kept, 0),
        "band": f"{path(kept, 1)} {path(kept[::-1], -1)}" if band else None,
        "y_ticks": [Tick(y(tick * step), str(tick * step)) for tick in range(bottom, top + 1)],
        "start": _when(points[1].at, by_day),
        "end": _when(last, by_day),
        "marks": marks,
        "label_marks": len(marks) <= MAX_SEASON_LABELS,
        "peak": {"x": x(peak.at), "y": y(peak.rating), "rating": peak.rating},
        "readings": [
            {"x": x(previous.at), "width": round(x(point.at) - x(previous.at), 2), "label": label(point)}
            for previous, point in pairwise(kept)
        ],
    }


def _thinned(points: Sequence[Point], x: Scale) -> list[Point]:
    """Keep the lowest, highest and last point of each column. The line looks the same as with all the points."""
    kept = [points[0]]
    column_span = (x.end - x.start) / COLUMNS
    for _, group in groupby(points[1:], key=lambda point: (point.at - x.start) // column_span):
        column = list(group)
        ratings = [point.rating for point in column]
        indexes = {ratings.index(min(ratings)), ratings.index(max(ratings)), len(column) - 1}
        kept += [column[index] for index in sorted(indexes)]
    return kept


def _when(at: int, by_day: bool) -> str:
    moment = localtime(to_datetime(at))
    return f"{moment.day} {moment:%b %Y}" if by_day else f"{moment.day} {moment:%b, %H:%M}"


def histogram(counts: dict[int, int], width: int) -> dict[str, Any]:
    """Return the bars of a histogram, with positions in percent. `counts` is keyed by `rating // width`."""
    first, end = min(counts), max(counts) + 1
    x, y = Scale(first, end), Scale(0, max(counts.values()))
    bars = [
        {
            "x": x(index + 0.08),
            "width": x(first + 0.84),
            "y": round(100 - max(1.5, y(count)), 2),
            "height": max(1.5, y(count)),
            "label": f"{index * width} to {(index + 1) * width}: {count:,}",
        }
        for index, count in counts.items()
    ]
    return {"bars": bars, "low": first * width, "high": end * width}

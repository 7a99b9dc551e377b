"""The geometry of the charts. Templates draw them as SVG, so they need no script and carry no names."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from django.utils.timezone import localtime

from ratings.models.times import DAY_SECONDS, SECOND, to_datetime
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
    """From a range of values to positions from 0 to `size`."""

    start: float
    end: float
    size: float = 100

    def __call__(self, value: float) -> float:
        return round((value - self.start) / (self.end - self.start) * self.size, 2)


def round_step(span: float, at_most: int) -> int:
    """The smallest of 1, 2, 5, 10, 20 and so on that divides `span` into at most so many parts."""
    least = max(1.0, span / at_most)
    power = int(10 ** math.floor(math.log10(least)))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def rating_chart(points: Sequence[Point], closes: Sequence[tuple[int, int]], *, band: bool) -> dict[str, Any]:
    """`points` are in order of time, after a lead-in. `closes` are (time, the season that then began).

    Positions are percent.
    """
    first, last = points[0].at, points[-1].at
    x = Scale(first, max(last, first + 1))
    kept = _thinned(points, x)
    reach = 1.0 if band else 0.0
    low = min(point.rating - reach * point.deviation for point in kept)
    high = max(point.rating + reach * point.deviation for point in kept)
    step = round_step(max(20.0, high - low), 7)
    bottom, top = math.floor(low / step - 0.05), math.ceil(high / step + 0.05)
    y = Scale(top * step, bottom * step)

    def path(some: Sequence[Point], deviations: float) -> str:
        return " ".join(f"{x(point.at)},{y(point.rating + deviations * point.deviation)}" for point in some)

    marks = [Tick(x(at), f"S{season}") for at, season in closes if first < at <= last]
    marks = marks[:: math.ceil(len(marks) / MAX_SEASON_MARKS) or 1]
    peak = max(points, key=lambda point: point.rating)
    by_day = last - first > 2 * DAY_SECONDS * SECOND
    return {
        "line": path(kept, 0),
        "band": f"{path(kept, 1)} {path(kept[::-1], -1)}" if band else None,
        "y_ticks": [Tick(y(each * step), str(each * step)) for each in range(bottom, top + 1)],
        "start": _when(points[1].at, by_day),
        "end": _when(last, by_day),
        "marks": marks,
        "label_marks": len(marks) <= MAX_SEASON_LABELS,
        "peak": {"x": x(peak.at), "y": y(peak.rating), "rating": peak.rating},
        "readings": [
            {
                "x": x(a.at),
                "width": round(x(b.at) - x(a.at), 2),
                "label": f"{_when(b.at, by_day)}: {whole_points(b.rating)}",
            }
            for a, b in pairwise(kept)
        ],
    }


def _thinned(points: Sequence[Point], x: Scale) -> list[Point]:
    """Each column's lowest, highest and last point, which draw the same as all of them would."""
    kept = [points[0]]
    column_span = (x.end - x.start) / COLUMNS
    for _, group in groupby(points[1:], key=lambda point: (point.at - x.start) // column_span):
        column = list(group)
        ratings = [point.rating for point in column]
        kept += [
            column[index]
            for index in sorted({ratings.index(min(ratings)), ratings.index(max(ratings)), len(column) - 1})
        ]
    return kept


def _when(at: int, by_day: bool) -> str:
    moment = localtime(to_datetime(at))
    return f"{moment.day} {moment:%b %Y}" if by_day else f"{moment.day} {moment:%b, %H:%M}"


def histogram(counts: dict[int, int], width: int) -> dict[str, Any]:
    """`counts` are by rating // width. Positions are percent."""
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

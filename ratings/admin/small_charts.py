"""Chart layouts for `admin/chart.html`. Positions are in percent."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ratings.ui.charts import Scale

COLOURS = 8


class Bar(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    colour: int
    label: str


class Dot(NamedTuple):
    x: float
    y: float
    colour: int
    label: str


class Chart(NamedTuple):
    title: str
    # Axis labels.
    top: str
    bottom: str
    along: Sequence[str]
    legend: Sequence[tuple[int, str]] = ()
    bars: Sequence[Bar] = ()
    dots: Sequence[Dot] = ()

    @property
    def lines(self) -> list[tuple[Dot, Dot]]:
        return list(pairwise(self.dots))


def bar_chart(title: str, labels: Sequence[str], series: dict[str, Sequence[float]], number: str = ",.0f") -> Chart:
    """Stack the series on each other, with a bar for each label. `number` is the format of a value."""
    most = max(map(sum, zip(*series.values(), strict=True)), default=0) or 1
    x = Scale(0, len(labels))
    y = Scale(0, most)
    bars = []
    for index, label in enumerate(labels):
        stacked = 0.0
        for colour, (name, values) in enumerate(series.items()):
            stacked += values[index]
            text = f"{label}, {name}: {values[index]:{number}}"
            bars.append(
                Bar(x(index + 0.1), round(100 - y(stacked), 2), x(0.8), y(values[index]), colour % COLOURS, text)
            )
    legend = [(colour % COLOURS, name) for colour, name in enumerate(series)] if len(series) > 1 else []
    return Chart(title, f"{most:{number}}", "0", _along(labels), legend, bars)


def line_chart(title: str, labels: Sequence[str], values: Sequence[float], colours: Sequence[int] = ()) -> Chart:
    # A small wobble should look small.
    margin = max(0, 50 - (max(values) - min(values))) / 2
    low, high = min(values) - margin, max(values) + margin
    x, y = Scale(-0.5, len(values) - 0.5), Scale(high, low)
    dots = [
        Dot(x(index), y(value), colours[index] if colours else 0, f"{label}: {value:.0f}")
        for index, (label, value) in enumerate(zip(labels, values, strict=True))
    ]
    return Chart(title, f"{high:.0f}", f"{low:.0f}", _along(labels), dots=dots)


def _along(labels: Sequence[str]) -> Sequence[str]:
    return labels if len(labels) <= 5 else [labels[0], labels[-1]]

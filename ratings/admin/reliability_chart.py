import math
from typing import Any

from ratings.ui.charts import Scale, Tick


def reliability_chart(series: dict[str, list[dict[str, float]]]) -> dict[str, Any]:
    """Lay out an evaluation's chart, 400 units square. x is the favourite's forecast chance, and y its win rate."""
    bands = [band for series_bands in series.values() for band in series_bands]
    lowest_tenth = min(5, math.floor(10 * min((band["observed"] for band in bands), default=1)))
    x, y = Scale(0.5, 1, 400), Scale(1, lowest_tenth / 10, 400)
    most_matches = max((band["matches"] for band in bands), default=1)
    return {
        "x_ticks": [Tick(x(tenth / 10), f"{tenth}0%") for tenth in range(5, 11)],
        "y_ticks": [Tick(y(tenth / 10), f"{tenth * 10}%") for tenth in range(lowest_tenth, 11)],
        "even_y": y(0.5),
        "series": {
            name: [
                {
                    "x": x(band["forecast"]),
                    "y": y(band["observed"]),
                    "radius": round(2 + 6 * math.sqrt(band["matches"] / most_matches), 1),
                    "label": f"Forecast {band['forecast']:.0%}, won {band['observed']:.0%} of {band['matches']:.0f}",
                }
                for band in series_bands
            ]
            for name, series_bands in series.items()
        },
    }

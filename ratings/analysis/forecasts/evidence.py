from collections import deque
from math import fsum
from typing import TYPE_CHECKING

from ratings.analysis.forecasts.calibration import Fit, Pair

if TYPE_CHECKING:
    from ratings.analysis.forecasts.regression import Regression

# The earliest third of a history is left out, because ratings are still settling there.
RECENT_SHARE = 2 / 3
MAX_PAIRS = 100_000


class Evidence:
    """The recent matches that a calibration is fitted to. `damping` is the model's `forecast_damping`."""

    def __init__(self, damping: float = 1.0) -> None:
        self._damping = damping
        self.matches: deque[list[Pair]] = deque()
        self._seen = 0
        self._pairs = 0

    def add(self, match: list[Pair]) -> None:
        if not match:
            return
        self.matches.append(match)
        self._seen += 1
        self._pairs += len(match)
        while len(self.matches) > self._seen * RECENT_SHARE + 1 or self._pairs > MAX_PAIRS:
            self._pairs -= len(self.matches.popleft())

    def loss(self) -> float:
        """Mean log loss of these matches under their own fit. Settings are chosen by this number."""
        fit = self.fit()
        return fsum(map(fit.log_loss, self.matches)) / max(1, len(self.matches))

    def fit(self) -> Fit:
        return self.regression().calibration()

    def regression(self) -> "Regression":
        # This imports NumPy, which the web workers should not have to load.
        from ratings.analysis.forecasts.regression import Regression

        return Regression(self.matches, self._damping)

from collections import Counter

from ratings.analysis.fair_play.observed import Observed

RECENT_MATCHES = 200
# Chances are raised by these factors, because no lobby is filled by a fair lot.
UNFAIR_LOT = 2.0
UNFAIR_SHARE = 1.5


class Crowd:
    """The players of the last 200 to 400 matches. Meeting often means nothing in a small club."""

    def __init__(self) -> None:
        self.matches = 0
        self._earlier = Counter[int]()
        self._latest = Counter[int]()
        self._earlier_seats = self._latest_seats = 0

    def add(self, match: Observed) -> None:
        if not self.matches % RECENT_MATCHES:
            self._earlier = self._latest
            self._latest = Counter()
            self._earlier_seats = self._latest_seats
            self._latest_seats = 0
        self.matches += 1
        self._latest_seats += len(match.seats)
        self._latest.update([part.player for part, _ in match.seats])

    def chance_of_anybody(self, places: int) -> float:
        """The chance that a usual player fills one of so many places in another player's match."""
        return UNFAIR_LOT * places / (max(len(self._earlier), len(self._latest)) - 1)

    def chance_of(self, player: int, places: int, match: Observed) -> float:
        """The same chance for one player. Somebody who is in most matches meets everybody often."""
        share_of_seats = (self._earlier[player] + self._latest[player]) / (self._earlier_seats + self._latest_seats)
        seats = len(match.seats)
        return UNFAIR_SHARE * share_of_seats * seats * places / (seats - 1)

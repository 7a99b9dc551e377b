"""How much a playlist is played. The cost does not grow with the ledger."""

from bisect import bisect_left
from datetime import date, datetime, time, timedelta

from integrations.times import from_datetime, to_datetime
from playlists.models import Playlist
from ratings.ledger.entries import live_matches


class Activity:
    def __init__(self, playlist: Playlist, now: int, days: int, most: int) -> None:
        """Read the times of up to `most` matches, from the last `days` days."""
        self._zone = playlist.rules.zone
        today = to_datetime(now).astimezone(self._zone).date()
        self._days = [today - timedelta(ago) for ago in reversed(range(days))]
        latest_first = live_matches(playlist.generation).order_by("-at").values_list("at", flat=True)
        self._times = list(latest_first.filter(at__gte=self._start_of(self._days[0]))[:most])[::-1]
        self._is_cut = len(self._times) == most
        self.latest: int | None = self._times[-1] if self._times else latest_first.first()

    def since(self, at: int) -> int:
        return len(self._times) - bisect_left(self._times, at)

    def is_counted_since(self, at: int) -> bool:
        return not self._is_cut or self._times[0] < at

    def by_day(self) -> dict[date, int]:
        """Leave out the days that were not wholly read."""
        return {
            day: self.since(self._start_of(day)) - self.since(self._start_of(day + timedelta(1)))
            for day in self._days
            if self.is_counted_since(self._start_of(day))
        }

    def _start_of(self, day: date) -> int:
        return from_datetime(datetime.combine(day, time(), self._zone))

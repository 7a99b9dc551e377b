"""A final season keeps its number and its stretch of time. So it fixes two closes: its own, and the one before it."""

from typing import NamedTuple

from playlists.models import BEGINNING_OF_TIME
from ratings.ledger.entries import Ledger
from ratings.models import Entry

# A season that the calendar closes has no entry.
NO_ENTRY = 0


class FixedClose(NamedTuple):
    season: int
    at: int
    # The last entry that closes a season at this time. Without one, the close comes before any match at this time.
    entry_id: int
    opened_at: int | None


def fixed_closes(ledger: Ledger, first_season: int) -> list[FixedClose]:
    """Return the fixed closes in order, from that of `first_season` on."""
    finals = ledger.final_seasons
    times = {final.number - 1: final.previous_close for final in finals if final.previous_close is not None}
    times |= {final.number: final.closed_at for final in finals}
    openings = {final.number: final.opened_at for final in finals}
    closes = []
    at = BEGINNING_OF_TIME
    for season in sorted(times):
        # Before seasons were fixed, a correction could leave two final seasons out of order.
        at = max(at, times[season])
        if season >= first_season:
            by_hand = [entry.entry_id for entry in ledger.entries(at - 1, at) if entry.kind == Entry.Kind.CLOSE]
            closes.append(FixedClose(season, at, max(by_hand, default=NO_ENTRY), openings.get(season)))
    return closes

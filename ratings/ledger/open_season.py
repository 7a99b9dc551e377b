from django.db.models import QuerySet

from integrations.times import NEVER
from playlists.models import Generation
from ratings.ledger.entries import live_matches
from ratings.ledger.rule_book import RuleBook
from ratings.models import Entry, Season


class OpenSeason:
    def __init__(self, generation: Generation, before: int = NEVER) -> None:
        closed = Season.objects.as_of(generation).filter(closed_at__lt=before)
        previous: Season | None = closed.order_by("-number").first()
        self.number = previous.number + 1 if previous else 1
        self.previous_close = previous.closed_at if previous else None
        self.matches: QuerySet[Entry] = live_matches(generation).filter(at__lt=before).order_by("at", "id")
        if previous:
            # If a match has the same time as the close, the order of their ids decides which season it is in.
            self.matches = self.matches.filter(at__gte=previous.closed_at).exclude(
                at=previous.closed_at, id__lt=previous.entry_id
            )


def overdue_boundary(generation: Generation, now: int) -> int | None:
    """Return the first calendar boundary that should have closed the open season, or None if none has passed."""
    rule_book = RuleBook.of(generation)
    if not rule_book.has_calendar:
        return None
    matches = OpenSeason(generation).matches
    first = matches.first()
    boundary = rule_book.boundary_after(max(first.at, generation.horizon)) if first else NEVER
    while boundary <= now:
        last = matches.filter(at__lt=boundary).last()
        if last and rule_book.closing_rules(boundary, last.rule_set_id):
            return boundary
        boundary = rule_book.boundary_after(boundary)
    return None

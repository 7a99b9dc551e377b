"""Number an owner's events, and delete the old ones.

Filings commit in any order, so a reader that followed ids could skip the event of a slow filing. Instead an event is
written without a number, and the next reader numbers those that have committed. Only readers wait for each other.
"""

from integrations import database
from integrations.database import Statement
from integrations.models import Owner
from integrations.times import DAY_SECONDS, SECOND
from ratings.models import Event, Feed

DAYS_KEPT = 30
NUMBERED_AT_ONCE = 5000
# Events must look old for this long before they go, so that a clock that jumps ahead and back deletes none.
PRUNE_AFTER = 3600 * SECOND

_NUMBER = f"""
    UPDATE ratings_event SET number = $2 + waiting.place FROM (
        SELECT id, row_number() OVER (ORDER BY id) AS place FROM (
            SELECT id FROM ratings_event WHERE owner_id = $1 AND number IS NULL ORDER BY {{id}} LIMIT {NUMBERED_AT_ONCE}
        ) oldest
    ) waiting WHERE ratings_event.id = waiting.id RETURNING 1
"""
# "+ 0" keeps PostgreSQL from scanning every owner's events by their primary key.
_number = Statement(_NUMBER.format(id="id + 0"), sqlite=_NUMBER.format(id="id"), by_index=True)


def number_events(owner_id: int) -> int:
    """Number a batch of the owner's committed events, and return how many there were."""
    if not Event.objects.filter(owner=owner_id, number=None).exists():
        return 0
    with database.write():
        feed, _ = Feed.objects.select_for_update().get_or_create(owner_id=owner_id)
        count = len(_number(owner_id, feed.numbered))
        Feed.objects.filter(pk=owner_id).update(numbered=feed.numbered + count)
    return count


def feed_of(owner_id: int) -> Feed:
    return Feed.objects.filter(pk=owner_id).first() or Feed(owner_id=owner_id)


def latest_number(owner_id: int) -> int:
    while number_events(owner_id) == NUMBERED_AT_ONCE:
        database.let_others_write()
    return feed_of(owner_id).numbered


def prune_events() -> None:
    """Delete old events, always from the start of a feed, so that a cursor shows whether its reader missed any."""
    now = database.clock()
    cutoff = now - DAYS_KEPT * DAY_SECONDS * SECOND
    for owner_id in Owner.objects.filter(being_deleted=False).values_list("id", flat=True):
        latest = latest_number(owner_id)
        feed = feed_of(owner_id)
        events = Event.objects.filter(owner=owner_id, number__lte=latest).order_by("number")
        # An event from a time when the clock ran ahead has no known age. It goes with the first old event after it.
        dated = events.filter(at__lte=now)
        oldest = dated.values_list("at", flat=True).first()
        is_old = oldest is not None and oldest < cutoff
        if is_old and feed.old_since and feed.old_since + PRUNE_AFTER <= now:
            first_kept = dated.filter(at__gte=cutoff - PRUNE_AFTER).values_list("number", flat=True).first()
            last_old = dated.filter(number__lt=first_kept or latest + 1).values_list("number", flat=True).last()
            feed.pruned = max(feed.pruned, last_old or 0)
            with database.write():
                Feed.objects.filter(pk=owner_id).update(pruned=feed.pruned, old_since=None)
            database.delete_in_chunks(events.filter(number__lte=feed.pruned))
            continue
        since = min(feed.old_since or now, now) if is_old else None
        if since != feed.old_since:
            with database.write():
                Feed.objects.filter(pk=owner_id).update(old_since=since)

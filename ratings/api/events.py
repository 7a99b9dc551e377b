from typing import Annotated

from msgspec import Meta

from integrations.api.decoding import pattern
from integrations.api.endpoint import Endpoint, operation
from integrations.api.wire import Answer, Query
from integrations.models import Scope
from ratings.api.shapes import Limit
from ratings.events.feed import CURSOR_PATTERN, read_feed
from ratings.events.shapes import FeedEvent

EventCursor = Annotated[str, pattern(CURSOR_PATTERN, "must be the next of an earlier answer, or an event's id")]


class EventsQuery(Query):
    after: Annotated[EventCursor, Meta(description="This is the `next` of your previous answer.")] | None = None
    limit: Limit = 100


class Events(Answer):
    events: list[FeedEvent]
    next: str


class EventsView(Endpoint):
    """List events, oldest first.

    Ask again with `next` as `after`, and you see every event exactly once. Without `after`, the list starts at the
    oldest event. Events are kept for 30 days, and a cursor that has missed some gets a 410.
    """

    required_scope = Scope.RATING_READ

    @operation(example={"limit": 10})
    def get(self, query: EventsQuery) -> Events:
        return Events(*read_feed(self.caller.owner_id, query.after, query.limit))

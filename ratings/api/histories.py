from typing import Annotated

import msgspec
from django.db.models import OuterRef, Subquery
from msgspec import Meta

from integrations import database
from integrations.api.endpoint import Endpoint, operation
from integrations.api.wire import Answer, PlayerKey, Shape
from integrations.models import Scope
from integrations.times import SECOND
from playlists.lookup import find_playlist
from ratings.api.examples import ANN, PLAYLIST
from ratings.api.shapes import Cursor, Limit, PlaylistQuery
from ratings.engines.squish import Reset
from ratings.ledger.roster import player_by_key
from ratings.models import Change, Entry
from ratings.queries.history import changes_of, page_of
from ratings.queries.seasons import list_seasons


class HistoryQuery(PlaylistQuery):
    player: PlayerKey
    limit: Limit = 50
    cursor: Cursor | None = None


class HistoryEntry(Shape):
    kind: Annotated[str, Meta(description="This is match, season, adjustment or seed.")]
    at: int
    season: int
    match_id: str | None
    before: float
    after: float
    delta: float
    score_before: float
    score: float


class History(Answer):
    next: str | None
    entries: list[HistoryEntry]


_HISTORY_KINDS: dict[str, str] = {
    Change.Kind.RESET: "season",
    Change.Kind.ADJUSTMENT: "adjustment",
    Change.Kind.SEED: "seed",
}


class HistoryView(Endpoint):
    """List every change to a player's rating or score, newest first."""

    required_scope = Scope.RATING_READ

    @operation(example={**PLAYLIST, "player": ANN})
    def get(self, query: HistoryQuery) -> History:
        with database.snapshot():
            playlist = find_playlist(self.caller.owner_id, query.playlist)
            player = player_by_key(self.caller.owner_id, query.player)
            if player is None:
                return History(None, [])
            changes = changes_of(playlist, player.person_id).exclude(kind=Change.Kind.UNRATED)
            match_id = Subquery(Entry.objects.filter(pk=OuterRef("entry_id")).values("match_id"))
            rows, following = page_of(changes.annotate(match_id=match_id), query.cursor, query.limit)
        entries = []
        for row in rows:
            kind = _HISTORY_KINDS.get(row.kind, "match")
            at = row.at // SECOND
            numbers = row.rating_before, row.rating, row.delta, row.score_before, row.score
            entries.append(HistoryEntry(kind, at, row.season, row.match_id, *numbers))
        return History(following, entries)


class SeasonLine(Shape):
    number: int
    opened: int = msgspec.field(name="from")
    closed: Annotated[int, Meta(description="This is null for the open season.")] | None = msgspec.field(name="to")
    matches: int
    squished: bool
    reset: Annotated[str, Meta(description="This is what its close did to ratings: none, soft or squish.")] | None
    final: Annotated[bool, Meta(description="Its results are frozen, and `rating/season/results` has them.")]
    carried_over: Annotated[str, Meta(description="This says why a squish in the rules was not applied.")] | None


class Seasons(Answer):
    seasons: list[SeasonLine]


class SeasonsView(Endpoint):
    """List seasons, from the first to the open one."""

    required_scope = Scope.RATING_READ

    @operation(example=PLAYLIST)
    def get(self, query: PlaylistQuery) -> Seasons:
        with database.snapshot():
            spans = list_seasons(find_playlist(self.caller.owner_id, query.playlist))
        seasons = []
        for span in spans:
            opened = span.opened_at // SECOND
            closed = None if span.closed_at is None else span.closed_at // SECOND
            seasons.append(
                SeasonLine(
                    span.number,
                    opened,
                    closed,
                    span.matches,
                    span.reset == Reset.SQUISH,
                    span.reset,
                    span.is_final,
                    span.carried_over,
                )
            )
        return Seasons(seasons)

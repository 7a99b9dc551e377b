from typing import Annotated

from msgspec import Meta

from integrations.api.decoding import pattern
from integrations.api.wire import Body, PlayerKey, PlaylistId, Query
from ratings.queries.history import CURSOR_PATTERN


class PlayerQuery(Query):
    player: PlayerKey


class PlaylistQuery(Query, kw_only=True):
    playlist: PlaylistId


class PlaylistBody(Body, kw_only=True):
    playlist: PlaylistId


Banned = Annotated[list[str], Meta(description="These are the listed players who are banned.")]
Cursor = Annotated[str, pattern(CURSOR_PATTERN, "must be the next of an earlier answer")]
Hidden = Annotated[bool, Meta(description="Staff have hidden this player, and their `name` is null.")]
Limit = Annotated[int, Meta(ge=1, le=100)]
Offset = Annotated[int, Meta(ge=0, le=1_000_000_000)]
SeasonNumber = Annotated[int, Meta(ge=1, le=1_000_000_000)]
Spread = Annotated[float, Meta(description="This is the standard deviation of the players' ratings.")]

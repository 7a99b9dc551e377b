"""Leaderboards, and a player's place on each."""

from typing import Annotated

import msgspec
from msgspec import Meta

from integrations import database
from integrations.api.endpoint import Endpoint, operation
from integrations.api.wire import Answer, PlayerKey, Shape, player_key
from integrations.models import Scope
from playlists.lookup import find_playlist
from ratings.api.examples import ANN, PLAYLIST
from ratings.api.shapes import Limit, PlaylistQuery
from ratings.ledger.roster import player_by_key
from ratings.queries.boards import Board, Place, Record

Count = Annotated[int, Meta(ge=0, le=1_000_000_000)]


class BoardQuery(PlaylistQuery):
    season: Annotated[int, Meta(ge=1, le=1_000_000_000)] | None = None
    offset: Count = 0
    limit: Limit = 50
    player: PlayerKey | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.player = self.player and player_key("player", self.player)


class BoardLine(Shape):
    rank: int | None
    player: Annotated[str, Meta(description="Null for an erased player.")] | None
    name: str | None
    score: float
    rating: float
    deviation: float
    games: int
    wins: int
    losses: int
    draws: int
    division: str | None
    provisional: bool
    inactive: bool
    at_peak: bool
    season: Annotated[Record, Meta(description="Their record within this board's season.")]


class Leaderboard(Answer):
    season: int
    total: int
    own: BoardLine | None = msgspec.field(name="self")
    rows: list[BoardLine]


class LeaderboardView(Endpoint):
    """Read a page of the board, or of a past season's.

    It is ordered by `score`: the rating, less twice the deviation under the default model. A player with fewer than
    `placementGames` games is `provisional`, and has no `rank`. `player` asks for that player's own row as `self`.
    """

    required_scope = Scope.RATING_READ

    @operation(example={**PLAYLIST, "player": ANN})
    def get(self, query: BoardQuery) -> Leaderboard:
        with database.snapshot():
            board = Board(find_playlist(self.caller.owner_id, query.playlist), query.season)
            player = player_by_key(self.caller.owner_id, query.player) if query.player else None
            own = board.place_of(player.person_id) if player else None
            return Leaderboard(
                season=board.number,
                total=board.total,
                own=_board_line(own, query.player) if own else None,
                rows=[_board_line(place, place.row.player.key) for place in board.page(query.offset, query.limit)],
            )


def _board_line(place: Place, key: str | None) -> BoardLine:
    row = place.row
    return BoardLine(
        rank=place.rank,
        player=key,
        name=row.player.name or None,
        score=row.score,
        rating=row.rating,
        deviation=row.deviation,
        games=row.games,
        wins=row.wins,
        losses=row.losses,
        draws=row.draws,
        division=place.division,
        provisional=place.provisional,
        inactive=place.inactive,
        at_peak=place.at_peak,
        season=place.season,
    )

"""Boards, histories, matches and seasons."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta

from integrations import database
from integrations.api.endpoint import Endpoint, operation
from integrations.api.wire import Answer, MatchId, PlayerKey, Shape, pattern, player_key
from integrations.models import Scope
from playlists.lookup import find_playlist
from ratings.api.examples import ANN, MATCH, PLAYLIST
from ratings.api.shapes import PlaylistQuery
from ratings.filing.submissions import PlayerStats
from ratings.ledger.roster import player_by_key
from ratings.models import Change
from ratings.models.times import SECOND
from ratings.queries.boards import Board, Place, Record
from ratings.queries.history import CURSOR_PATTERN, changes_of, page_of
from ratings.queries.matches import MatchRecord, Part, find_match
from ratings.queries.seasons import list_seasons

Limit = Annotated[int, Meta(ge=1, le=100)]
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


class HistoryQuery(PlaylistQuery):
    player: PlayerKey
    limit: Limit = 50
    cursor: Annotated[str, pattern(CURSOR_PATTERN, "must be the next of an earlier answer")] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.player = player_key("player", self.player)


class HistoryEntry(Shape):
    kind: Annotated[str, Meta(description="match, season or adjustment")]
    at: int
    season: int
    match_id: str | None
    before: float
    after: float
    delta: float


class History(Answer):
    next: str | None
    entries: list[HistoryEntry]


_HISTORY_KINDS: dict[str, str] = {Change.Kind.RESET: "season", Change.Kind.ADJUSTMENT: "adjustment"}


class HistoryView(Endpoint):
    """List every change to a player's rating, newest first."""

    required_scope = Scope.RATING_READ

    @operation(example={**PLAYLIST, "player": ANN})
    def get(self, query: HistoryQuery) -> History:
        with database.snapshot():
            playlist = find_playlist(self.caller.owner_id, query.playlist)
            player = player_by_key(self.caller.owner_id, query.player)
            if player is None:
                return History(None, [])
            changes = changes_of(playlist, player.person_id).exclude(kind=Change.Kind.UNRATED)
            rows, following = page_of(changes, query.cursor, query.limit)
        entries = [
            HistoryEntry(
                _HISTORY_KINDS.get(row.kind, "match"),
                row.at // SECOND,
                row.season,
                row.match_id,
                row.rating_before,
                row.rating,
                row.delta,
            )
            for row in rows
        ]
        return History(following, entries)


class MatchQuery(PlaylistQuery):
    match_id: MatchId


class MatchPlayer(Shape):
    player: Annotated[str, Meta(description="For an erased player, a stand-in that `rating/amend` takes.")]
    name: str | None
    participation: float
    leaver: bool
    stats: PlayerStats | None
    outcome: Annotated[str, Meta(description="win, loss, draw or unrated")] | None = None
    before: float | None = None
    after: float | None = None
    delta: float | None = None
    deviation_before: float | None = None
    deviation_after: float | None = None
    figures: Annotated[dict[str, Any], Meta(description="What the model made the change from.")] | None = None


class OriginalResult(Shape):
    sides: list[list[MatchPlayer]]
    placements: list[int]
    scores: list[float] | None
    played_at: int


class CorrectionNote(Shape):
    kind: str
    at: int
    by: str
    reason: str


class MatchDetail(OriginalResult):
    match_id: str
    season: int | None
    model: str
    rules_version: int
    unrated: str | None
    voided: bool
    original: Annotated[OriginalResult, Meta(description="The result as first filed, if it was amended.")] | None
    corrections: list[CorrectionNote]


class MatchAnswer(Answer):
    match: MatchDetail


class MatchView(Endpoint):
    """Explain a match: each player's change, and the figures behind it."""

    required_scope = Scope.RATING_READ

    @operation(example=MATCH)
    def get(self, query: MatchQuery) -> MatchAnswer:
        with database.snapshot():
            playlist = find_playlist(self.caller.owner_id, query.playlist)
            record = MatchRecord(playlist, find_match(playlist, query.match_id.strip()))
        filed = record.as_filed
        corrections = [revision.correction for revision in record.revisions]
        detail = MatchDetail(
            sides=_match_players(record.sides),
            placements=record.result.placements,
            scores=record.result.scores,
            match_id=query.match_id.strip(),
            played_at=record.entry.at // SECOND,
            season=record.season,
            model=record.rule_set.rules.model,
            rules_version=record.rule_set.version,
            unrated=record.why_unrated,
            voided=record.voided,
            original=OriginalResult(
                _match_players(record.sides_as_filed), filed.placements, filed.scores, record.time_as_filed // SECOND
            )
            if record.amended
            else None,
            corrections=[CorrectionNote(each.kind, each.at // SECOND, each.actor, each.reason) for each in corrections],
        )
        return MatchAnswer(detail)


def _match_players(sides: list[list[Part]]) -> list[list[MatchPlayer]]:
    return [[_match_player(part) for part in side] for side in sides]


def _match_player(part: Part) -> MatchPlayer:
    seat, change = part.seat, part.change
    shown = MatchPlayer(
        part.player.handle, part.person.name or None, seat.participation, seat.leaver, PlayerStats.of(seat)
    )
    if change:
        shown.outcome = change.get_kind_display().lower()
        shown.before, shown.after, shown.delta = change.rating_before, change.rating, change.delta
        shown.deviation_before, shown.deviation_after = change.deviation_before, change.deviation
        shown.figures = part.figures
    return shown


class SeasonLine(Shape):
    number: int
    opened: int = msgspec.field(name="from")
    closed: Annotated[int, Meta(description="Null for the open season.")] | None = msgspec.field(name="to")
    matches: int
    squished: bool
    carried_over: Annotated[str, Meta(description="Why a squish that the rules asked for was not made.")] | None


class Seasons(Answer):
    seasons: list[SeasonLine]


class SeasonsView(Endpoint):
    """List seasons, from the first to the open one."""

    required_scope = Scope.RATING_READ

    @operation(example=PLAYLIST)
    def get(self, query: PlaylistQuery) -> Seasons:
        with database.snapshot():
            spans = list_seasons(find_playlist(self.caller.owner_id, query.playlist))
        return Seasons(
            [
                SeasonLine(
                    span.number,
                    span.opened_at // SECOND,
                    None if span.closed_at is None else span.closed_at // SECOND,
                    span.matches,
                    span.squished,
                    span.carried_over,
                )
                for span in spans
            ]
        )

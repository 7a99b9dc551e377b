from typing import Annotated

from msgspec import Meta
from msgspec.structs import asdict

from integrations import database
from integrations.api.endpoint import Endpoint, operation
from integrations.api.wire import Answer, PlayerKey, Shape
from integrations.models import Scope
from playlists.lookup import find_playlist
from playlists.rules.base import RatingValue
from ratings.api.examples import PLAYLIST
from ratings.api.moderation import Accepted, CorrectionRequest, CorrectionView
from ratings.api.shapes import Hidden, Limit, Offset, PlaylistQuery, SeasonNumber
from ratings.corrections import kinds
from ratings.filing.submissions import Reason
from ratings.ledger.roster import player_by_key
from ratings.models import FinalResult
from ratings.queries.season_results import FinalResults, results_of
from ratings.transfer.seeds.kinds import Seeding
from ratings.transfer.seeds.rows import SeedRow
from ratings.transfer.seeds.scales import Positive, Scale, ScaleName


class SeedRequest(CorrectionRequest):
    reason: Reason
    players: Annotated[list[SeedRow], Meta(min_length=1, max_length=1000)]
    scale: Annotated[ScaleName, Meta(description="This says what the numbers are, if they need converting.")] | None = (
        None
    )
    start_mu: Annotated[Positive, Meta(description="A new player has this μ there. By default it is 25.")] | None = None
    beta: Annotated[Positive, Meta(description="This is the system's β. By default it is 25/6.")] | None = None
    start_rating: Annotated[RatingValue, Meta(description="This rating becomes the playlist's start.")] | None = None
    stretch: Annotated[Positive, Meta(description="One of the table's points becomes this many.")] | None = None
    overwrite: Annotated[bool, Meta(description="Also seed the players who already have rated matches.")] = False


class Seeded(Accepted, kw_only=True):
    left_alone: Annotated[list[str], Meta(description="These players have rated matches, and were not seeded.")]


class SeedView(CorrectionView):
    """Give up to 1,000 players the ratings that they had elsewhere.

    With their `games`, veterans are ranked at once and move like veterans. To undo it, send its `job` to
    `rating/void` as `adjustment`.
    """

    @operation(
        example={
            **PLAYLIST,
            "reason": "From our old ladder.",
            "players": [{"player": "example-ed", "rating": 2200, "games": 340}],
        },
        status=202,
        once=True,
    )
    def post(self, body: SeedRequest) -> Seeded:
        playlist = self.playlist(body.playlist)
        scale = Scale(**{name: getattr(body, name) for name in Scale.__struct_fields__})
        with database.write():
            draft, left_alone = Seeding.from_rows(
                playlist, body.players, scale, overwrite=body.overwrite, is_dry_run=body.dry_run
            )
            return Seeded(**asdict(self.accept(draft, body, body.reason)), left_alone=left_alone)


class CloseRequest(CorrectionRequest):
    season: Annotated[SeasonNumber, Meta(description="This is the number of the season.")]
    reason: Reason | None = None


class CloseSeasonView(CorrectionView):
    """Close a season.

    This archives the board and applies the reset. You name the season, so that a retry cannot close a second one.
    """

    @operation(example={**PLAYLIST, "season": 1}, status=202, once=True)
    def post(self, body: CloseRequest) -> Accepted:
        return self.accept(kinds.CloseSeason(body.season).draft(self.playlist(body.playlist)), body, body.reason)


class FinalizeSeasonView(CorrectionView):
    """Make a closed season's results final.

    Its ranks and divisions are then frozen for good, so you can pay rewards by them. Later corrections still mend
    the ratings.
    """

    @operation(example={**PLAYLIST, "season": 1}, status=202, once=True)
    def post(self, body: CloseRequest) -> Accepted:
        return self.accept(kinds.Finalize(body.season).draft(self.playlist(body.playlist)), body, body.reason)


class ResultsQuery(PlaylistQuery):
    season: SeasonNumber
    offset: Offset = 0
    limit: Limit = 50
    player: Annotated[PlayerKey, Meta(description="This asks for only one player's row.")] | None = None


class SeasonResult(Shape):
    player: Annotated[str, Meta(description="This is null for an erased player.")] | None
    name: str | None
    hidden: Hidden
    rank: int | None
    score: float
    rating: float
    division: str | None
    best_division: Annotated[str, Meta(description="This is the best that they had in the season, once placed.")] | None
    games: Annotated[int, Meta(description="This and the next three count only that season.")]
    wins: int
    losses: int
    draws: int


class SeasonResults(Answer):
    final: Annotated[bool, Meta(description="If this is false, a match or a correction can still change the rows.")]
    total: int
    rows: list[SeasonResult]


class SeasonResultsView(Endpoint):
    """Read a season's results, for its rewards.

    Once they are final they never change, except that a player can be hidden or erased.
    """

    required_scope = Scope.RATING_READ

    @operation(example={**PLAYLIST, "season": 1})
    def get(self, query: ResultsQuery) -> SeasonResults:
        with database.snapshot():
            results = results_of(find_playlist(self.caller.owner_id, query.playlist), query.season)
            if query.player:
                player = player_by_key(self.caller.owner_id, query.player)
                own = results.of(player) if player else None
                rows = [own] if own else []
            else:
                rows = results.page(query.offset, query.limit)
            lines = [_line(row, query.player) for row in rows]
            return SeasonResults(isinstance(results, FinalResults), results.total, lines)


def _line(row: FinalResult, key_as_sent: str | None) -> SeasonResult:
    person = row.player.person
    return SeasonResult(
        player=key_as_sent or row.player.key,
        name=person.name_for_callers,
        hidden=person.hidden,
        rank=row.rank,
        score=row.score,
        rating=row.rating,
        division=row.division or None,
        best_division=row.best_division or None,
        games=row.games,
        wins=row.wins,
        losses=row.losses,
        draws=row.draws,
    )

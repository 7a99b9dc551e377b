from typing import Annotated, Any

from msgspec import Meta
from msgspec.structs import asdict

from integrations import database
from integrations.api.decoding import one_of
from integrations.api.endpoint import Endpoint, operation
from integrations.api.wire import Answer, MatchId, PlayerKey, Shape, described_as
from integrations.models import Scope
from integrations.refusal import invalid
from integrations.times import EARLIEST_SECONDS, SECOND
from playlists.lookup import find_playlist
from ratings.api.examples import ANN, BO, MATCH, PLAYLIST
from ratings.api.figures import Figures
from ratings.api.shapes import Cursor, Hidden, Limit, PlaylistQuery
from ratings.engines.base import Result
from ratings.filing.submissions import Lineup, Participant
from ratings.ledger.roster import look_up, player_by_key
from ratings.models import Change
from ratings.models.causes import VoidedBy
from ratings.queries.boards import Record
from ratings.queries.matches import MatchRecord, Part, find_match, latest_matches, latest_matches_of, match_record
from ratings.queries.rivalries import head_to_head


class MatchQuery(PlaylistQuery):
    match_id: MatchId


class MatchPlayer(Shape):
    player: Annotated[str, Meta(description="An erased player has a stand-in key, which `rating/amend` accepts.")]
    name: str | None
    hidden: Hidden
    participation: float
    leaver: bool
    stats: dict[str, float] | None
    party: Annotated[int, Meta(description="Team-mates who queued together have the same number.")] | None
    character: str | None
    outcome: Annotated[str, Meta(description="This is win, loss, draw or unrated.")] | None = None
    before: float | None = None
    after: float | None = None
    delta: float | None = None
    deviation_before: float | None = None
    deviation_after: float | None = None
    score_before: float | None = None
    score: float | None = None
    figures: Annotated[Any, described_as(Figures, or_null=True)] = None


class OriginalResult(Shape):
    sides: list[list[MatchPlayer]]
    placements: list[int]
    scores: list[float] | None
    sets: list[list[float]] | None
    map: str | None
    roles: list[str] | None
    tags: dict[str, str] | None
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
    voided_by: Annotated[
        list[Annotated[str, one_of(*(by.value for by in VoidedBy))]],
        Meta(description="The match counts again once none of these is left."),
    ]
    original: Annotated[OriginalResult, Meta(description="An amended match was first filed like this.")] | None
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
            record = match_record(playlist, find_match(playlist, query.match_id))
        return MatchAnswer(_detail(record))


class MatchesQuery(PlaylistQuery):
    player: PlayerKey | None = None
    limit: Limit = 50
    cursor: Cursor | None = None
    since: Annotated[int, Meta(ge=EARLIEST_SECONDS, le=10**11, description="This is in Unix seconds.")] | None = None


class Matches(Answer):
    next: str | None
    matches: list[MatchDetail]


class MatchesView(Endpoint):
    """List a playlist's matches, or one player's, newest first.

    Each match has the form that `rating/match` gives. Voided matches are left out. With `since`, the list has the
    matches from that time on, oldest first.
    """

    required_scope = Scope.RATING_READ

    @operation(example={**PLAYLIST, "player": ANN})
    def get(self, query: MatchesQuery) -> Matches:
        since = None if query.since is None else query.since * SECOND
        with database.snapshot():
            playlist = find_playlist(self.caller.owner_id, query.playlist)
            if query.player is None:
                records, following = latest_matches(playlist, query.cursor, query.limit, since=since)
            elif player := player_by_key(self.caller.owner_id, query.player):
                records, following = latest_matches_of(
                    playlist, player.person_id, query.cursor, query.limit, since=since
                )
            else:
                return Matches(None, [])
        return Matches(following, list(map(_detail, records)))


class VersusQuery(PlaylistQuery):
    player: PlayerKey
    other: PlayerKey


class Versus(Answer):
    against: Record
    together: Record


class VersusView(Endpoint):
    """Read two players' record as opponents and as teammates.

    It counts the matches that rated both. Among many sides, finishing ahead of the other is a win against them.
    """

    required_scope = Scope.RATING_READ

    @operation(example={**PLAYLIST, "player": ANN, "other": BO})
    def get(self, query: VersusQuery) -> Versus:
        with database.snapshot():
            playlist = find_playlist(self.caller.owner_id, query.playlist)
            roster = look_up(self.caller.owner_id, [query.player, query.other])
            if not roster.ids.keys() >= {query.player, query.other}:
                return Versus(Record(), Record())
            person, other = roster.person(query.player), roster.person(query.other)
            if person == other:
                raise invalid("other", "is the same player")
            return Versus(*head_to_head(playlist, person, other))


def _detail(record: MatchRecord) -> MatchDetail:
    original = None
    if record.amended:
        filed = _result_fields(record, record.as_filed, record.sides_as_filed)
        original = OriginalResult(**filed, played_at=record.time_as_filed // SECOND)
    corrections = [revision.correction for revision in record.revisions]
    return MatchDetail(
        **_result_fields(record, record.result, record.sides),
        match_id=record.entry.match_id or "",
        played_at=record.entry.at // SECOND,
        season=record.season,
        model=record.rule_set.rules.model,
        rules_version=record.rule_set.version,
        unrated=record.why_unrated,
        voided=record.voided,
        voided_by=sorted({cause.by.value for cause in record.causes}),
        original=original,
        corrections=[
            CorrectionNote(row.kind_for_a_match, row.at // SECOND, row.actor, row.reason) for row in corrections
        ],
    )


def _result_fields(record: MatchRecord, result: Result, parts: list[list[Part]]) -> dict[str, Any]:
    """Return every field of a result in the form in which it is submitted, with each player's rating change added."""
    lineup = Lineup.of(result, record.players)
    sides = [list(map(_match_player, side, parts[index])) for index, side in enumerate(lineup.sides)]
    return {name: getattr(lineup, name) for name in Result.__struct_fields__} | {"sides": sides}


def _match_player(participant: Participant, part: Part) -> MatchPlayer:
    shown = MatchPlayer(**asdict(participant), hidden=part.person.hidden)
    change = part.change
    shown.name = part.person.name_for_callers
    if change:
        shown.outcome = Change.Kind(change.kind).label.lower()
        shown.before = change.rating_before
        shown.after = change.rating
        shown.delta = change.delta
        shown.deviation_before = change.deviation_before
        shown.deviation_after = change.deviation
        shown.score_before = change.score_before
        shown.score = change.score
        shown.figures = part.figures
    return shown

"""Matches, one at a time or in lists."""

from typing import Annotated, Any

from msgspec import Meta

from integrations import database
from integrations.api.endpoint import Endpoint, operation
from integrations.api.wire import Answer, MatchId, Shape
from integrations.models import Scope
from playlists.lookup import find_playlist
from ratings.api.examples import MATCH
from ratings.api.shapes import PlaylistQuery
from ratings.filing.submissions import PlayerStats
from ratings.models.times import SECOND
from ratings.queries.matches import MatchRecord, Part, find_match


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

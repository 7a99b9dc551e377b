"""Closing seasons and correcting the past. Most of these answer 202 with a job to follow."""

from collections.abc import Callable
from typing import Annotated

import msgspec
from msgspec import UNSET, Meta

from integrations.api import nonces
from integrations.api.endpoint import Call, endpoint
from integrations.api.wire import (
    Account,
    Answer,
    Body,
    FieldProblem,
    MatchId,
    PlayerKey,
    Query,
    WriteAnswer,
    player_key,
)
from integrations.models import Owner, Scope
from integrations.refusal import Refusal
from playlists.lookup import find_playlist
from playlists.rules import RatingValue
from ratings.api.shapes import PlaylistBody
from ratings.corrections import drafting
from ratings.corrections.erasing import erase_account, erase_player
from ratings.corrections.requesting import request_correction
from ratings.filing.submissions import Reason, Submission
from ratings.ledger.roster import find_player
from ratings.models import Correction, Job
from ratings.queries.matches import find_match

MODERATE = Scope.RATING_MODERATE


class Accepted(WriteAnswer):
    job: int


def _accept(call: Call, reason: str, draft: Callable[[int], Correction]) -> Accepted:
    def apply() -> Accepted:
        job, asked_before = request_correction(draft(call.caller.owner_id), actor=call.caller.actor, reason=reason)
        return Accepted(job.pk, duplicate=asked_before or UNSET)

    return nonces.once(call.ticket, Accepted, apply)


def _exactly_one(**fields: object) -> None:
    if sum(value is not None for value in fields.values()) != 1:
        first, second = fields
        raise FieldProblem(first, f"or {second} is required, and not both")


class CloseRequest(PlaylistBody):
    season: Annotated[int, Meta(ge=1, le=1_000_000_000, description="The number of the season to close.")]
    reason: Reason | None = None


@endpoint("rating/season/close", MODERATE, status=202)
def close_season(call: Call, body: CloseRequest) -> Accepted:
    """Archive the board and apply the reset. Naming the season means that a retry closes no second one."""
    return _accept(
        call, body.reason or "", lambda owner: drafting.close_season(find_playlist(owner, body.playlist), body.season)
    )


class MatchesRequest(PlaylistBody):
    reason: Reason
    match_id: MatchId | None = None
    player: Annotated[PlayerKey, Meta(description="In place of matchId: all of this player's matches.")] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        _exactly_one(matchId=self.match_id, player=self.player)
        self.player = self.player and player_key("player", self.player)

    def draft(self, kind: Correction.Kind, owner_id: int) -> Correction:
        playlist = find_playlist(owner_id, self.playlist)
        if self.player:
            return drafting.void_or_restore(kind, playlist, find_player(owner_id, self.player))
        return drafting.void_or_restore(kind, playlist, find_match(playlist, (self.match_id or "").strip()))


@endpoint("rating/void", MODERATE, status=202)
def void(call: Call, body: MatchesRequest) -> Accepted:
    """Give everybody the ratings they would have had without these matches."""
    return _accept(call, body.reason, lambda owner: body.draft(Correction.Kind.VOID, owner))


@endpoint("rating/restore", MODERATE, status=202)
def restore(call: Call, body: MatchesRequest) -> Accepted:
    """Undo a void."""
    return _accept(call, body.reason, lambda owner: body.draft(Correction.Kind.RESTORE, owner))


class AmendRequest(Submission):
    reason: Reason


@endpoint("rating/amend", MODERATE, status=202)
def amend(call: Call, body: AmendRequest) -> Accepted:
    """Replace a match's result. It keeps its place in the ledger, and the original is kept."""

    def draft(owner_id: int) -> Correction:
        playlist = find_playlist(owner_id, body.playlist)
        return drafting.amend(playlist, find_match(playlist, body.match_id), body)

    return _accept(call, body.reason, draft)


class AdjustRequest(PlaylistBody):
    player: PlayerKey
    reason: Reason
    delta: RatingValue | None = None
    rating: RatingValue | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        _exactly_one(delta=self.delta, rating=self.rating)
        self.player = player_key("player", self.player)


@endpoint("rating/adjust", MODERATE, status=202)
def adjust(call: Call, body: AdjustRequest) -> Accepted:
    """Move a rating by `delta`, or set it to `rating`. A player who has none is seeded."""

    def draft(owner_id: int) -> Correction:
        return drafting.adjust(
            find_playlist(owner_id, body.playlist), body.player, delta=body.delta, rating=body.rating
        )

    return _accept(call, body.reason, draft)


class MergeRequest(Body):
    source: PlayerKey = msgspec.field(name="from")
    into: PlayerKey
    reason: Reason

    def __post_init__(self) -> None:
        self.source, self.into = player_key("from", self.source), player_key("into", self.into)


@endpoint("player/merge", MODERATE, status=202)
def merge(call: Call, body: MergeRequest) -> Accepted:
    """Make two keys one player, on every playlist. Refused with a 409 if they played in the same match."""
    return _accept(call, body.reason, lambda owner: drafting.merge(find_player(owner, body.source, "from"), body.into))


class EraseRequest(Body):
    player: PlayerKey | None = None
    account: Account | None = None
    reason: Reason | None = None

    def __post_init__(self) -> None:
        _exactly_one(player=self.player, account=self.account)
        self.player = self.player and player_key("player", self.player)


class Erased(WriteAnswer):
    erased: int


@endpoint("player/erase", MODERATE, for_organizations=True)
def erase(call: Call, body: EraseRequest) -> Erased:
    """Remove a key and its name for good. An organization's credential gives an `account`, for all its scopes."""
    caller = call.caller
    record = {"actor": caller.actor, "reason": body.reason or ""}

    def apply() -> Erased:
        if body.player:
            return Erased(int(erase_player(owner=Owner.objects.get(pk=caller.owner_id), key=body.player, **record)))
        if caller.kind != "organization":
            raise Refusal(403, "wrong_credential", "Erasing an account needs an organization's credential.")
        return Erased(erase_account(organization_id=caller.organization_id, account=body.account or "", **record))

    return nonces.once(call.ticket, Erased, apply)


class JobQuery(Query):
    id: Annotated[int, Meta(ge=0, le=2**53)]


class JobStatus(Answer):
    state: Annotated[str, Meta(description="queued, running, done or failed")]
    progress: Annotated[float, Meta(description="From 0 to 1.")]
    error: str | None


@endpoint("jobs/<id>", MODERATE)
def job(call: Call, query: JobQuery) -> JobStatus:
    """Follow a job. Its effect shows, all at once, when it is done."""
    found = Job.objects.filter(owner=call.caller.owner_id, pk=query.id).first()
    if found is None:
        raise Refusal(404, "no_job", "No such job.")
    return JobStatus(found.state, found.progress, found.error or None)

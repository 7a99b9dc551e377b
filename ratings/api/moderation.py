"""Routes that correct the past. Most answer 202, with a job to follow."""

from typing import Annotated

import msgspec
from msgspec import UNSET, Meta

from integrations.api import nonces
from integrations.api.decoding import FieldProblem
from integrations.api.endpoint import Endpoint, operation
from integrations.api.permissions import HasScope, needs_an_owner
from integrations.api.wire import (
    Account,
    Body,
    MatchId,
    PlayerKey,
    PlaylistId,
    WriteAnswer,
    text,
)
from integrations.models import Owner, Scope
from integrations.refusal import Refusal
from playlists.lookup import find_playlist
from playlists.models import Playlist
from playlists.rules.base import RatingValue
from ratings.analysis.fair_play.flags import no_flag
from ratings.api.examples import ANN, ANNS_OLD_KEY, CY, MATCH, PLAYLIST, RESULT
from ratings.corrections import kinds
from ratings.corrections.kinds.players import player_id_for
from ratings.corrections.requesting import request_correction, request_dry_run
from ratings.filing.submissions import Reason, Submission
from ratings.ledger.roster import find_player, player_by_key
from ratings.lifecycle.erasing import erase, prepare_erasure, prepare_for_account
from ratings.models import Correction, Job
from ratings.queries.matches import entries_of, find_match

Actor = Annotated[str, text(100, 1), Meta(description="This is the moderator's name, for the record.")]
AdjustmentJob = Annotated[int, Meta(ge=1, le=2**62, description="This is the `job` of an adjustment or a seeding.")]
DryRun = Annotated[bool, Meta(description="With this nothing changes, and the job's `changes` say what would.")]


class Accepted(WriteAnswer):
    job: int


class ModeratorsRequest(Body, kw_only=True):
    actor: Actor | None = None
    dry_run: DryRun = False


class CorrectionRequest(ModeratorsRequest, kw_only=True):
    playlist: PlaylistId


class CorrectionView(Endpoint):
    required_scope = Scope.RATING_MODERATE

    def playlist(self, slug: str) -> Playlist:
        return find_playlist(self.caller.owner_id, slug)

    def actor(self, moderator: str | None) -> str:
        name = " ".join((moderator or "").split())
        return f"{self.caller.actor} for {name}" if name else self.caller.actor

    def accept(self, draft: Correction, body: "ModeratorsRequest | AmendRequest", reason: str | None) -> Accepted:
        if body.dry_run:
            return Accepted(request_dry_run(draft).pk)
        job, asked_before = request_correction(draft, actor=self.actor(body.actor), reason=reason or "")
        return Accepted(job.pk, duplicate=asked_before or UNSET)


def _exactly_one(**fields: object) -> None:
    if sum(value is not None for value in fields.values()) != 1:
        first, *others = fields
        limit = "not both" if len(fields) == 2 else "only one"
        raise FieldProblem(first, f"or {' or '.join(others)} is required, and {limit}")


class MatchesRequest(CorrectionRequest):
    reason: Reason
    match_id: MatchId | None = None
    player: Annotated[PlayerKey, Meta(description="This means all of a player's matches.")] | None = None
    adjustment: AdjustmentJob | None = None
    flag: Annotated[int, Meta(ge=1, le=2**62, description="This means all of a flag's matches.")] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        _exactly_one(matchId=self.match_id, player=self.player, adjustment=self.adjustment, flag=self.flag)

    def draft(self, kind: type[kinds.Void], playlist: Playlist, *, every_void: bool = False) -> Correction:
        if self.player:
            return kind(kinds.PlayersMatches()).draft(playlist, player=find_player(playlist.owner_id, self.player))
        if self.flag:
            flag = playlist.flags.filter(pk=self.flag).first()
            voided = kinds.FlaggedMatches.voided_for(playlist.pk, self.flag) if kind is kinds.Restore else None
            if voided:
                return kind(voided).draft(playlist, flag=flag)
            if flag is None:
                raise no_flag()
            return kind(kinds.FlaggedMatches.of(flag)).draft(playlist, flag=flag)
        if self.adjustment:
            made = playlist.corrections.made_here().filter(job=self.adjustment, job__state=Job.State.DONE)
            if seeding := made.filter(kind=Correction.Kind.SEED).first():
                return kind(kinds.WholeSeeding(seeding.pk)).draft(playlist)
            adjustment = made.filter(kind=kinds.Adjust.name).first()
            entry = entries_of(adjustment).first() if adjustment else None
            if entry is None:
                raise Refusal(404, "no_job", "No adjustment or seeding on this playlist has been applied by that job.")
            return kind(kinds.OneAdjustment()).draft(playlist, entry=entry)
        return kind(kinds.OneMatch(every_void)).draft(playlist, entry=find_match(playlist, self.match_id or ""))


class RestoreRequest(MatchesRequest):
    every_void: Annotated[bool, Meta(description="With `matchId`, this undoes all voids of it, even a ban's.")] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.every_void and not self.match_id:
            raise FieldProblem("everyVoid", "goes only with matchId")


class VoidView(CorrectionView):
    """Void a match, a player's or a flag's, an adjustment or a seeding.

    Everybody gets the rating that they would have had without them.
    """

    @operation(example={**MATCH, "reason": "The server crashed."}, status=202, once=True)
    def post(self, body: MatchesRequest) -> Accepted:
        return self.accept(body.draft(kinds.Void, self.playlist(body.playlist)), body, body.reason)


class RestoreView(CorrectionView):
    """Undo a void.

    It undoes only the voids that were asked for in the same way: by this match, player or flag. A match that is also
    voided for another cause stays voided, and `voidedBy` in `rating/match` lists the causes.
    """

    @operation(example={**MATCH, "reason": "The result stands after all."}, status=202, once=True)
    def post(self, body: RestoreRequest) -> Accepted:
        draft = body.draft(kinds.Restore, self.playlist(body.playlist), every_void=body.every_void)
        return self.accept(draft, body, body.reason)


class AmendRequest(Submission):
    reason: Reason
    actor: Actor | None = None
    dry_run: DryRun = False


class AmendView(CorrectionView):
    """Replace a match's result.

    It keeps its place in the ledger unless `playedAt` gives another, and the original is kept. Any `name`
    in it is set, unless that player has been named since the match was played.
    """

    @operation(
        example={**RESULT, "placements": [2, 1], "scores": [7, 13], "reason": "The sides were swapped."},
        status=202,
        once=True,
    )
    def post(self, body: AmendRequest) -> Accepted:
        playlist = self.playlist(body.playlist)
        entry = find_match(playlist, body.match_id)
        draft = kinds.Amend.from_lineup(playlist, entry, body, body.played_at, is_dry_run=body.dry_run)
        return self.accept(draft, body, body.reason)


class AdjustRequest(CorrectionRequest):
    player: PlayerKey
    reason: Reason
    delta: RatingValue | None = None
    rating: RatingValue | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        _exactly_one(delta=self.delta, rating=self.rating)


class AdjustView(CorrectionView):
    """Move a rating by `delta`, or set it to `rating`.

    A player who has no rating yet starts from there. Rank points move as far as the rating does.
    """

    @operation(example={**PLAYLIST, "player": ANN, "delta": 25, "reason": "A tournament prize."}, status=202, once=True)
    def post(self, body: AdjustRequest) -> Accepted:
        playlist = self.playlist(body.playlist)
        adjust = kinds.Adjust(delta=body.delta, rating=body.rating)
        draft = adjust.draft(playlist, player_id=player_id_for(playlist.owner_id, body.player, is_dry_run=body.dry_run))
        return self.accept(draft, body, body.reason)


class MergeRequest(ModeratorsRequest):
    source: PlayerKey = msgspec.field(name="from")
    into: PlayerKey
    reason: Reason


class MergeView(CorrectionView):
    """Make two keys one player, on every playlist.

    The answer is a 409 if they played in the same match.
    """

    @operation(example={"from": ANNS_OLD_KEY, "into": ANN, "reason": "She has a new account."}, status=202, once=True)
    def post(self, body: MergeRequest) -> Accepted:
        source = find_player(self.caller.owner_id, body.source, "from")
        return self.accept(kinds.Merge.into_key(source, body.into, is_dry_run=body.dry_run), body, body.reason)


class EraseRequest(ModeratorsRequest):
    player: PlayerKey | None = None
    account: Account | None = None
    reason: Reason | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        _exactly_one(player=self.player, account=self.account)


class Erased(WriteAnswer):
    erased: int


class EraseView(CorrectionView):
    """Remove a player's key and name for good.

    An organization's credential gives an `account` in place of `player`, to erase it in all of its apps and servers.
    With `dryRun`, `erased` counts the players who would be erased.
    """

    permission_classes = [HasScope]

    @operation(example={"player": CY, "reason": "They asked to be forgotten."})
    def post(self, body: EraseRequest) -> Erased:
        caller = self.caller
        if caller.is_organization:
            if not body.account:
                raise needs_an_owner()
            erasures = prepare_for_account(caller.organization_id, body.account)
        elif body.player:
            erasures = [prepare_erasure(Owner.objects.get(pk=caller.owner_id), body.player)]
        else:
            raise Refusal(403, "wrong_credential", "Erasing an account needs an organization's credential.")
        if body.dry_run:
            return Erased(sum(player_by_key(erasure.owner.pk, erasure.key) is not None for erasure in erasures))
        actor = self.actor(body.actor)
        reason = body.reason or ""
        return nonces.once(self.nonce, Erased, lambda: Erased(erase(erasures, actor=actor, reason=reason)))

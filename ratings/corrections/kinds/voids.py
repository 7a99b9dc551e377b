"""A void gives its target's entries a cause, and a restore of the same target takes that cause back."""

from collections.abc import Collection
from typing import ClassVar, Self

from msgspec import Struct

from integrations import database
from integrations.refusal import Refusal
from playlists.models import Playlist
from ratings.corrections.kinds.base import CorrectionKind, kind_of, playlist_of
from ratings.corrections.match_state import MatchState
from ratings.corrections.merging import keys_of
from ratings.corrections.plans import Plan
from ratings.corrections.workspace import Workspace
from ratings.ledger.results import decode_result
from ratings.ledger.revisions import revisions_by_entry
from ratings.models import Correction, Flag, Player
from ratings.models.causes import BY_ITS_ID, Cause, VoidedBy
from ratings.queries.matches import entries_of, match_record

Kind = Correction.Kind
CAUSES_IN_WORDS = {
    VoidedBy.ITS_ID: "a correction to this match alone",
    VoidedBy.A_FILE: "an import that no longer has it",
    VoidedBy.A_FLAG: "a void of a flag's matches",
    VoidedBy.A_PLAYER: "a void of a player's matches",
    VoidedBy.A_BAN: "a ban",
}


class Target(Struct, tag_field="type", omit_defaults=True):
    # The kind of correction that a player's log blames for a move, if that is not the void or the restore itself.
    shown_as: ClassVar[str] = ""

    def entries(self, correction: Correction) -> Collection[int]:
        return [correction.entry_id] if correction.entry_id else []

    def plans(self, correction: Correction, workspace: Workspace) -> list[Plan]:
        return [workspace.plan_for(correction)]

    def void(self, correction: Correction, plan: Plan) -> None:
        plan.void(correction, self.entries(correction), BY_ITS_ID)

    def restore(self, correction: Correction, plan: Plan, workspace: Workspace) -> None:
        plan.restore(correction, self.entries(correction), BY_ITS_ID.__eq__)

    def describe(self, correction: Correction) -> str:
        raise NotImplementedError


class OneMatch(Target, tag="match"):
    # With this, a restore takes back every cause, and not only a void by the match's id.
    every_void: bool = False

    def restore(self, correction: Correction, plan: Plan, workspace: Workspace) -> None:
        plan.restore(correction, self.entries(correction), lambda cause: self.every_void or cause == BY_ITS_ID)

    def describe(self, correction: Correction) -> str:
        return "A match"


class OneAdjustment(Target, tag="adjustment"):
    shown_as = Kind.ADJUST

    def restore(self, correction: Correction, plan: Plan, workspace: Workspace) -> None:
        # Only an import can have voided it otherwise, and this is the one way to bring it back by hand.
        plan.restore(correction, self.entries(correction), lambda cause: True)

    def describe(self, correction: Correction) -> str:
        assert correction.entry
        assert correction.entry.correction
        adjustment = correction.entry.correction
        return f"The adjustment {kind_of(adjustment).describe(adjustment)}"


class WholeSeeding(Target, tag="seeding"):
    shown_as = Kind.SEED

    # The id of its correction.
    seeding: int

    def entries(self, correction: Correction) -> Collection[int]:
        return database.ids_of(entries_of(Correction(pk=self.seeding)))

    def describe(self, correction: Correction) -> str:
        seeding = Correction.objects.get(pk=self.seeding)
        return f"The seeding of {kind_of(seeding).describe(seeding)}"


class FlaggedMatches(Target, tag="flag"):
    """It keeps all that it needs of the flag, which a review or an erasure may delete."""

    flag: int
    matches: list[int]
    players: list[int] = []
    others: list[int] = []

    @classmethod
    def of(cls, flag: Flag, spared: Collection[int] = ()) -> Self:
        return cls(flag.pk, [pk for pk in flag.entry_ids if pk not in spared], flag.players, flag.others)

    @classmethod
    def voided_for(cls, playlist_id: int, flag_id: int) -> Self | None:
        voids = Correction.objects.requested().filter(
            playlist=playlist_id, kind=Kind.VOID, arguments__target__flag=flag_id
        )
        matches = {pk for void in voids for pk in Void.read(void).entries(void)}
        return cls(flag_id, sorted(matches)) if matches else None

    @property
    def cause(self) -> Cause:
        return Cause(VoidedBy.A_FLAG, self.flag)

    def still_voided(self, playlist: Playlist) -> int:
        """Count the matches that this flag's void still keeps out."""
        revisions = revisions_by_entry(playlist.generation, self.matches)
        return sum(self.cause in history[-1].causes for history in revisions.values())

    def entries(self, correction: Correction) -> Collection[int]:
        return self.matches

    def void(self, correction: Correction, plan: Plan) -> None:
        def people(players: Collection[int]) -> set[int]:
            return {plan.ledger.aliases.get(player, player) for player in players}

        def is_still_theirs(match: MatchState) -> bool:
            """An amendment may have given the match to other players since the flag was raised."""
            listed = people(match.players())
            amended_out = people(decode_result(match.entry.body).players()) - listed
            has_a_subject = not self.players or not listed.isdisjoint(people(self.players))
            return has_a_subject and amended_out.isdisjoint(people([*self.players, *self.others]))

        plan.void(correction, self.matches, self.cause, is_still_theirs)

    def restore(self, correction: Correction, plan: Plan, workspace: Workspace) -> None:
        plan.restore(correction, self.matches, self.cause.__eq__)

    def describe(self, correction: Correction) -> str:
        named = f" of {Player.objects.get(pk=self.players[0])}" if self.players else ""
        return f"{len(self.matches)} flagged matches{named}"


class PlayersMatches(Target, tag="player"):
    def plans(self, correction: Correction, workspace: Workspace) -> list[Plan]:
        return workspace.plans_of_player(correction)

    def void(self, correction: Correction, plan: Plan) -> None:
        assert correction.player_id
        plan.void_matches_of_player(correction, Cause(VoidedBy.A_PLAYER, correction.pk or 0, correction.player_id))

    def restore(self, correction: Correction, plan: Plan, workspace: Workspace) -> None:
        """This also brings back what a ban voided, once that ban is over."""
        assert correction.player_id
        keys = keys_of(correction.player_id, workspace.aliases)
        standing = {ban.source for ban in workspace.bans.of(correction.player_id, correction.at)}

        def is_own(cause: Cause) -> bool:
            return cause.player in keys and not (cause.by == VoidedBy.A_BAN and cause.source in standing)

        plan.restore(correction, plan.entries_that_may_list(keys), is_own)

    def describe(self, correction: Correction) -> str:
        return f"{correction.player}: their matches{'' if correction.playlist_id else ' on every playlist'}"


class Void(CorrectionKind):
    name = Kind.VOID
    announcement = "A result was voided"
    reason_in_the_log = "One or more matches were voided"

    target: OneMatch | OneAdjustment | WholeSeeding | FlaggedMatches | PlayersMatches

    def plan(self, correction: Correction, workspace: Workspace) -> None:
        for plan in self.target.plans(correction, workspace):
            self.target.void(correction, plan)
            plan.reasons.add(self.target.shown_as or self.name)

    def describe(self, correction: Correction) -> str:
        return self.target.describe(correction)

    def entries(self, correction: Correction) -> Collection[int]:
        return self.target.entries(correction)


class Restore(Void):
    name = Kind.RESTORE
    announcement = "A result was restored"
    reason_in_the_log = "One or more matches were restored"

    def earlier_job(self, correction: Correction) -> None:
        """Refuse to restore a match by its id if that could take nothing back."""
        if self.target != OneMatch() or Correction.objects.waiting().filter(owner=correction.owner_id).exists():
            return
        assert correction.entry
        causes = match_record(playlist_of(correction), correction.entry).causes
        if causes and BY_ITS_ID not in causes:
            message = (
                f"This match is voided by {causes_in_words(causes)}. Undo that, or send everyVoid to count it anyway."
            )
            raise Refusal(409, "voided_otherwise", message)

    def plan(self, correction: Correction, workspace: Workspace) -> None:
        for plan in self.target.plans(correction, workspace):
            self.target.restore(correction, plan, workspace)
            plan.reasons.add(self.target.shown_as or self.name)


def causes_in_words(causes: Collection[Cause]) -> str:
    return " and ".join(sorted({CAUSES_IN_WORDS[cause.by] for cause in causes}))

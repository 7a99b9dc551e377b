from integrations import database
from integrations.times import SECOND
from playlists.models import Playlist
from ratings.corrections.kinds.base import CorrectionKind, kind_of
from ratings.corrections.kinds.newcomers import WithNewcomers
from ratings.corrections.match_state import Edit
from ratings.corrections.merging import playlists_reached
from ratings.corrections.workspace import Workspace
from ratings.engines import engine_for
from ratings.filing.late_results import time_in_the_past
from ratings.filing.manual_entry import ManualMatch
from ratings.filing.submissions import Lineup, check_suits
from ratings.ledger.results import decode_result, encode_result, players_in, with_aliases
from ratings.ledger.roster import enrol, write_names
from ratings.models import Correction, Entry
from ratings.queries.matches import entries_of

Kind = Correction.Kind


class Void(CorrectionKind):
    """Take out one entry, some matches, a whole seeding, or a player's matches on one or every playlist."""

    name = Kind.VOID
    announcement = "A result was voided"
    reason_in_the_log = "One or more matches were voided"

    # The id of a seeding's correction.
    seeding: int | None = None
    # Entry ids.
    matches: list[int] = []

    def plan(self, correction: Correction, workspace: Workspace) -> None:
        action = correction.kind_for_a_match
        if self.seeding and correction.playlist_id:
            plan = workspace.plan_for(correction)
            plan.edit_all(correction, database.ids_of(entries_of(Correction.objects.get(pk=self.seeding))), action)
            plan.reasons.add(Kind.SEED)
            return
        if self.matches and correction.playlist_id:
            plan = workspace.plan_for(correction)
            plan.edit_all(correction, self.matches, action)
            plan.reasons.add(action)
            return
        if correction.playlist_id:
            playlist_ids = {correction.playlist_id}
        else:
            # An import or a late result in this same rebuild may be their first match on a playlist.
            playlist_ids = playlists_reached(correction, workspace.aliases) | workspace.plans.keys()
        for plan in map(workspace.plan, sorted(playlist_ids)):
            if correction.entry_id:
                plan.edit(correction, Edit(correction.entry_id, action))
                is_a_match = plan.state_of(correction.entry_id).entry.kind == Entry.Kind.MATCH
                plan.reasons.add(action if is_a_match else Kind.ADJUST)
            else:
                plan.edit_matches_of_player(correction, action)
                plan.reasons.add(action)

    def describe(self, correction: Correction) -> str:
        if self.seeding:
            seeding = Correction.objects.get(pk=self.seeding)
            return f"The seeding of {kind_of(seeding).describe(seeding)}"
        if self.matches:
            return f"{len(self.matches)} flagged matches"
        if correction.entry and (adjustment := correction.entry.correction):
            return f"The adjustment {kind_of(adjustment).describe(adjustment)}"
        return f"{correction.player}: their matches{'' if correction.playlist_id else ' on every playlist'}"

    def players(self, correction: Correction) -> set[int]:
        bodies = Entry.objects.filter(id__in=self.matches).values_list("body", flat=True)
        return super().players(correction).union(*(decode_result(body).players() for body in bodies))


class Restore(Void):
    name = Kind.RESTORE
    announcement = "A result was restored"
    reason_in_the_log = "One or more matches were restored"


class Amend(WithNewcomers):
    name = Kind.AMEND
    announcement = reason_in_the_log = "A result was corrected"

    # The new result as JSON. An amendment that came with an imported history has it only in its revision.
    body: str = ""
    # The match keeps its time unless this gives another.
    at: int | None = None

    @classmethod
    def from_lineup(
        cls, playlist: Playlist, entry: Entry, lineup: Lineup, played_at: float | None, *, with_names: bool = True
    ) -> Correction:
        with database.owner_transaction(playlist.owner_id, exclusive=True):
            roster = enrol(playlist.owner_id, lineup.player_keys())
            if with_names:
                write_names(roster, lineup.names(), at=entry.at, is_current=False)
            return cls.from_manual_match(playlist, entry, ManualMatch(lineup.result(roster.ids), [], played_at))

    @classmethod
    def from_manual_match(cls, playlist: Playlist, entry: Entry, typed: ManualMatch) -> Correction:
        check_suits(engine_for(playlist.rules), typed.result)
        amend = cls(body=encode_result(typed.result))
        amend.name_newcomers(typed.newcomers)
        if typed.played_at is not None:
            at = time_in_the_past(typed.played_at, database.clock())
            amend.at = database.clock() if at is None else at
        return amend.draft(playlist, entry=entry)

    def use_real_ids(self, correction: Correction, ids: dict[int, int]) -> None:
        self.body = encode_result(with_aliases(decode_result(self.body), ids))

    def plan(self, correction: Correction, workspace: Workspace) -> None:
        assert correction.entry_id
        at = None if self.at is None else min(self.at, correction.at)
        plan = workspace.plan_for(correction)
        # Sending back the whole second that we showed moves nothing.
        if at == plan.state_of(correction.entry_id).entry.at // SECOND * SECOND:
            at = None
        plan.edit(correction, Edit(correction.entry_id, self.name, self.body, at))
        plan.reasons.add(self.name)

    def players(self, correction: Correction) -> set[int]:
        return set(decode_result(self.body).players()) if self.body else set()


class LateResult(CorrectionKind):
    """Filing asks for this when a match has to go in before others that are already rated."""

    name = Kind.LATE
    reason_in_the_log = "A result came in late"
    has_its_own_event = True

    def plan(self, correction: Correction, workspace: Workspace) -> None:
        assert correction.entry_id
        plan = workspace.plan_for(correction)
        plan.place_late_result(correction.entry_id)
        plan.reasons.add(self.name)

    def players(self, correction: Correction) -> set[int]:
        assert correction.entry
        return set(players_in(correction.entry.kind, correction.entry.body))

from integrations import database
from integrations.times import SECOND
from playlists.models import Playlist
from ratings.corrections.kinds.base import CorrectionKind, Eraser
from ratings.corrections.kinds.newcomers import WithNewcomers
from ratings.corrections.workspace import Workspace
from ratings.engines import engine_for
from ratings.filing.late_results import time_in_the_past
from ratings.filing.manual_entry import ManualMatch
from ratings.filing.submissions import Lineup, check_suits
from ratings.ledger.results import decode_result, encode_result, players_in, with_aliases
from ratings.ledger.roster import enrol_for_correction, write_names
from ratings.models import Correction, Entry

Kind = Correction.Kind


class Amend(WithNewcomers):
    name = Kind.AMEND
    announcement = reason_in_the_log = "A result was corrected"

    # The new result as JSON. An amendment that came with an imported history has it only in its revision.
    body: str = ""
    # The match keeps its time unless this gives another.
    at: int | None = None

    @classmethod
    def from_lineup(
        cls, playlist: Playlist, entry: Entry, lineup: Lineup, played_at: float | None, *, is_dry_run: bool = False
    ) -> Correction:
        with database.owner_transaction(playlist.owner_id, exclusive=True):
            roster = enrol_for_correction(playlist.owner_id, lineup.player_keys(), is_dry_run=is_dry_run)
            if not is_dry_run:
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
        plan.amend(correction, correction.entry_id, self.body, at)
        plan.reasons.add(self.name)

    def players(self, correction: Correction) -> set[int]:
        return set(decode_result(self.body).players()) if self.body else set()

    def scrub(self, eraser: Eraser) -> None:
        super().scrub(eraser)
        if self.body and eraser.tags(result := decode_result(self.body)):
            self.body = encode_result(result)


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

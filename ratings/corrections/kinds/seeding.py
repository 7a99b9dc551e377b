"""Give many players the ratings that they had elsewhere. Each gets an adjustment that has a seed."""

from collections.abc import Sequence

from integrations import database
from playlists.models import Playlist
from ratings.corrections.kinds.base import CorrectionKind, Eraser
from ratings.corrections.workspace import Workspace
from ratings.ledger.applying import Adjustment
from ratings.ledger.revisions import is_voided
from ratings.models import Correction, Entry
from ratings.queries.matches import entries_of


class SeedingRecord(CorrectionKind):
    """`ratings.transfer.seeds.kinds` extends this class, for the seeds that are in a file."""

    name = Correction.Kind.SEED
    announcement = "Ratings were brought in"
    reason_in_the_log = "Ratings that had been brought in were withdrawn or brought back"

    seeds: Sequence[Adjustment] = ()
    file: str = ""

    def plan(self, correction: Correction, workspace: Workspace) -> None:
        plan = workspace.plan_for(correction)
        for seed in self.seeds:
            plan.append(correction, Entry.Kind.ADJUSTMENT, database.as_json(seed))

    def describe(self, correction: Correction) -> str:
        if not self.seeds:
            return self.file or "Imported seeds"
        return "1 player" if len(self.seeds) == 1 else f"{len(self.seeds):,} players"

    def players(self, correction: Correction) -> set[int]:
        return {seed.player for seed in self.seeds}

    def scrub(self, eraser: Eraser) -> None:
        self.file = eraser.text(self.file)


def is_in_effect(seeding: Correction, playlist: Playlist) -> bool:
    """Tell whether a seeding has been applied and not undone. Its entries are only ever voided together."""
    first = entries_of(seeding).annotate(voided=is_voided(playlist.generation_id)).order_by("at", "id").first()
    return first is not None and not first.voided

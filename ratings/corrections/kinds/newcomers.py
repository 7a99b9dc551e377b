"""A draft can name players who have no row yet. They get one only when the draft is applied."""

from collections.abc import Sequence
from itertools import repeat

from ratings.corrections.kinds.base import CorrectionKind, Eraser
from ratings.corrections.outcomes import Outcome
from ratings.filing.manual_entry import Newcomer, enrol_newcomers
from ratings.models import Correction
from ratings.queries.picking import Candidates


class WithNewcomers(CorrectionKind):
    newcomers: list[str] = []
    lookalikes_seen: list[int] = []

    def name_newcomers(self, newcomers: Sequence[Newcomer]) -> None:
        self.newcomers = [newcomer.name for newcomer in newcomers]
        self.lookalikes_seen = [newcomer.lookalikes_seen for newcomer in newcomers]

    def newcomer_labels(self) -> dict[int, str]:
        """Return what to call each newcomer, by the id that stands in for them: -1, -2 and so on."""
        return {-number: f"{name} (new)" for number, name in enumerate(self.newcomers, 1)}

    def on_request(self, correction: Correction) -> None:
        if not self.newcomers:
            return
        newcomers = list(map(Newcomer, self.newcomers, self.lookalikes_seen or repeat(0)))
        ids = enrol_newcomers(correction.owner, newcomers, Candidates(correction.owner_id))
        self.name_newcomers([])
        self.use_real_ids(correction, ids)
        correction.arguments = self.arguments()
        if correction.preview:
            outcome = Outcome.of(correction.preview)
            for summary in outcome.playlists:
                for mover in summary.movers:
                    mover.player = ids.get(mover.player, mover.player)
            outcome.store_in(correction.preview)

    def scrub(self, eraser: Eraser) -> None:
        self.newcomers = list(map(eraser.text, self.newcomers))

    def use_real_ids(self, correction: Correction, ids: dict[int, int]) -> None:
        raise NotImplementedError

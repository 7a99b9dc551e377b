"""Write the next generations of an owner's playlists. Readers see nothing of them until they are published."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import TypeVar

from integrations import database
from playlists.defining import add_rule_set
from playlists.models import Generation, RuleSet
from playlists.rules import SHARED_SETTINGS, with_settings
from ratings.corrections.outcomes import Outcome
from ratings.corrections.plans import Plan
from ratings.corrections.workspace import Versions, Workspace
from ratings.jobs.leases import Lease
from ratings.ledger.entries import Ledger, current_generation
from ratings.ledger.revisions import write_revisions
from ratings.ledger.rule_book import RuleBook
from ratings.models import Correction

RowT = TypeVar("RowT")


class Stage(Workspace):
    def __init__(self, lease: Lease) -> None:
        super().__init__(lease.owner_id, lease.report)
        self.lease = lease
        self._rows_written = 0

    def new_plan(self, playlist_id: int) -> Plan:
        # Once the new generation exists, no filing slips a late result in behind the watermark.
        with database.owner_transaction(self.owner_id, exclusive=True):
            self.lease.check()
            published = current_generation(playlist_id)
            staged = Generation.objects.create(playlist_id=playlist_id, base_rule_set_id=published.base_rule_set_id)
        return Plan(published, Ledger(staged, self.aliases), partial(self.write, write_revisions))

    def new_rule_sets(self, plan: Plan, versions: Versions, correction: Correction) -> list[RuleSet]:
        """Store the versions. Settings that were changed since the request are changed again on top of them."""
        generation = plan.ledger.generation
        with database.owner_transaction(self.owner_id, exclusive=True):
            self.lease.check()
            rule_sets = [
                add_rule_set(generation.playlist_id, rules, since=since, actor=correction.actor, added=generation.pk)
                for rules, since in versions
            ]
            generation.base_rule_set = rule_sets[0]
            return [*rule_sets, *_carry_over(RuleBook.of(plan.published).rule_sets, correction.at, rule_sets[-1])]

    def add_result(self, correction: Correction, result: Outcome) -> None:
        assert correction.job_id
        self.lease.results[correction.job_id] = result

    def write(self, writer: Callable[[Sequence[RowT]], object], rows: Sequence[RowT]) -> None:
        for chunk in database.in_batches(rows, database.CHUNK_ROWS):
            self.write_chunk(writer, chunk)
            database.let_others_write()

    def write_chunk(self, writer: Callable[[Sequence[RowT]], object], chunk: Sequence[RowT]) -> None:
        self._rows_written += len(chunk)
        if self._rows_written >= database.CHUNK_ROWS:
            database.check_disk_space()
        with database.write():
            writer(chunk)
            self.lease.check()


def _carry_over(old_versions: list[RuleSet], after: int, latest: RuleSet) -> Iterator[RuleSet]:
    for before, changed in pairwise(old_versions):
        if changed.since > after:
            was = before.rules.settings()
            settings = latest.rules.settings()
            # A setting such as kFactor means something else to another model.
            meaningful = settings if changed.rules.model == latest.rules.model else SHARED_SETTINGS
            changes = {
                name: now for name, now in changed.rules.settings().items() if now != was[name] and name in meaningful
            }
            latest = add_rule_set(
                latest.playlist_id,
                with_settings(latest.rules, changes),
                since=changed.since,
                actor=changed.actor,
                added=latest.added,
                supersedes=changed.supersedes or changed.pk,
            )
            yield latest

"""The next generations of an owner's playlists, while corrections are gathered into them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import TypeVar

from integrations import database
from playlists.defining import add_rule_set
from playlists.models import BEGINNING_OF_TIME, Generation, RuleSet
from playlists.rules import SHARED_SETTINGS, Rules, with_settings
from ratings.corrections.merging import add_alias, playlists_reached
from ratings.corrections.plans import Plan
from ratings.jobs.leases import Lease
from ratings.ledger.reading import Ledger, current_generation
from ratings.ledger.revisions import write_revisions
from ratings.ledger.roster import aliases_of
from ratings.ledger.rule_book import RuleBook
from ratings.models import Correction

RowT = TypeVar("RowT")


class Stage:
    """Nothing written here is seen until it is published."""

    def __init__(self, lease: Lease, owner_id: int) -> None:
        self.lease = lease
        self.owner_id = owner_id
        self.aliases = aliases_of(owner_id)
        self.merged: set[int] = set()
        # By player and field: what `hidden` or `banned` becomes at publishing.
        self.flags: dict[tuple[int, str], bool] = {}
        self.at_publishing: list[Callable[[], object]] = []
        self.plans: dict[int, Plan] = {}
        self._rows_written = 0

    def plan(self, playlist_id: int) -> Plan:
        if playlist_id not in self.plans:
            # Between two filings: from here on, none may slip a late result in behind the watermark.
            with database.owner_transaction(self.owner_id, exclusive=True):
                self.lease.check()
                published = current_generation(playlist_id)
                staged = Generation.objects.create(playlist_id=playlist_id, base_rule_set_id=published.base_rule_set_id)
            self.plans[playlist_id] = Plan(
                published, Ledger(staged, self.aliases), partial(self.write, write_revisions)
            )
        return self.plans[playlist_id]

    def replace_rules(
        self, playlist_id: int, versions: list[tuple[Rules, int]], correction: Correction
    ) -> list[RuleSet]:
        """Supersede all the rules that a playlist has had by these, each with the time that it starts.

        What was changed since the correction was asked for is changed again on top of them, from its own time on.
        """
        plan = self.plan(playlist_id)
        generation = plan.ledger.generation
        with database.owner_transaction(self.owner_id, exclusive=True):
            self.lease.check()
            rule_sets = [
                add_rule_set(playlist_id, rules, since=since, actor=correction.actor, added=generation.pk)
                for rules, since in versions
            ]
            carried = list(_carry_over(RuleBook.of(plan.published).rule_sets, correction.at, rule_sets[-1]))
        generation.base_rule_set = rule_sets[0]
        plan.ledger.rule_book = RuleBook(rule_sets + carried)
        plan.kinds.add(correction.kind)
        plan.reach_back_to(BEGINNING_OF_TIME)
        return rule_sets

    def add_everywhere(self, correction: Correction) -> None:
        # Also where an import or a late result that shares this rebuild may be their first match.
        for playlist_id in sorted(playlists_reached(correction, self.aliases) | self.plans.keys()):
            self.plan(playlist_id).add(correction)
        if "banned" in correction.arguments and correction.player_id:
            self.flags[correction.player_id, "banned"] = correction.arguments["banned"]

    def merge(self, source: int, target: int) -> None:
        self.merged.update(add_alias(self.owner_id, self.aliases, source, target))

    def write(self, writer: Callable[[Sequence[RowT]], object], rows: Sequence[RowT]) -> None:
        """Write rows in chunks, and let filing go on between them."""
        for chunk in database.in_batches(rows, database.CHUNK_ROWS):
            self.write_chunk(writer, chunk)
            database.let_others_write()

    def write_chunk(self, writer: Callable[[Sequence[RowT]], object], chunk: Sequence[RowT]) -> None:
        self._rows_written += len(chunk)
        if self._rows_written >= database.CHUNK_ROWS:
            database.check_room()
        with database.write():
            writer(chunk)
            self.lease.check()


def _carry_over(old_versions: list[RuleSet], after: int, latest: RuleSet) -> Iterator[RuleSet]:
    for before, changed in pairwise(old_versions):
        if changed.since > after:
            was, settings = before.rules.settings(), latest.rules.settings()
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

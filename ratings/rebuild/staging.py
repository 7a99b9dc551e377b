"""The next generations of an owner's playlists, while corrections are gathered into them."""

from integrations import database
from playlists.defining import add_rule_set
from playlists.models import DAWN, Generation, RuleSet
from playlists.rules import Rules
from ratings.corrections.merging import add_alias
from ratings.corrections.plans import Plan
from ratings.jobs.leases import Lease
from ratings.ledger.reading import Ledger, current_generation
from ratings.ledger.roster import aliases_of
from ratings.ledger.rule_book import RuleBook


class Stage:
    """Nothing written here is seen until it is published."""

    def __init__(self, lease: Lease, owner_id: int) -> None:
        self.lease = lease
        self.owner_id = owner_id
        self.aliases = aliases_of(owner_id)
        self.merged: set[int] = set()
        self.plans: dict[int, Plan] = {}

    def plan(self, playlist_id: int) -> Plan:
        if playlist_id not in self.plans:
            # Between two filings: from here on, none may slip a late result in behind the watermark.
            with database.owner_transaction(self.owner_id, exclusive=True):
                self.lease.check()
                published = current_generation(playlist_id)
                staged = Generation.objects.create(playlist_id=playlist_id, base_rule_set_id=published.base_rule_set_id)
            self.plans[playlist_id] = Plan(published, Ledger(staged, self.aliases))
        return self.plans[playlist_id]

    def replace_rules(self, playlist_id: int, versions: list[tuple[Rules, int]], actor: str) -> list[RuleSet]:
        """Supersede all the rules that a playlist has had by these, each with the time that it starts."""
        plan = self.plan(playlist_id)
        generation = plan.ledger.generation
        with database.owner_transaction(self.owner_id, exclusive=True):
            self.lease.check()
            rule_sets = [
                add_rule_set(playlist_id, rules, since=since, actor=actor, added=generation.pk)
                for rules, since in versions
            ]
        generation.base_rule_set = rule_sets[0]
        plan.ledger.rule_book = RuleBook(rule_sets)
        plan.reach_back_to(DAWN)
        return rule_sets

    def merge(self, source: int, target: int) -> None:
        self.merged.update(add_alias(self.owner_id, self.aliases, source, target))

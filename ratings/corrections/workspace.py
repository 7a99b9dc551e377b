"""What some corrections change for one owner. A preview and a rebuild fill a workspace in the same way."""

from playlists.models import BEGINNING_OF_TIME, RuleSet
from playlists.rules import Rules
from ratings.corrections.merging import add_alias, playlists_of
from ratings.corrections.plans import FIRST_UNSAVED_ID, Plan
from ratings.ledger.entries import Ledger, current_generation
from ratings.ledger.roster import aliases_of
from ratings.ledger.rule_book import RuleBook
from ratings.models import Correction

# Versions of a playlist's rules, each with the time at which it starts.
Versions = list[tuple[Rules, int]]


class Workspace:
    """Writes nothing. The rebuild's `Stage` extends it to write a new generation."""

    def __init__(self, owner_id: int) -> None:
        self.owner_id = owner_id
        self.aliases = aliases_of(owner_id)
        self.merged: set[int] = set()
        # What a player's `hidden`, `banned` or `banned_until` becomes, by their id and that field's name.
        self.player_fields: dict[tuple[int, str], bool | int | None] = {}
        self.plans: dict[int, Plan] = {}

    def plan(self, playlist_id: int) -> Plan:
        if playlist_id not in self.plans:
            self.plans[playlist_id] = self.new_plan(playlist_id)
        return self.plans[playlist_id]

    def affected_playlists(self) -> set[int]:
        return self.plans.keys() | playlists_of(self.owner_id, self.merged)

    def merge(self, source: int, target: int) -> None:
        self.merged.update(add_alias(self.owner_id, self.aliases, source, target))

    def replace_rules(self, playlist_id: int, versions: Versions, correction: Correction) -> list[RuleSet]:
        """Put these versions in place of all the rules that a playlist has had, and return them."""
        plan = self.plan(playlist_id)
        rule_sets = self.new_rule_sets(plan, versions, correction)
        plan.ledger.rule_book = RuleBook(rule_sets)
        plan.reasons.add(correction.kind)
        plan.reach_back_to(BEGINNING_OF_TIME)
        return rule_sets[: len(versions)]

    def new_plan(self, playlist_id: int) -> Plan:
        published = current_generation(playlist_id)
        return Plan(published, Ledger(published, self.aliases))

    def new_rule_sets(self, plan: Plan, versions: Versions, correction: Correction) -> list[RuleSet]:
        return [
            RuleSet(pk=pk, since=since, settings_json=rules.as_json())
            for pk, (rules, since) in enumerate(versions, FIRST_UNSAVED_ID)
        ]

"""What some corrections change for one owner. A preview and a rebuild fill a workspace in the same way."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from playlists.models import BEGINNING_OF_TIME, RuleSet
from playlists.rules import Rules
from ratings.corrections.banning import Bans
from ratings.corrections.merging import add_alias, playlists_of, playlists_reached
from ratings.corrections.outcomes import Outcome
from ratings.corrections.plans import Plan
from ratings.ledger.replay import Progress
from ratings.ledger.roster import aliases_of
from ratings.ledger.rule_book import RuleBook
from ratings.models import Correction

# Versions of a playlist's rules, each with the time at which it starts.
Versions = list[tuple[Rules, int]]


# The share of a job's progress that reading a file takes. The replay is the rest.
READING_SHARE = 0.5


class Workspace(ABC):
    """Either a `Preview`, which writes nothing, or a `Stage`, which writes a new generation."""

    def __init__(self, owner_id: int, progress: Progress) -> None:
        self.owner_id = owner_id
        self.progress = progress
        self.at_publishing: list[Callable[[], object]] = []
        self.aliases = aliases_of(owner_id)
        self.merged: set[int] = set()
        self.bans = Bans(owner_id, self.aliases)
        self.hidden: set[int] = set()
        self.plans: dict[int, Plan] = {}

    def plan(self, playlist_id: int) -> Plan:
        if playlist_id not in self.plans:
            self.plans[playlist_id] = self.new_plan(playlist_id)
        return self.plans[playlist_id]

    def plan_for(self, correction: Correction) -> Plan:
        assert correction.playlist_id
        return self.plan(correction.playlist_id)

    def affected_playlists(self) -> set[int]:
        return self.plans.keys() | playlists_of(self.owner_id, self.merged)

    def plans_of_player(self, correction: Correction) -> list[Plan]:
        """Return the plan of the correction's playlist or, if it has none, of each where its player has a match."""
        if correction.playlist_id:
            return [self.plan_for(correction)]
        # An import or a late result in this same rebuild may be their first match on a playlist.
        return list(map(self.plan, sorted(playlists_reached(correction, self.aliases) | self.plans.keys())))

    def merge(self, source: int, target: int) -> None:
        self.merged.update(add_alias(self.owner_id, self.aliases, source, target))

    def replace_rules(self, playlist_id: int, versions: Versions, correction: Correction) -> list[RuleSet]:
        plan = self.plan(playlist_id)
        rule_sets = self.new_rule_sets(plan, versions, correction)
        plan.ledger.rule_book = RuleBook(rule_sets)
        plan.reasons.add(correction.kind)
        plan.reach_back_to(BEGINNING_OF_TIME)
        return rule_sets[: len(versions)]

    def report_reading(self, fraction: float) -> None:
        self.progress(fraction * READING_SHARE)

    @abstractmethod
    def new_plan(self, playlist_id: int) -> Plan: ...

    @abstractmethod
    def new_rule_sets(self, plan: Plan, versions: Versions, correction: Correction) -> list[RuleSet]: ...

    @abstractmethod
    def add_result(self, correction: Correction, result: Outcome) -> None:
        """Add to what the correction's job reports."""

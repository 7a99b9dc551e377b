"""Which version of the rules a generation applies where."""

from playlists.models import Generation, RuleSet
from playlists.rules import Rules
from ratings.engines import AnyEngine, engine_for
from ratings.ledger.calendar import MONTHS_IN, month_after, period_start
from ratings.models.times import NEVER


class RuleBook:
    def __init__(self, rule_sets: list[RuleSet]) -> None:
        """`rule_sets` are in order. The first also stands in for every version before it."""
        self.rule_sets = rule_sets
        self._first = rule_sets[0].pk
        self._successors = [(each.supersedes, each.pk) for each in rule_sets if each.supersedes]
        self._engines = {rule_set.pk: engine_for(rule_set.rules) for rule_set in rule_sets}
        self._calendar_zones = {each.rules.zone for each in rule_sets if each.rules.season_length in MONTHS_IN}

    @classmethod
    def of(cls, generation: Generation) -> "RuleBook":
        visible = RuleSet.objects.filter(
            playlist=generation.playlist_id, id__gte=generation.base_rule_set_id, added__lte=generation.pk
        )
        return cls(list(visible.order_by("id")))

    @classmethod
    def with_only(cls, rules: Rules) -> "RuleBook":
        """As if the playlist had never had any other rules."""
        return cls([RuleSet(pk=NEVER, since=0, settings_json=rules.as_json())])

    def applied_to(self, rule_set_id: int) -> tuple[int, AnyEngine]:
        """The version, and its engine, for an entry that was stamped with `rule_set_id`."""
        applied = rule_set_id
        if applied < self._first:
            applied = self._first
            for superseded, successor in self._successors:
                if superseded <= rule_set_id:
                    applied = successor
        return applied, self._engines[applied]

    def rule_set_of(self, rule_set_id: int) -> RuleSet:
        applied, _ = self.applied_to(rule_set_id)
        return next(each for each in self.rule_sets if each.pk == applied)

    def in_force(self, at: int) -> int:
        return max((rule_set.pk for rule_set in self.rule_sets if rule_set.since <= at), default=self._first)

    @property
    def has_calendar(self) -> bool:
        return bool(self._calendar_zones)

    def boundary_after(self, at: int) -> int:
        """The next instant at which some version's calendar could close a season."""
        return min((month_after(at, zone) for zone in self._calendar_zones), default=NEVER)

    def closing_rules(self, boundary: int, last_match_rule_set_id: int) -> int | None:
        """The version that closes a season at this boundary, if any does.

        An imported match is stamped with rules younger than itself, and those then set its calendar too.
        """
        rule_set_id, engine = self.applied_to(max(self.in_force(boundary), self.applied_to(last_match_rule_set_id)[0]))
        return rule_set_id if period_start(boundary, engine.rules) == boundary else None

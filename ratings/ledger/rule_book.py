from integrations.times import NEVER
from playlists.models import Generation, RuleSet
from playlists.rules import Rules
from ratings.engines import AnyEngine, engine_for
from ratings.ledger.calendar import MONTHS_IN, month_after, period_start
from ratings.models.versions import added_by


class RuleBook:
    def __init__(self, rule_sets: list[RuleSet]) -> None:
        """Take the versions oldest first. The first one also applies to entries filed under any older version."""
        self.rule_sets = rule_sets
        self._first = rule_sets[0].pk
        self._successors = [(version.supersedes, version.pk) for version in rule_sets if version.supersedes]
        self._engines = {version.pk: engine_for(version.rules) for version in rule_sets}
        self._calendar_zones = {version.rules.zone for version in rule_sets if version.rules.season_length in MONTHS_IN}
        self.has_starts = any(engine.starts_from for engine in self._engines.values())
        self.has_calendar = bool(self._calendar_zones)

    @classmethod
    def of(cls, generation: Generation) -> "RuleBook":
        visible = RuleSet.objects.filter(
            added_by(generation.pk), playlist=generation.playlist_id, id__gte=generation.base_rule_set_id
        )
        return cls(list(visible.order_by("id")))

    @classmethod
    def with_only(cls, rules: Rules) -> "RuleBook":
        return cls([RuleSet(pk=NEVER, since=0, settings_json=rules.as_json())])

    @property
    def latest(self) -> Rules:
        return self.rule_sets[-1].rules

    def applied_to(self, rule_set_id: int) -> tuple[int, AnyEngine]:
        """Return the id and the engine of the version that rates an entry filed under `rule_set_id`."""
        applied = rule_set_id
        if applied < self._first:
            applied = self._first
            for superseded, successor in self._successors:
                if superseded <= rule_set_id:
                    applied = successor
        return applied, self._engines[applied]

    def rule_set_of(self, rule_set_id: int) -> RuleSet:
        applied, _ = self.applied_to(rule_set_id)
        return next(version for version in self.rule_sets if version.pk == applied)

    def in_force(self, at: int) -> int:
        return max((rule_set.pk for rule_set in self.rule_sets if rule_set.since <= at), default=self._first)

    def boundary_after(self, at: int) -> int:
        """Return the next instant at which the calendar of any version could close a season."""
        return min((month_after(at, zone) for zone in self._calendar_zones), default=NEVER)

    def closing_rules(self, boundary: int, last_match_rule_set_id: int) -> int | None:
        """Return the id of the version that closes a season at this boundary, or None if no season closes."""
        rule_set_id, engine = self.at_a_close(boundary, last_match_rule_set_id)
        return rule_set_id if period_start(boundary, engine.rules) == boundary else None

    def at_a_close(self, at: int, last_match_rule_set_id: int) -> tuple[int, AnyEngine]:
        """An imported match is filed under rules that are newer than the match. They then close its season too."""
        of_the_last_match, _ = self.applied_to(last_match_rule_set_id)
        return self.applied_to(max(self.in_force(at), of_the_last_match))

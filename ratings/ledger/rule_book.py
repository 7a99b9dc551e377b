"""Which version of the rules a generation applies where."""

from collections.abc import Iterator
from datetime import UTC, datetime

from playlists.models import Generation, RuleSet
from playlists.rules import Rules
from ratings.engines import AnyEngine, engine_for
from ratings.models.times import NEVER, from_datetime, to_datetime

MONTHS_IN = {"monthly": 1, "quarterly": 3}


class RuleBook:
    def __init__(self, rule_sets: list[RuleSet]) -> None:
        """`rule_sets` are in order. The first also stands in for every version before it."""
        self.rule_sets = rule_sets
        self._first = rule_sets[0].pk
        self._engines = {rule_set.pk: engine_for(rule_set.rules) for rule_set in rule_sets}

    @classmethod
    def of(cls, generation: Generation) -> "RuleBook":
        visible = RuleSet.objects.filter(
            playlist=generation.playlist_id, id__gte=generation.base_rule_set_id, added__lte=generation.pk
        )
        return cls(list(visible.order_by("id")))

    @classmethod
    def supposing(cls, rules: Rules) -> "RuleBook":
        """As if the playlist had never had any other rules."""
        return cls([RuleSet(pk=NEVER, since=0, settings_json=rules.as_json())])

    def applied_to(self, rule_set_id: int) -> tuple[int, AnyEngine]:
        """The version, and its engine, for an entry that was stamped with `rule_set_id`."""
        applied = rule_set_id if rule_set_id > self._first else self._first
        return applied, self._engines[applied]

    def in_force(self, at: int) -> int:
        return max((rule_set.pk for rule_set in self.rule_sets if rule_set.since <= at), default=self._first)

    def closing_rules(self, boundary: int, last_match_rule_set_id: int) -> int | None:
        """The version that closes a season at the start of this month, if any does.

        An imported match is stamped with rules younger than itself, and those then set its calendar too.
        """
        rule_set_id, engine = self.applied_to(max(self.in_force(boundary), last_match_rule_set_id))
        months = MONTHS_IN.get(engine.rules.season_length)
        return rule_set_id if months and (to_datetime(boundary).month - 1) % months == 0 else None


def month_after(at: int) -> int:
    moment = to_datetime(at)
    return _month_start(moment.year + moment.month // 12, moment.month % 12 + 1)


def month_starts(after: int, through: int) -> Iterator[int]:
    while (after := month_after(after)) <= through:
        yield after


def season_opening(rules: Rules, previous_close: int | None, first_match: int | None) -> int | None:
    """A period with no matches makes no season, so one on the calendar opens with its first match's period."""
    months = MONTHS_IN.get(rules.season_length)
    if not months or first_match is None:
        return first_match if previous_close is None else previous_close
    moment = to_datetime(first_match)
    period_start = _month_start(moment.year, moment.month - (moment.month - 1) % months)
    return period_start if previous_close is None else max(period_start, previous_close)


def _month_start(year: int, month: int) -> int:
    return from_datetime(datetime(year, month, 1, tzinfo=UTC))

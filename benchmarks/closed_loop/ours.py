"""Ladderkeep under a preset: its own replay and its own tuning, on a ledger that is held in memory."""

from collections.abc import Iterator
from typing import Any

from benchmarks.closed_loop.worlds import Person, World
from integrations.times import NEVER
from playlists.models import BEGINNING_OF_TIME, Generation, RuleSet
from playlists.presets import with_preset
from playlists.rules import Rules, read_rules
from ratings.analysis.tuning.jobs import LONGEST_WAIT, is_due_at
from ratings.analysis.tuning.self_tuning import tuned_rules
from ratings.engines import engine_for
from ratings.engines.base import Result, Skill
from ratings.ledger.entries import Ledger, LedgerEntry
from ratings.ledger.replay import MATCH, Replay
from ratings.ledger.results import encode_result
from ratings.ledger.rule_book import RuleBook
from ratings.models import Start


class LedgerInMemory(Ledger):
    def __init__(self) -> None:
        self.generation = Generation(pk=1, playlist_id=1)
        self.aliases = {}
        self.starts = {}
        self.final_seasons = []
        self.rows: list[LedgerEntry] = []

    def entries(self, after: int = BEGINNING_OF_TIME, through: int = NEVER) -> Iterator[LedgerEntry]:
        return (entry for entry in self.rows if after < entry.at <= through)


class Ladderkeep:
    def __init__(self, world: World, **settings: Any) -> None:
        self.versions: list[RuleSet] = []
        self.ledger = LedgerInMemory()
        self._adopt(read_rules(with_preset({"preset": world.preset, **settings})), BEGINNING_OF_TIME)
        self.replay = Replay(self.ledger, NEVER - 1)
        self._last_tuning = (0, NEVER)

    def rating(self, person: Person) -> float:
        return self._skill(person).rating

    def deviation(self, person: Person) -> float:
        return self._skill(person).deviation

    def rate(self, result: Result, sides: list[list[Person]], at: int) -> None:
        ledger = self.ledger
        matches, tuned_at = self._last_tuning
        rules = self._engine.rules
        if rules.auto_tune and (is_due_at(len(ledger.rows), matches) or at - tuned_at >= LONGEST_WAIT):
            self._last_tuning = (len(ledger.rows), at)
            self._adopt(tuned_rules(ledger, rules, self.replay.standings.values(), at).rules, at)
        for person in (person for side in sides for person in side if self._engine.starts_from):
            if person.elsewhere and person.id not in self.replay.standings:
                ledger.starts[person.id] = Start(player_id=person.id, at=at, **person.elsewhere._asdict())
        ledger.rows.append(LedgerEntry(at, len(ledger.rows) + 1, MATCH, len(self.versions), encode_result(result)))
        self.replay.apply(ledger.rows[-1])

    def _skill(self, person: Person) -> Skill:
        return self.replay.standings.get(person.id) or self._engine.newcomer(person.elsewhere)

    def _adopt(self, rules: Rules, at: int) -> None:
        if not self.versions or rules != self.versions[-1].rules:
            self.versions.append(RuleSet(pk=len(self.versions) + 1, since=at, settings_json=rules.as_json()))
            self.ledger.rule_book = RuleBook(self.versions)
            self._engine: Any = engine_for(rules)

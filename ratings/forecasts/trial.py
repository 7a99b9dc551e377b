"""A trial replays one playlist's history under many different rules."""

from collections.abc import Iterable, Iterator
from itertools import islice

from integrations import database
from playlists.models import Playlist
from playlists.rules import MODELS, Rules, under_model
from ratings.engines import engine_for
from ratings.engines.tuning import Trait
from ratings.forecasts.calibration import Evidence, Pair
from ratings.forecasts.candidates import candidates
from ratings.forecasts.fitting import Fitted, fit, most_walks
from ratings.forecasts.hindsight import Hindsight
from ratings.forecasts.sample import Sample
from ratings.forecasts.scoring import Scores, score, training_length
from ratings.ledger.reading import Ledger, LedgerEntry
from ratings.ledger.replay import ENTRIES_PER_REPORT, MATCH, Progress
from ratings.ledger.results import decode_result


class Trial:
    def __init__(self, playlist: Playlist, progress: Progress) -> None:
        self.ledger = Ledger.frozen(playlist)
        self._now = database.clock()
        self._progress = progress
        self._walked, self._to_walk = 0, 0
        self.matches = 0
        # Seasons, leavers and placements are the operator's policy, and stay as they are.
        models = [name for name, rules in MODELS.items() if playlist.teams <= rules.max_sides]
        engines = [engine_for(under_model(playlist.rules, name)) for name in models]
        self._traits: set[Trait] = set()
        for entry in self._entries():
            if entry.kind == MATCH:
                self.matches += 1
                result = decode_result(entry.body)
                engines = [engine for engine in engines if not engine.why_unsuitable(result)]
                if any(seat.stats for side in result.sides for seat in side):
                    self._traits.add(Trait.STATS)
        self.bases: list[Rules] = [engine.rules for engine in engines]
        self._training = training_length(self.matches)
        self.sample = Sample(self._entries(), self._training)
        self._walked, self._to_walk = 0, self.matches + sum(map(self._most_entries, self.bases))

    def tune(self, base: Rules) -> Fitted:
        """Find a model's best settings, without looking at the matches that they will be scored on."""
        if engine_for(base).dials:
            return fit(base, self.sample, lambda rules, entries: self._evidence(rules, self._with_progress(entries)))
        tried = candidates(base, self._traits)
        return Fitted(min(tried, key=lambda rules: self._evidence(rules, self._entries()).loss()), set())

    def score(self, rules: Rules) -> Scores:
        """Score rules as if they had always applied. This goes for the playlist's own rules too, which may be new."""
        return score(self._forecasts(rules, self._entries()), self.matches, engine_for(rules).forecast_damping)

    def _evidence(self, rules: Rules, entries: Iterable[LedgerEntry]) -> Evidence:
        evidence = Evidence(engine_for(rules).forecast_damping)
        for pairs in islice(self._forecasts(rules, entries), self._training):
            evidence.add(pairs)
        return evidence

    def _forecasts(self, rules: Rules, entries: Iterable[LedgerEntry]) -> Iterator[list[Pair]]:
        return Hindsight(self.ledger.with_rules(rules), self._now).forecasts(entries)

    def _most_entries(self, base: Rules) -> int:
        """Return an upper bound on how many entries are replayed to tune and score these rules."""
        if engine_for(base).dials:
            return most_walks(base, self.sample) * self.sample.matches + self.matches
        return len(candidates(base, self._traits)) * self._training + self.matches

    def _entries(self) -> Iterator[LedgerEntry]:
        return self._with_progress(self.ledger.entries(through=self._now))

    def _with_progress(self, entries: Iterable[LedgerEntry]) -> Iterator[LedgerEntry]:
        for entry in entries:
            if not self._walked % ENTRIES_PER_REPORT:
                self._progress(min(1, self._walked / self._to_walk) if self._to_walk else 0)
            self._walked += 1
            yield entry

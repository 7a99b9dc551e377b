from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec.structs import replace

from integrations import database
from playlists.models import Playlist
from playlists.rules import MODELS, Rules, under_model
from ratings.analysis.forecasts.calibration import Pair
from ratings.analysis.forecasts.evidence import Evidence
from ratings.analysis.forecasts.hindsight import Hindsight
from ratings.analysis.tuning.candidates import candidates, has_advantages_to_fit, with_advantages
from ratings.analysis.tuning.clear_advantages import ClearAdvantages, clear_advantages
from ratings.analysis.tuning.fitting import Fitted, fit, most_passes
from ratings.analysis.tuning.sample import Sample
from ratings.analysis.tuning.scoring import Scores, score, training_length
from ratings.engines import engine_for
from ratings.engines.advantages import NO_ADVANTAGES, Advantages
from ratings.engines.base import Result
from ratings.engines.parameters import Trait
from ratings.engines.uncertain import SCALE
from ratings.ledger.entries import Ledger, LedgerEntry
from ratings.ledger.replay import ENTRIES_PER_REPORT, MATCH, Progress
from ratings.ledger.results import decode_result

# Ratings absorb a part of an advantage that the rules do not give. Each further pass recovers more of it.
ADVANTAGE_PASSES = 2


class Trial:
    def __init__(self, playlist: Playlist, progress: Progress) -> None:
        self.ledger = Ledger.frozen(playlist)
        self._now = database.clock()
        self._progress = progress
        self._entries_read = 0
        self._entries_to_read = 0
        self.matches = self._draws = 0
        # Seasons, leavers and placements are the operator's policy, and stay as they are.
        models = [name for name, rules in MODELS.items() if playlist.teams <= rules.max_sides]
        engines = [engine_for(under_model(playlist.rules, name)) for name in models]
        self.traits: set[Trait] = set()
        self._party_sides = Counter[int]()
        for entry in self._entries():
            if entry.kind == MATCH:
                self.matches += 1
                result = decode_result(entry.body)
                engines = [engine for engine in engines if not engine.why_unsuitable(result)]
                if len(set(result.placements)) == 1:
                    self._draws += 1
                if result.has_details:
                    self._note_details(result)
        self.bases: list[Rules] = [engine.rules for engine in engines]
        self._training = training_length(self.matches)
        self.sample = Sample(self._entries(), self._training)
        self._entries_read = 0
        self._entries_to_read = self.matches + sum(map(self._most_entries, self.bases))

    @property
    def usual_side_with_a_party(self) -> int:
        return self._party_sides.most_common(1)[0][0]

    def tune(self, base: Rules) -> Fitted:
        """Find a model's best settings, without looking at the matches that they will be scored on."""
        for _ in range(ADVANTAGE_PASSES):
            base = self._with_fitted_advantages(base)

        def replay(rules: Rules, entries: Iterable[LedgerEntry]) -> Evidence:
            return _evidence(rules, islice(self._forecasts(rules, self._with_progress(entries)), self._training))

        if engine_for(base).parameters:
            fitted = fit(base, self.sample, replay)
        else:
            tried = candidates(base, self.traits)
            fitted = Fitted(min(tried, key=lambda rules: replay(rules, self.sample.entries).loss()), set())
        return fitted._replace(rules=self._with_fitted_advantages(fitted.rules))

    def score(self, rules: Rules) -> Scores:
        """Score rules as if they had always applied. Even the playlist's own rules may be new."""
        return score(self._forecasts(rules, self._entries()), self.matches, engine_for(rules).forecast_damping)

    def advantages(self, rules: Rules, matches: int | None = None) -> ClearAdvantages:
        """Measure advantages in full, by rating under these rules but forecasting without any advantage."""
        forecasts = islice(self._forecasts(rules, self._entries(), NO_ADVANTAGES), matches)
        return clear_advantages(_evidence(rules, forecasts).regression())

    def _with_fitted_advantages(self, rules: Rules) -> Rules:
        if not has_advantages_to_fit(rules, self.traits):
            return rules
        found = self.advantages(rules, self._training)
        # Forecasts are of decided matches, but a rating expects draws too, which bring every result nearer to even.
        decided_share = 1 - self._draws / self.matches
        return with_advantages(rules, found.advantages, SCALE * decided_share, self.traits)

    def _note_details(self, result: Result) -> None:
        if any(seat.stats for side in result.sides for seat in side):
            self.traits.add(Trait.STATS)
        if result.roles:
            self.traits.add(Trait.ROLES)
        for side, situation in zip(result.sides, result.situations(), strict=True):
            if situation.party:
                self.traits.add(Trait.PARTIES)
                self._party_sides[len(side)] += 1

    def _forecasts(
        self, rules: Rules, entries: Iterable[LedgerEntry], advantages: Advantages | None = None
    ) -> Iterator[list[Pair]]:
        counted = engine_for(rules).advantages if advantages is None else advantages
        # Divisions change no rating, and following them would take a quarter of the time.
        ledger = self.ledger.with_rules(replace(rules, demotion_margin=0.0))
        return Hindsight(ledger, self._now, counted).forecasts(entries)

    def _most_entries(self, base: Rules) -> int:
        """An upper bound on the entries replayed to tune, score and explain these rules."""
        full_passes = ADVANTAGE_PASSES + 3 if has_advantages_to_fit(base, self.traits) else 1
        if engine_for(base).parameters:
            sample_passes = most_passes(base, self.sample)
        else:
            sample_passes = len(candidates(base, self.traits))
        return sample_passes * self.sample.matches + full_passes * self.matches

    def _entries(self) -> Iterator[LedgerEntry]:
        return self._with_progress(self.ledger.entries(through=self._now))

    def _with_progress(self, entries: Iterable[LedgerEntry]) -> Iterator[LedgerEntry]:
        for entry in entries:
            if not self._entries_read % ENTRIES_PER_REPORT:
                self._progress(min(1, self._entries_read / self._entries_to_read) if self._entries_to_read else 0)
            self._entries_read += 1
            yield entry


def _evidence(rules: Rules, forecasts: Iterable[list[Pair]]) -> Evidence:
    evidence = Evidence(engine_for(rules).forecast_damping)
    for pairs in forecasts:
        evidence.add(pairs)
    return evidence

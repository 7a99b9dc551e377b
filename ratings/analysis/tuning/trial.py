"""Try rules on a ledger's latest matches. The first 70% of those choose the settings, and the rest score them."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import dropwhile, islice, takewhile

from msgspec.structs import replace

from playlists.models import BEGINNING_OF_TIME
from playlists.rules import Rules
from playlists.rules.adaptive_team import AdaptiveTeamRules
from ratings.analysis.forecasts.backtest import Backtest
from ratings.analysis.forecasts.calibration import Pair
from ratings.analysis.forecasts.evidence import Evidence
from ratings.analysis.tuning.candidates import candidates, has_advantages_to_fit, with_advantages
from ratings.analysis.tuning.clear_advantages import ClearAdvantages, clear_advantages
from ratings.analysis.tuning.fitting import Fitted, fit, most_passes, refit
from ratings.analysis.tuning.sample import MAX_WORK, Sample, work_of
from ratings.analysis.tuning.scoring import TRAINING_SHARE, Scores, score, training_length
from ratings.engines import engine_for
from ratings.engines.advantages import NO_ADVANTAGES, Advantages
from ratings.engines.base import Result
from ratings.engines.parameters import Trait
from ratings.engines.uncertain import SCALE
from ratings.ledger.entries import Ledger, LedgerEntry
from ratings.ledger.replay import ENTRIES_PER_REPORT, MATCH, Progress, no_progress
from ratings.ledger.results import decode_result

# Ratings absorb a part of an advantage that the rules do not give. Each further pass recovers more of it.
ADVANTAGE_PASSES = 2


class Trial:
    def __init__(
        self,
        ledger: Ledger,
        now: int,
        own: Rules,
        bases: list[Rules],
        progress: Progress = no_progress,
        most_work: int = MAX_WORK,
    ) -> None:
        """`bases` are the rules to set out from, one for each model. Those that cannot rate every match are dropped."""
        self.ledger = ledger
        self._now = now
        self._progress = progress
        self._entries_read = 0
        self._entries_to_read = 0
        self.bases = bases
        self.all_matches = 0
        self.matches = 0
        self._first = (BEGINNING_OF_TIME + 1, 0)
        self._find_the_latest_matches(most_work)
        self.traits: set[Trait] = set()
        self._draws = 0
        self._party_sides = Counter[int]()
        self._players: set[int] = set()
        for entry in self._entries():
            if entry.kind == MATCH:
                self._note(decode_result(entry.body))
        self._training = training_length(self.matches)
        self._ignored_stats = own.ignored_stats if isinstance(own, AdaptiveTeamRules) else ()
        self.sample = self._sample_of(self._training)
        self._earlier_rules = {rules.model: rules for rules in (*self.bases, own)}
        self._warmed_up: dict[str, Backtest] = {}
        self._entries_read = 0
        self._entries_to_read = self.all_matches + sum(map(self._most_entries, self.bases))

    @property
    def usual_side_with_a_party(self) -> int:
        return self._party_sides.most_common(1)[0][0]

    @property
    def points_per_log_odds(self) -> float:
        """Forecasts are of decided matches, but a rating expects draws too, which bring every result nearer to even."""
        return SCALE * (1 - self._draws / self.matches)

    def tune(self, base: Rules) -> Fitted:
        """Find a model's best settings, without looking at the matches that they will be scored on."""
        for _ in range(ADVANTAGE_PASSES):
            base, _found = self.with_advantages(base, self._training)
        if engine_for(base).parameters:
            fitted = fit(base, self.sample, self._replay)
        else:
            tried = candidates(base, self.traits)
            fitted = Fitted(min(tried, key=lambda rules: self._replay(rules, self.sample.entries).loss()), set())
        return fitted._replace(rules=self.with_advantages(fitted.rules, self._training)[0])

    def brought_up_to_date(self, rules: Rules) -> Rules:
        """Adjust settings that have passed their test to the newest matches too, which the test had held back."""
        return refit(rules, self._sample_of(self.matches), self._replay)

    def score(self, rules: Rules) -> Scores:
        return score(self._forecasts(rules, self._entries()), self.matches, engine_for(rules).forecast_damping)

    def with_advantages(self, rules: Rules, matches: int | None = None) -> tuple[Rules, ClearAdvantages | None]:
        """Measure advantages in full, by rating under these rules but forecasting without any advantage."""
        if not has_advantages_to_fit(rules, self.traits):
            return rules, None
        forecasts = islice(self._forecasts(rules, self._entries(), NO_ADVANTAGES), matches)
        found = clear_advantages(_evidence(rules, forecasts).regression())
        return with_advantages(rules, found.advantages, self.points_per_log_odds, self.traits), found

    def _sample_of(self, matches: int) -> Sample:
        sample = Sample(self._entries(), matches, self._ignored_stats)
        if not self.ledger.starts.keys().isdisjoint(sample.players):
            sample.traits.add(Trait.STARTS)
        return sample

    def _replay(self, rules: Rules, entries: Iterable[LedgerEntry]) -> Evidence:
        return _evidence(rules, self._forecasts(rules, self._with_progress(entries)))

    def _find_the_latest_matches(self, most_work: int) -> None:
        engines = list(map(engine_for, self.bases))
        latest: deque[tuple[int, int, int]] = deque()
        work = 0
        for entry in self._with_progress(self.ledger.entries(through=self._now)):
            if entry.kind == MATCH:
                self.all_matches += 1
                result = decode_result(entry.body)
                engines = [engine for engine in engines if not engine.why_unsuitable(result)]
                latest.append((entry.at, entry.entry_id, work_of(result)))
                work += latest[-1][2]
                while work > most_work / TRAINING_SHARE:
                    work -= latest.popleft()[2]
        self.bases = [engine.rules for engine in engines]
        self.matches = len(latest)
        if self.matches < self.all_matches:
            self._first = latest[0][:2]

    def _note(self, result: Result) -> None:
        self._players.update(self.ledger.aliases.get(player, player) for player in result.players())
        self._draws += len(set(result.placements)) == 1
        if not result.has_details:
            return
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
        return self._warm_up(rules.model).continued(_without_divisions(rules), counted).forecasts(entries)

    def _warm_up(self, model: str) -> Backtest:
        """Rate all that came before the latest matches, once for each model, and keep the players who play on."""
        if model not in self._warmed_up:
            ledger = self.ledger.with_rules(_without_divisions(self._earlier_rules[model]))
            self._warmed_up[model] = replay = Backtest(ledger, self._now, NO_ADVANTAGES)
            earlier = takewhile(lambda entry: entry[:2] < self._first, ledger.entries(through=self._first[0]))
            deque(replay.forecasts(self._with_progress(earlier)), maxlen=0)
            replay.standings = {player: row for player, row in replay.standings.items() if player in self._players}
        return self._warmed_up[model]

    def _most_entries(self, base: Rules) -> int:
        """An upper bound on the entries replayed to tune, score and explain these rules."""
        whole_passes = ADVANTAGE_PASSES + 3 if has_advantages_to_fit(base, self.traits) else 1
        if engine_for(base).parameters:
            sample_passes = most_passes(base, self.sample)
        else:
            sample_passes = len(candidates(base, self.traits))
        return sample_passes * self.sample.matches + (whole_passes - 1) * self.matches + self.all_matches

    def _entries(self) -> Iterator[LedgerEntry]:
        entries = self.ledger.entries(self._first[0] - 1, self._now)
        return self._with_progress(dropwhile(lambda entry: entry[:2] < self._first, entries))

    def _with_progress(self, entries: Iterable[LedgerEntry]) -> Iterator[LedgerEntry]:
        for entry in entries:
            if not self._entries_read % ENTRIES_PER_REPORT:
                self._progress(min(1, self._entries_read / self._entries_to_read) if self._entries_to_read else 0)
            self._entries_read += 1
            yield entry


def _without_divisions(rules: Rules) -> Rules:
    """Divisions change no rating, and following them would take a quarter of the time."""
    return replace(rules, divisions=())


def _evidence(rules: Rules, forecasts: Iterable[list[Pair]]) -> Evidence:
    evidence = Evidence(engine_for(rules).forecast_damping)
    for pairs in forecasts:
        evidence.add(pairs)
    return evidence

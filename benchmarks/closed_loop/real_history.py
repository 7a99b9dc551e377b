"""Score a ranked preset on a real history, beside the fit of an evaluation.

python -m benchmarks.closed_loop --history FILE, where FILE is JSON Lines as `import_matches` takes it.
"""

from collections import defaultdict
from itertools import count

import msgspec

from benchmarks.closed_loop.ours import LedgerInMemory
from integrations.times import microseconds
from playlists.presets import TUNES_ITSELF
from playlists.rules.adaptive_team import AdaptiveTeamRules
from ratings.analysis.tuning.scoring import training_length
from ratings.analysis.tuning.self_tuning import tuned_rules
from ratings.analysis.tuning.trial import Trial
from ratings.ledger.entries import LedgerEntry
from ratings.ledger.replay import MATCH
from ratings.ledger.results import encode_result
from ratings.transfer.records import MatchLine


def score_history(data: bytes) -> None:
    ids: dict[str, int] = defaultdict(count(1).__next__)
    lines = sorted(msgspec.json.Decoder(MatchLine).decode_lines(data), key=lambda line: line.played_at)
    ledger = LedgerInMemory()
    for number, line in enumerate(lines, 1):
        ledger.rows.append(LedgerEntry(microseconds(line.played_at), number, MATCH, 1, encode_result(line.result(ids))))
    defaults = AdaptiveTeamRules()
    ledger = ledger.with_rules(defaults)  # type: ignore[assignment]
    trial = Trial(ledger, ledger.rows[-1].at, defaults, [defaults])
    # The preset's seasons are left out, and it tunes itself only on matches that are not scored.
    last_unscored = ledger.rows[training_length(len(lines)) - 1]
    tuned = tuned_rules(ledger, msgspec.convert(TUNES_ITSELF, AdaptiveTeamRules), (), last_unscored.at).rules
    for title, rules in (
        ("fitted by an evaluation", trial.tune(defaults).rules),
        ("the preset, tuned by itself", tuned),
    ):
        scores = trial.score(rules)
        print(f"{scores.calibrated.log_loss:.4f} ({scores.raw.log_loss:.4f})  {title}", flush=True)

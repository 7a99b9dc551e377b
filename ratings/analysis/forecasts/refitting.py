from datetime import timedelta

import msgspec
from django.utils import timezone

from integrations import database
from playlists.lookup import playlists
from playlists.models import BEGINNING_OF_TIME, Playlist
from ratings.analysis.forecasts.backtest import Backtest
from ratings.analysis.forecasts.calibration import RAW, Fit, next_refit
from ratings.analysis.forecasts.evidence import Evidence
from ratings.engines import engine_for
from ratings.engines.advantages import Advantages
from ratings.jobs.leases import Lease
from ratings.ledger.entries import Ledger
from ratings.ledger.replay import ENTRIES_PER_REPORT
from ratings.models import Calibration, Entry

# A refit replays the whole ledger, so the wait between refits grows with it: a minute for every 10,000 matches.
REST_PER_MATCH = timedelta(minutes=1) / 10_000


def current_fit(playlist: Playlist) -> Fit:
    calibration = _valid_calibration(playlist)
    if calibration is None:
        return RAW
    # The fitted advantages came on top of those of the rules at the time, and would now count some twice.
    advantages = {} if _advantages_have_changed(playlist, calibration) else calibration.advantages
    return Fit(calibration.confidence, calibration.size_advantage, msgspec.convert(advantages, Advantages))


def refit_is_due(playlist: Playlist) -> bool:
    last = _valid_calibration(playlist)
    if last and _advantages_have_changed(playlist, last):
        return True
    if last and last.fitted_at + REST_PER_MATCH * last.matches > timezone.now():
        return False
    wanted = next_refit(0)
    through = BEGINNING_OF_TIME
    if last:
        # A corrected entry counts like a new one, so a small correction does not cause a full replay.
        corrected_since = playlist.generation.corrected - last.corrected
        wanted = next_refit(last.matches) - last.matches - corrected_since
        through = last.through
    filed_since = Entry.objects.as_of(playlist.generation).filter(at__gt=through).order_by("at")
    return wanted <= 0 or filed_since[:wanted].count() == wanted


def run_refit(lease: Lease) -> None:
    """Fit and store a calibration from the matches so far. It is used only to forecast later matches."""
    playlist = playlists().filter(pk=lease.jobs[0].arguments["playlist"]).first()
    if playlist is None:
        return
    ledger = Ledger.frozen(playlist)
    ledger.load_starts()
    through = database.clock()
    engine = engine_for(playlist.rules)
    evidence = Evidence(engine.forecast_damping)
    matches = 0
    expected = ledger.length()
    for pairs in Backtest(ledger, through, engine.advantages).forecasts(ledger.entries(through=through)):
        evidence.add(pairs)
        matches += 1
        if not matches % ENTRIES_PER_REPORT:
            lease.report(min(1, matches / expected))
    fit = evidence.fit()
    fields = {
        "base_rule_set_id": ledger.generation.base_rule_set_id,
        "corrected": ledger.generation.corrected,
        "through": through,
        "matches": matches,
        "confidence": fit.confidence,
        "size_advantage": fit.size_advantage,
        "advantages": msgspec.to_builtins(fit.advantages),
        "advantages_of_the_rules": msgspec.to_builtins(engine.advantages),
    }
    with database.owner_transaction(playlist.owner_id, exclusive=False):
        if playlists().filter(pk=playlist.pk).exists():
            Calibration.objects.update_or_create(playlist=playlist, defaults=fields)


def _advantages_have_changed(playlist: Playlist, calibration: Calibration) -> bool:
    return msgspec.convert(calibration.advantages_of_the_rules, Advantages) != engine_for(playlist.rules).advantages


def _valid_calibration(playlist: Playlist) -> Calibration | None:
    calibration: Calibration | None = getattr(playlist, "calibration", None)
    return calibration if calibration and calibration.base_rule_set_id == playlist.generation.base_rule_set_id else None

"""Read matches for a review. Their ratings come from the stored history, so nothing is rated again."""

from collections.abc import Iterator, Sequence
from math import fsum, log
from typing import NamedTuple

from msgspec.structs import replace

from integrations import database
from integrations.times import SECOND
from playlists.lookup import playlists
from playlists.rules import Rules
from playlists.rules.adaptive_team import AdaptiveTeamRules
from ratings.analysis.fair_play.observed import Observed, Part, Side
from ratings.analysis.forecasts.calibration import Fit, Pair
from ratings.analysis.forecasts.refitting import current_fit
from ratings.engines import AnyEngine, engine_for
from ratings.engines.base import MIN_SIDE_SIZE, Result, Skill, Strength, points
from ratings.engines.stat_readings import read_stats
from ratings.ledger.applying import UNRATED
from ratings.ledger.entries import Ledger, LedgerEntry
from ratings.ledger.replay import MATCH
from ratings.ledger.results import decode_result, with_aliases
from ratings.models.versions import history_parameters, unless_replayed_sql

# A chunk ends at about this many bytes of results, so that large matches come in small chunks.
BYTES_AT_A_TIME = 300_000

_COLUMNS = "entry_id, player_id, kind, rating_before, deviation_before, games, rating, score, held, style"
_IS_SEEN = f"{unless_replayed_sql()} AND at BETWEEN $4 AND $5"
_HISTORY = database.Statement(
    f"""
    SELECT {_COLUMNS} FROM json_array_elements_text($6::json) listed,
        LATERAL (SELECT * FROM ratings_change WHERE player_id = listed.value::bigint AND {_IS_SEEN} OFFSET 0) change
    """,
    sqlite=f"SELECT {_COLUMNS} FROM json_each($6) listed CROSS JOIN ratings_change ON player_id = value AND {_IS_SEEN}",
    by_index=True,
)
_HistoryRow = tuple[int, int, str, float, float, int, float, float, float | None, float | None]


def observe(playlist_id: int, after: int, through: int) -> Iterator[Observed]:
    """Yield the rated matches in order. Each chunk is read in a snapshot of its own, as the ledger then stands."""
    while True:
        with database.snapshot():
            playlist = playlists().filter(pk=playlist_id).first()
            if playlist is None:
                return
            ledger = Ledger.current(playlist)
            fit = current_fit(playlist)
            matches = _next_chunk(ledger, after, through)
            if not matches:
                return
            results = [with_aliases(decode_result(entry.body), ledger.aliases) for entry in matches]
            players = database.as_json({player for result in results for player in result.players()})
            seen_by = history_parameters(ledger.generation)
            history = {row[:2]: row for row in _HISTORY(*seen_by, matches[0].at, matches[-1].at, players)}
        after = matches[-1].at
        engine = engine_for(playlist.rules)
        for entry, result in zip(matches, results, strict=True):
            rows = [[history[entry.entry_id, seat.player] for seat in side] for side in result.sides]
            if any(kind != UNRATED for side in rows for _, _, kind, *_ in side):
                yield _observed(engine, fit, entry, result, rows)


def _next_chunk(ledger: Ledger, after: int, through: int) -> list[LedgerEntry]:
    """Return the next matches. The next chunk starts after their last time, so no match at that time is left."""
    entries: list[LedgerEntry] = []
    size = 0
    for entry in ledger.entries(after, through):
        if size >= BYTES_AT_A_TIME and entry.at > entries[-1].at:
            break
        if entry.kind == MATCH:
            entries.append(entry)
            size += len(entry.body)
    return entries


def _observed(
    engine: AnyEngine, fit: Fit, entry: LedgerEntry, result: Result, rows: list[list[_HistoryRow]]
) -> Observed:
    now = entry.at // SECOND
    sides = []
    skills = {}
    has_stats = any(seat.stats for side in result.sides for seat in side)
    forms, stat_scale = _forms(engine.rules, result) if has_stats else ({}, 1.0)
    for seats, side_rows in zip(result.sides, rows, strict=True):
        parts = []
        for seat, row in zip(seats, side_rows, strict=True):
            _, player, kind, rating, deviation, games, after, score, held, style = row
            if kind != UNRATED:
                games -= 1
            doubt = deviation if engine.tracks_uncertainty else 0.0
            part = Part(player, rating, doubt, games, after - rating, score, held, seat.leaver, seat.party)
            part.character = seat.character
            part.form = forms.get(player)
            part.style = style
            parts.append(part)
            skills[player] = Skill(rating, deviation, engine.start_volatility, last_played=now, games=games)
        sides.append(parts)
    strengths = [
        engine.strength_as_played(side, skills, now).placed(situation, engine.advantages)
        for side, situation in zip(result.sides, result.situations(), strict=True)
    ]
    seen = _sides(engine, fit, sides, strengths, result)
    for side_seen in seen:
        side_seen.stat_scale = stat_scale
    seats_seen = [(part, side) for side in seen for part in side.parts]
    return Observed(entry.entry_id, entry.at, seen, seats_seen, result.map, result.tags, bool(result.scores), has_stats)


def _forms(rules: Rules, result: Result) -> tuple[dict[int, float], float]:
    """Return each player's form, and its scale. Only `adaptive_team` knows which stats tell of skill."""
    if isinstance(rules, AdaptiveTeamRules) and (readings := read_stats(result, rules.stat_weights)):
        return readings.distances, rules.stat_scale
    return {}, 1.0


def _sides(
    engine: AnyEngine, fit: Fit, sides: list[list[Part]], strengths: list[Strength], result: Result
) -> list[Side]:
    first = strengths[0]
    places = result.placements
    per_point = fit.confidence * engine.log_odds(replace(first, rating=first.rating + 100), first) / 100
    if len(sides) == 2:
        lead = _lead(engine, fit, *strengths)
        leads = [lead, Lead(-lead.forecast, -lead.by_ratings, -lead.advantage)]
        outcome = points(*places)
        outcomes = [outcome, 1 - outcome]
    else:
        # Each side is compared with the average side, because comparing every pair would take too long.
        average = _average(strengths)
        leads = [_lead(engine, fit, side, average) for side in strengths]
        behind = {place: len(places) - 1 - index for index, place in enumerate(sorted(places))}
        outcomes = [(behind[place] + (places.count(place) - 1) / 2) / (len(places) - 1) for place in places]
    roles = result.roles or [""] * len(sides)
    return [
        Side(parts, place, outcome, lead.forecast, per_point / len(parts), lead.by_ratings, role, lead.advantage)
        for parts, place, outcome, lead, role in zip(sides, places, outcomes, leads, roles, strict=True)
    ]


class Lead(NamedTuple):
    """In log-odds, as `Side` has them."""

    forecast: float
    by_ratings: float
    advantage: float


def _lead(engine: AnyEngine, fit: Fit, side: Strength, other: Strength) -> Lead:
    log_size_ratio = log(max(side.players, MIN_SIDE_SIZE) / max(other.players, MIN_SIDE_SIZE))
    pair = Pair.of(engine, side, other, log_size_ratio)
    return Lead(fit.log_odds(pair), fit.log_odds(Pair(pair.log_odds, log_size_ratio)), pair.advantage)


def _average(sides: Sequence[Strength]) -> Strength:
    columns = zip(*((side.rating, side.deviation, side.players) for side in sides), strict=True)
    rating, deviation, players = (fsum(column) / len(sides) for column in columns)
    return Strength(rating, deviation, players)

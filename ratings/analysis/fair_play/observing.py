"""Read matches for a review. Their ratings come from the stored history, so nothing is rated again."""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import fsum, log

from msgspec.structs import replace

from integrations import database
from integrations.times import SECOND
from playlists.lookup import playlists
from ratings.analysis.fair_play.observed import Observed, Part, Side
from ratings.analysis.forecasts.calibration import Fit, Pair
from ratings.analysis.forecasts.refitting import current_fit
from ratings.engines import AnyEngine, engine_for
from ratings.engines.base import MIN_SIDE_SIZE, Result, Skill, Strength, points
from ratings.ledger.applying import UNRATED
from ratings.ledger.entries import Ledger, LedgerEntry
from ratings.ledger.replay import MATCH
from ratings.ledger.results import decode_result, with_aliases
from ratings.models.versions import history_parameters, unless_replayed_sql

ENTRIES_AT_A_TIME = 2000

_COLUMNS = "entry_id, player_id, kind, rating_before, deviation_before, games, rating, score, held"
_IS_SEEN = f"{unless_replayed_sql()} AND at BETWEEN $4 AND $5"
_HISTORY = database.Statement(
    f"""
    SELECT {_COLUMNS} FROM json_array_elements_text($6::json) listed,
        LATERAL (SELECT * FROM ratings_change WHERE player_id = listed.value::bigint AND {_IS_SEEN} OFFSET 0) change
    """,
    sqlite=f"SELECT {_COLUMNS} FROM json_each($6) listed CROSS JOIN ratings_change ON player_id = value AND {_IS_SEEN}",
    by_index=True,
)
_HistoryRow = tuple[int, int, str, float, float, int, float, float, float | None]


def observe(playlist_id: int, after: int, through: int) -> Iterator[Observed]:
    """Yield the rated matches in order. Each chunk is read in a snapshot of its own, as the ledger then stands."""
    while True:
        with database.snapshot():
            playlist = playlists().filter(pk=playlist_id).first()
            if playlist is None:
                return
            ledger = Ledger.current(playlist)
            fit = current_fit(playlist)
            entries = _next_chunk(ledger, after, through)
            if not entries:
                return
            matches = [entry for entry in entries if entry.kind == MATCH]
            results = [with_aliases(decode_result(entry.body), ledger.aliases) for entry in matches]
            players = database.as_json({player for result in results for player in result.players()})
            seen_by = history_parameters(ledger.generation)
            history = {row[:2]: row for row in _HISTORY(*seen_by, entries[0].at, entries[-1].at, players)}
        after = entries[-1].at
        engine = engine_for(playlist.rules)
        for entry, result in zip(matches, results, strict=True):
            rows = [[history[entry.entry_id, seat.player] for seat in side] for side in result.sides]
            if any(kind != UNRATED for side in rows for _, _, kind, *_ in side):
                yield _observed(engine, fit, entry, result, rows)


def _next_chunk(ledger: Ledger, after: int, through: int) -> list[LedgerEntry]:
    """Return the next entries. The next chunk starts after their last time, so no match at that time is left."""
    stream = ledger.entries(after, through)
    entries = list(islice(stream, ENTRIES_AT_A_TIME))
    for entry in stream:
        if entry.at > entries[-1].at:
            break
        if entry.kind == MATCH:
            entries.append(entry)
    return entries


def _observed(
    engine: AnyEngine, fit: Fit, entry: LedgerEntry, result: Result, rows: list[list[_HistoryRow]]
) -> Observed:
    now = entry.at // SECOND
    sides = []
    skills = {}
    for seats, side_rows in zip(result.sides, rows, strict=True):
        parts = []
        for seat, row in zip(seats, side_rows, strict=True):
            _, player, kind, rating, deviation, games, after, score, held = row
            if kind != UNRATED:
                games -= 1
            parts.append(Part(player, rating, games, after - rating, score, held, seat.leaver, seat.party))
            skills[player] = Skill(rating, deviation, engine.start_volatility, last_played=now, games=games)
        sides.append(parts)
    strengths = [
        engine.strength_as_played(side, skills, now).placed(situation, engine.advantages)
        for side, situation in zip(result.sides, result.situations(), strict=True)
    ]
    seen = _sides(engine, fit, sides, strengths, result)
    return Observed(entry.entry_id, entry.at, seen, [(part, side) for side in seen for part in side.parts], result.map)


def _sides(
    engine: AnyEngine, fit: Fit, sides: list[list[Part]], strengths: list[Strength], result: Result
) -> list[Side]:
    first = strengths[0]
    places = result.placements
    per_point = fit.confidence * engine.log_odds(replace(first, rating=first.rating + 100), first) / 100
    if len(sides) == 2:
        lead, by_ratings = _leads(engine, fit, *strengths)
        outcome = points(*places)
        leads = [(lead, by_ratings), (-lead, -by_ratings)]
        outcomes = [outcome, 1 - outcome]
    else:
        # Each side is compared with the average side, because comparing every pair would take too long.
        average = _average(strengths)
        leads = [_leads(engine, fit, side, average) for side in strengths]
        behind = {place: len(places) - 1 - index for index, place in enumerate(sorted(places))}
        outcomes = [(behind[place] + (places.count(place) - 1) / 2) / (len(places) - 1) for place in places]
    roles = result.roles or [""] * len(sides)
    return [
        Side(parts, place, outcome, lead, per_point / len(parts), by_ratings, role)
        for parts, place, outcome, (lead, by_ratings), role in zip(sides, places, outcomes, leads, roles, strict=True)
    ]


def _leads(engine: AnyEngine, fit: Fit, side: Strength, other: Strength) -> tuple[float, float]:
    """Return a side's calibrated log-odds, with and without what roles and parties are worth."""
    log_size_ratio = log(max(side.players, MIN_SIDE_SIZE) / max(other.players, MIN_SIDE_SIZE))
    pair = Pair.of(engine, side, other, log_size_ratio)
    return fit.log_odds(pair), fit.log_odds(Pair(pair.log_odds, log_size_ratio))


def _average(sides: Sequence[Strength]) -> Strength:
    columns = zip(*((side.rating, side.deviation, side.players) for side in sides), strict=True)
    rating, deviation, players = (fsum(column) / len(sides) for column in columns)
    return Strength(rating, deviation, players)

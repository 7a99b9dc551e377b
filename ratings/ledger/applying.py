"""How one entry changes players' standings. Live filing and replay both come through here, and so agree."""

from typing import NamedTuple

import msgspec
from msgspec import Struct

from ratings.engines import AnyEngine
from ratings.engines.base import LOSS, WIN, Result, Skill
from ratings.engines.squish import squish
from ratings.models.times import DAY_SECONDS, SECOND

UNRATED, RESET, ADJUSTMENT = "U", "S", "A"
FORM_LENGTH = 5

_encode = msgspec.json.Encoder().encode


class Standing(Skill, gc=False):
    """A row of `Rating`."""

    draws: int = 0
    games: int = 0
    season_games: int = 0
    score: float = 0.0
    peak: float = 0.0
    best: float = 0.0
    day_change: float = 0.0
    form: str = ""
    player_id: int = 0
    generation_id: int = 0


class ChangeRow(Struct, frozen=True, gc=False):
    """A row of `Change`."""

    generation_id: int
    at: int
    entry_id: int
    season: int
    rule_set_id: int
    player_id: int
    kind: str
    rating_before: float
    deviation_before: float
    volatility_before: float
    rating: float
    deviation: float
    volatility: float
    figures: str


class Adjustment(Struct, omit_defaults=True):
    player: int
    delta: float | None = None
    rating: float | None = None


class Position(NamedTuple):
    """Where in the ledger a change happens: the leading fields of a `ChangeRow`."""

    generation_id: int
    at: int
    entry_id: int
    season: int
    rule_set_id: int


Standings = dict[int, Standing]


def why_nobody_is_rated(engine: AnyEngine, result: Result, distinct_players: int) -> str | None:
    if distinct_players < sum(map(len, result.sides)):
        return "Two of the keys listed were merged into one player."
    if objection := engine.objection(result):
        # Only a re-rating can put a recorded match outside its playlist's model.
        return f"The model cannot rate this match: {' '.join(objection)}."
    return engine.no_contest(result)


def apply_match(engine: AnyEngine, result: Result, standings: Standings, position: Position) -> list[ChangeRow]:
    """Update `standings`, adding newcomers who were rated. Returns a row for everybody listed."""
    now = position.at // SECOND
    listed = {
        seat.player: standings.get(seat.player) or _newcomer(engine, seat.player, position)
        for side in result.sides
        for seat in side
    }
    unrated = why_nobody_is_rated(engine, result, len(listed))
    moves = {} if unrated else engine.rate(result, listed, now)
    today = now - now % DAY_SECONDS

    changes = []
    for player, standing in listed.items():
        before = (standing.rating, standing.deviation, standing.volatility)
        move = moves.get(player)
        if move is None:
            reason = _encode({"unrated": unrated or "Participation was below the playlist's minimum."}).decode()
            changes.append(ChangeRow(*position, player, UNRATED, *before, *before, reason))
            continue
        rating, deviation, outcome = move.rating, move.deviation, move.outcome
        figures = _encode(move.figures).decode()
        changes.append(ChangeRow(*position, player, outcome, *before, rating, deviation, move.volatility, figures))

        earlier_today = standing.day_change if standing.last_played >= today else 0.0
        standing.day_change = earlier_today + rating - standing.rating
        standing.deviation = deviation
        standing.volatility = move.volatility
        _place(standing, rating, engine.score(rating, deviation))
        standing.last_played = now
        standing.games += 1
        standing.season_games += 1
        standing.form = (standing.form + outcome)[-FORM_LENGTH:]
        if outcome == WIN:
            standing.wins += 1
        elif outcome == LOSS:
            standing.losses += 1
        else:
            standing.draws += 1
        standings[player] = standing
    return changes


def apply_adjustment(engine: AnyEngine, adjustment: Adjustment, standings: Standings, position: Position) -> ChangeRow:
    standing = standings.setdefault(adjustment.player, _newcomer(engine, adjustment.player, position))
    wanted = standing.rating + (adjustment.delta or 0) if adjustment.rating is None else adjustment.rating
    rating = engine.settle(wanted)
    change = _change_of_rating(standing, rating, ADJUSTMENT, position)
    if not standing.games:
        # A seed is where a career starts, so a low one does not leave the start rating as its peak.
        standing.peak = standing.best = rating
    _place(standing, rating, engine.score(rating, standing.deviation))
    return change


def apply_close(engine: AnyEngine, standings: Standings, position: Position) -> list[ChangeRow]:
    """Start a new season. The caller has archived the board."""
    rules = engine.rules
    regulars = [standing.score for standing in standings.values() if standing.season_games >= rules.regular_games]
    reset = squish(regulars, rules.band) if rules.season_reset == "squish" else None
    changes = []
    for standing in standings.values():
        standing.season_games = 0
        if reset:
            rating, score = engine.at_score(reset(standing.score), standing.deviation)
            changes.append(_change_of_rating(standing, rating, RESET, position))
            standing.peak = rating
            _place(standing, rating, score)
    return changes


def _newcomer(engine: AnyEngine, player: int, position: Position) -> Standing:
    skill = engine.newcomer()
    return Standing(
        skill.rating,
        skill.deviation,
        skill.volatility,
        peak=skill.rating,
        best=skill.rating,
        player_id=player,
        generation_id=position.generation_id,
    )


def _place(standing: Standing, rating: float, score: float) -> None:
    standing.rating = rating
    standing.score = score
    if rating > standing.peak:
        standing.peak = rating
    if rating > standing.best:
        standing.best = rating


def _change_of_rating(standing: Standing, rating: float, kind: str, position: Position) -> ChangeRow:
    uncertainty = (standing.deviation, standing.volatility)
    return ChangeRow(*position, standing.player_id, kind, standing.rating, *uncertainty, rating, *uncertainty, "{}")

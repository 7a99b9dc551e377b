"""Apply one entry to players' standings. Live filing and replay share this code, so the two agree."""

import math
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, astuple

from integrations.times import SECOND
from ratings.engines import AnyEngine
from ratings.engines.base import LOSS, WIN, Elsewhere, Estimate, Move, Result
from ratings.engines.squish import Reset, squish
from ratings.ledger import rank_points
from ratings.ledger.calendar import day_start
from ratings.ledger.placement import games_to_place
from ratings.models.standings import ChangeRow, Standing

UNRATED = "U"
RESET = "S"
ADJUSTMENT = "A"
SEED = "E"
FORM_LENGTH = 5
TOO_LITTLE_PLAYED = "Participation was below the playlist's minimum."

_encode = msgspec.json.Encoder().encode
# The last fields of a `ChangeRow`, in their order.
_before = attrgetter(
    *(name.removesuffix("_before") for name in ChangeRow.__struct_fields__ if name.endswith("_before"))
)


class Seed(Struct, omit_defaults=True, gc=False):
    """What a player brings from elsewhere, besides their rating."""

    deviation: float | None = None
    # If none of these four is given, the player keeps the record that they have.
    games: int | None = None
    wins: int | None = None
    losses: int | None = None
    draws: int | None = None
    last_played: int | None = None
    volatility: float | None = None


class Close(Struct, frozen=True, omit_defaults=True):
    # Closes that were stored by release 0.3.0 or earlier lack this, and reset everybody after an empty season too.
    resets_only_after_matches: bool = False


NEW_CLOSE = Close(resets_only_after_matches=True)


class Adjustment(Struct, omit_defaults=True):
    player: int
    delta: float | None = None
    rating: float | None = None
    seed: Seed | None = None


class Position(NamedTuple):
    playlist_id: int
    added: int
    at: int
    entry_id: int
    season: int


Standings = dict[int, Standing]
Starts = Mapping[int, Elsewhere]
NO_STARTS: Starts = {}


def why_nobody_is_rated(engine: AnyEngine, result: Result, distinct_players: int) -> str | None:
    if distinct_players < sum(map(len, result.sides)):
        return "Two of the keys listed were merged into one player."
    if reason := engine.why_unsuitable(result):
        # Only a re-rating can put a recorded match outside its playlist's model.
        return f"The model cannot rate this match: {' '.join(reason)}."
    return engine.no_contest(result)


def apply_match(
    engine: AnyEngine, result: Result, standings: Standings, position: Position, starts: Starts = NO_STARTS
) -> list[ChangeRow]:
    """Rate a match and update `standings`, adding rated newcomers. Return a history row for every player in it."""
    now = position.at // SECOND
    listed = standings_listed(engine, result, standings, position, starts)
    unrated = why_nobody_is_rated(engine, result, len(listed))
    moves = {} if unrated else engine.rate(result, listed, now)
    if moves and engine.rules.rank_points:
        rank_points.award(engine, result, listed, moves)
    today = day_start(now, engine.rules)

    changes = []
    for player, standing in listed.items():
        before = _before(standing)
        move = moves.get(player)
        if move is None:
            reason = _encode({"unrated": unrated or TOO_LITTLE_PLAYED}).decode()
            changes.append(_change_row(position, standing, UNRATED, reason, before))
            continue
        earlier_today = standing.day_change if standing.last_played >= today else 0.0
        if not engine.rules.rank_points:
            standing.day_change = earlier_today + move.rating - standing.rating
        elif standing.score:
            standing.day_change = earlier_today + rank_points.whole(standing.score + move.points) - standing.score
        take_move(engine, standing, move, now, position.season)
        standings[player] = standing
        changes.append(_change_row(position, standing, move.outcome, _encode(move.figures).decode(), before))
    return changes


def standings_listed(
    engine: AnyEngine, result: Result, standings: Standings, position: Position, starts: Starts
) -> Standings:
    return {
        seat.player: standings.get(seat.player) or newcomer(engine, seat.player, position, starts.get(seat.player))
        for side in result.sides
        for seat in side
    }


def take_move(engine: AnyEngine, standing: Standing, move: Move, now: int, season: int) -> None:
    for name in Estimate.__struct_fields__:
        setattr(standing, name, getattr(move, name))
    standing.last_played = now
    score = _score_after(engine, standing, move.points, standing.games + 1)
    _set_score(engine, standing, score, season, is_a_win=move.outcome == WIN)
    standing.games += 1
    standing.season_games += 1
    standing.form = (standing.form + move.outcome)[-FORM_LENGTH:]
    if move.outcome == WIN:
        standing.wins += 1
        standing.season_wins += 1
    elif move.outcome == LOSS:
        standing.losses += 1
        standing.season_losses += 1


def apply_adjustment(engine: AnyEngine, adjustment: Adjustment, standings: Standings, position: Position) -> ChangeRow:
    """Move or set a rating. Rank points move as far as it does, but after a seed they begin anew from it."""
    standing = standings.setdefault(adjustment.player, newcomer(engine, adjustment.player, position))
    before = _before(standing)
    wanted = standing.rating + (adjustment.delta or 0) if adjustment.rating is None else adjustment.rating
    rating = engine.nearest_valid_rating(wanted)
    moved = rating - standing.rating
    standing.rating = rating
    # Before the first game this sets the starting rating, so it also replaces the default peak.
    if not standing.games:
        standing.peak = standing.best = -math.inf
    if adjustment.rating is not None:
        # The rating that was given allows for whatever they have yet to learn.
        standing.gap = None
    if adjustment.seed:
        _take_seed(engine, standing, adjustment.seed, position)
        score = rank_points.score_from_skill(engine, standing, standing.games)
    else:
        score = _score_after(engine, standing, moved, standing.games)
    _set_score(engine, standing, score, position.season, keeps_division=not adjustment.seed)
    return _change_row(position, standing, SEED if adjustment.seed else ADJUSTMENT, "{}", before)


def _take_seed(engine: AnyEngine, standing: Standing, seed: Seed, position: Position) -> None:
    tally = (seed.wins, seed.losses, seed.draws)
    if seed.games is not None or tally != (None, None, None):
        tallied = sum(count or 0 for count in tally)
        standing.games = tallied if seed.games is None else seed.games
        standing.wins = seed.wins or 0
        standing.losses = seed.losses or 0
        the_rest_are_draws = seed.draws is None and None not in (seed.wins, seed.losses)
        untallied = 0 if the_rest_are_draws else standing.games - tallied
        standing.untallied = untallied or None
    standing.deviation = engine.seeded_deviation(seed.deviation, standing.games)
    standing.last_played = position.at // SECOND if seed.last_played is None else seed.last_played
    standing.day_change = 0.0
    standing.volatility = engine.seeded_volatility(seed.volatility) or standing.volatility
    standing.seeded_in = position.season


def apply_squish(engine: AnyEngine, board: Sequence[Standing], position: Position) -> tuple[Reset, list[ChangeRow]]:
    """Rescale the ratings or the rank points on a season's final board. `position` must be in the new season."""
    rules = engine.rules
    board = [standing for standing in board if not rules.awaits_points(standing.score)]
    reset, rescaled = squish(
        {standing.player_id: getattr(standing, rules.headline) for standing in board},
        {standing.player_id: standing.season_games for standing in board},
        regular_games=rules.regular_games,
        band=rules.band,
    )
    reset_players = board if rescaled else ()
    return reset, [_reset(engine, row, rescaled[row.player_id], row.deviation, position) for row in reset_players]


def apply_soft_reset(engine: AnyEngine, standings: Iterable[Standing], position: Position) -> list[ChangeRow]:
    """Move the ratings or the rank points toward a newcomer's. `position` must be in the new season."""
    rules = engine.rules
    carry = rules.season_carry
    start = rank_points.starting_points(engine) if rules.rank_points else rules.start
    changes = []
    for standing in standings:
        if not rules.awaits_points(standing.score):
            carried = start + carry * (getattr(standing, rules.headline) - start)
            deviation = engine.start_deviation + carry * (standing.deviation - engine.start_deviation)
            changes.append(_reset(engine, standing, carried, deviation, position))
    return changes


def _reset(engine: AnyEngine, standing: Standing, headline: float, deviation: float, position: Position) -> ChangeRow:
    """With rank points, the rating and its deviation stay as they are."""
    before = _before(standing)
    if engine.rules.rank_points:
        standing.peak = score = rank_points.whole(headline)
    else:
        standing.peak = standing.rating = engine.nearest_valid_rating(headline)
        standing.deviation = deviation
        score = engine.score(standing.rating, deviation)
    _set_score(engine, standing, score, position.season, keeps_division=False)
    return _change_row(position, standing, RESET, "{}", before)


def newcomer(engine: AnyEngine, player: int, position: Position, elsewhere: Elsewhere | None = None) -> Standing:
    skill = engine.newcomer(elsewhere)
    standing = Standing(**asdict(skill), player_id=player, playlist_id=position.playlist_id, added=position.added)
    standing.score = rank_points.score_from_skill(engine, skill, games=0)
    standing.peak = standing.best = getattr(standing, engine.rules.headline)
    return standing


def _score_after(engine: AnyEngine, standing: Standing, points: float, games: int) -> float:
    """Return the score that goes with the standing's new rating. `points` is the change in rank points, if any."""
    if engine.rules.rank_points and standing.score:
        return rank_points.whole(standing.score + points)
    return rank_points.score_from_skill(engine, standing, games)


def _set_score(
    engine: AnyEngine,
    standing: Standing,
    score: float,
    season: int,
    *,
    keeps_division: bool = True,
    is_a_win: bool = False,
) -> None:
    rules = engine.rules
    if keeps_division and rules.divisions and (score < standing.score or standing.held is not None):
        if is_a_win or score >= standing.score:
            # A win can lower the score, since time away makes a rating less certain. It never lowers the division.
            margin = math.inf
        else:
            margin = 0 if games_to_place(rules, standing, season) else rules.demotion_margin
        standing.held = rules.held_after(rules.division_at(standing.score, standing.held), score, margin)
    else:
        standing.held = None
    standing.score = score
    headline = score if rules.rank_points else standing.rating
    standing.peak = max(standing.peak, headline)
    standing.best = max(standing.best, headline)
    # A player's season counts restart at their first change in it, so a close need not update absent players.
    if standing.season != season:
        standing.season = season
        standing.season_games = standing.season_wins = standing.season_losses = 0


def _change_row(position: Position, after: Standing, kind: str, figures: str, before: tuple[Any, ...]) -> ChangeRow:
    values: tuple[Any, ...] = (*astuple(after), position.at, position.entry_id, kind, figures, *before)
    row = ChangeRow(*values)
    # The standing may date from an earlier generation and, if the entry did not rate it, from an earlier season.
    row.added = position.added
    row.season = position.season
    return row

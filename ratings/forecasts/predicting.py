"""Forecasting a match that has not been played. Nothing is written."""

from collections.abc import Sequence
from itertools import count
from math import exp, fsum, log
from typing import NamedTuple

from msgspec import Struct

from integrations import database
from integrations.refusal import invalid
from playlists.lookup import find_playlist
from ratings.engines import AnyEngine, engine_for
from ratings.engines.base import Result, Seat, Skill, Skills, Strength, logistic
from ratings.filing.submissions import check_suits
from ratings.forecasts.calibration import RAW, Fit, Pair
from ratings.forecasts.refitting import current_fit
from ratings.ledger.roster import look_up
from ratings.ledger.storage import read_standings
from ratings.models.times import SECOND


class Stake(Struct):
    """The change of rating for finishing first, and for finishing last."""

    win: float
    loss: float


class Odds(NamedTuple):
    win: list[float]
    quality: float


def odds(engine: AnyEngine, strengths: Sequence[Strength], fit: Fit = RAW) -> Odds:
    ahead = [
        [fit.log_odds(Pair(engine.log_odds(side, other), log(side.players / other.players))) for other in strengths]
        for side in strengths
    ]
    # 1 / (1 + the sum of a side's odds of losing), in logarithms. Its even odds against itself are the 1.
    logs = [-_log_of_sum([-log_odds for log_odds in row]) for row in ahead]
    total = _log_of_sum(logs)
    strongest, weakest = logs.index(max(logs)), logs.index(min(logs))
    return Odds([exp(each - total) for each in logs], 1 - 2 * abs(logistic(ahead[strongest][weakest]) - 0.5))


def stakes(engine: AnyEngine, sides: list[list[Seat]], skills: Skills, now: int) -> dict[int, Stake]:
    found = {seat.player: Stake(0.0, 0.0) for side in sides for seat in side}
    if not engine.rules.ranked:
        return found
    field = engine.survey(Result(sides, [1] * len(sides)), skills, now)
    for index, side in enumerate(sides):
        seats = [(seat, 1.0) for seat in side]
        won, lost = (
            engine.rate_side(field, index, [place if each == index else 1 for each in range(len(sides))], seats, skills)
            for place in (0, 2)
        )
        for seat, after_win, after_loss in zip(side, won, lost, strict=True):
            rating = skills[seat.player].rating
            found[seat.player] = Stake(after_win.rating - rating, after_loss.rating - rating)
    return found


def predict_for_keys(
    *, owner_id: int, playlist_slug: str, sides: list[list[str]]
) -> tuple[list[float], float, dict[str, Stake]]:
    keys = [key for side in sides for key in side]
    with database.snapshot():
        playlist = find_playlist(owner_id, playlist_slug)
        roster = look_up(owner_id, keys)
        strangers = count(-1, -1)
        ids = {key: roster.person(key) if key in roster.ids else next(strangers) for key in keys}
        standings, _ = read_standings(playlist.pk, playlist.generation_id, list(ids.values()))
        fit = current_fit(playlist)
        now = database.clock() // SECOND
    if len(set(ids.values())) < len(keys):
        raise invalid("sides", "lists two keys that were merged into one player")
    engine = engine_for(playlist.rules)
    seats = [[Seat(ids[key]) for key in side] for side in sides]
    check_suits(engine, Result(seats, []))
    skills: dict[int, Skill] = {player: standings.get(player) or engine.newcomer() for player in ids.values()}
    strengths = [engine.strength([skills[seat.player] for seat in side], now) for side in seats]
    at_stake = stakes(engine, seats, skills, now)
    return *odds(engine, strengths, fit), {key: at_stake[ids[key]] for key in keys}


def _log_of_sum(logs: list[float]) -> float:
    largest = max(logs)
    return largest + log(fsum([exp(each - largest) for each in logs]))

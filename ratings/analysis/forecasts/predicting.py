from collections.abc import Iterable, Sequence
from math import exp, fsum, log
from typing import NamedTuple

from msgspec import Struct

from integrations import database
from integrations.refusal import invalid
from integrations.times import SECOND
from playlists.lookup import find_playlist
from ratings.analysis.forecasts.calibration import RAW, Fit, Pair
from ratings.analysis.forecasts.refitting import current_fit
from ratings.engines import AnyEngine, engine_for
from ratings.engines.advantages import PLAIN, Situation
from ratings.engines.base import Result, Skill, Skills, Strength, logistic
from ratings.filing.submissions import check_suits
from ratings.ledger.roster import look_up
from ratings.ledger.storage import read_standings
from ratings.queries.current import starts_by_key


class Stake(Struct):
    """A stake is how a player's rating would change if they finished first, and if they finished last."""

    win: float
    loss: float


class Odds(NamedTuple):
    win: list[float]
    quality: float


def lead(engine: AnyEngine, side: Strength, other: Strength, fit: Fit) -> float:
    """Calibrated log-odds that `side` finishes ahead of `other`."""
    return fit.log_odds(Pair.of(engine, side, other, log(side.players / other.players)))


def quality_of(log_odds: float) -> float:
    return 1 - 2 * abs(logistic(log_odds) - 0.5)


def odds(engine: AnyEngine, strengths: Sequence[Strength], fit: Fit = RAW) -> Odds:
    ahead = [[lead(engine, side, other, fit) for other in strengths] for side in strengths]
    # A side's weight is 1 / (1 + the sum of its odds of losing), in logarithms. Its even odds against itself are the 1.
    logs = [-_log_of_sum([-log_odds for log_odds in row]) for row in ahead]
    total = _log_of_sum(logs)
    strongest, weakest = logs.index(max(logs)), logs.index(min(logs))
    return Odds([exp(term - total) for term in logs], quality_of(ahead[strongest][weakest]))


def stakes(engine: AnyEngine, match: Result, skills: Skills, now: int) -> dict[int, Stake]:
    sides = match.sides
    by_player = {seat.player: Stake(0.0, 0.0) for side in sides for seat in side}
    if not engine.rules.ranked:
        return by_player
    context = engine.prepare(match, skills, now)
    for index, side in enumerate(sides):
        seats = [(seat, 1.0) for seat in side]
        rivals_before, rivals_after = [1] * index, [1] * (len(sides) - index - 1)
        won = engine.rate_side(context, index, [*rivals_before, 0, *rivals_after], seats, skills)
        lost = engine.rate_side(context, index, [*rivals_before, 2, *rivals_after], seats, skills)
        for seat, after_win, after_loss in zip(side, won, lost, strict=True):
            rating = skills[seat.player].rating
            by_player[seat.player] = Stake(after_win.rating - rating, after_loss.rating - rating)
    return by_player


class Entrants(NamedTuple):
    """The players' current skills and all else that a forecast needs. An unknown key is a newcomer."""

    engine: AnyEngine
    fit: Fit
    now: int
    skills: list[Skill]
    usual_teams: int

    def strength(self, side: Iterable[int], situation: Situation = PLAIN) -> Strength:
        strength = self.engine.strength([self.skills[index] for index in side], self.now)
        return strength.placed(situation, self.engine.advantages)


def read_entrants(owner_id: int, playlist_slug: str, keys: list[str], context: str) -> Entrants:
    with database.snapshot():
        playlist = find_playlist(owner_id, playlist_slug)
        roster = look_up(owner_id, keys)
        ids = {key: roster.person(key) for key in keys if key in roster.ids}
        standings, _ = read_standings(playlist.pk, playlist.generation_id, list(ids.values()))
        by_key: dict[str, Skill] = {key: standings[player] for key, player in ids.items() if player in standings}
        by_key |= starts_by_key(playlist, [key for key in ids if key not in by_key])
        fit = current_fit(playlist)
        now = database.clock() // SECOND
    if len(set(ids.values())) < len(ids):
        raise invalid(context, "lists two keys that were merged into one player")
    engine = engine_for(playlist.rules)
    skills = [by_key.get(key) or engine.newcomer() for key in keys]
    return Entrants(engine, fit, now, skills, playlist.teams)


def predict(entrants: Entrants, match: Result) -> tuple[Odds, dict[int, Stake]]:
    """Forecast a match whose players are numbered as the entrants are. Its placements are not read."""
    engine = entrants.engine
    check_suits(engine, match)
    strengths = [
        entrants.strength([seat.player for seat in side], situation)
        for side, situation in zip(match.sides, match.situations(), strict=True)
    ]
    return odds(engine, strengths, entrants.fit), stakes(engine, match, dict(enumerate(entrants.skills)), entrants.now)


def _log_of_sum(logs: list[float]) -> float:
    largest = max(logs)
    return largest + log(fsum([exp(term - largest) for term in logs]))

from collections.abc import Iterable, Sequence
from math import exp, fsum, log
from typing import NamedTuple

from integrations import database
from integrations.refusal import invalid
from integrations.times import SECOND
from playlists.lookup import find_playlist
from playlists.models import Playlist
from ratings.analysis.forecasts.calibration import RAW, Fit, Pair
from ratings.analysis.forecasts.refitting import current_fit
from ratings.engines import AnyEngine, engine_for
from ratings.engines.advantages import PLAIN, Situation
from ratings.engines.base import Result, Strength, logistic
from ratings.filing.submissions import check_suits
from ratings.ledger.roster import look_up
from ratings.models.standings import Standing
from ratings.queries.current import standings_by_key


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


class Entrants(NamedTuple):
    """The players' current skills and all else that a forecast needs. An unknown key is a newcomer."""

    engine: AnyEngine
    fit: Fit
    now: int
    skills: list[Standing]
    playlist: Playlist

    def check_are_distinct(self, field: str) -> None:
        people = [standing.player_id for standing in self.skills if standing.player_id]
        if len(set(people)) < len(people):
            raise invalid(field, "lists two keys that were merged into one player")

    def strength(self, side: Iterable[int], situation: Situation = PLAIN) -> Strength:
        strength = self.engine.strength([self.skills[index] for index in side], self.now)
        return strength.placed(situation, self.engine.advantages)


def read_entrants(owner_id: int, playlist_slug: str, keys: list[str]) -> Entrants:
    with database.snapshot():
        playlist = find_playlist(owner_id, playlist_slug)
        roster = look_up(owner_id, keys)
        people = {key: roster.person(key) for key in keys if key in roster.ids}
        standings = standings_by_key(playlist, keys, people)
        fit = current_fit(playlist)
        now = database.clock() // SECOND
    return Entrants(engine_for(playlist.rules), fit, now, [standings[key] for key in keys], playlist)


def predict(entrants: Entrants, match: Result) -> Odds:
    """Forecast a match whose players are numbered as the entrants are. Its placements are not read."""
    check_suits(entrants.engine, match)
    strengths = [
        entrants.strength([seat.player for seat in side], situation)
        for side, situation in zip(match.sides, match.situations(), strict=True)
    ]
    return odds(entrants.engine, strengths, entrants.fit)


def _log_of_sum(logs: list[float]) -> float:
    largest = max(logs)
    return largest + log(fsum([exp(term - largest) for term in logs]))

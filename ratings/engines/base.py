import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from msgspec import Struct

from playlists.rules import Rules
from ratings.engines.advantages import NO_ADVANTAGES, PLAIN, Advantages, Situation, party_share, situation_of
from ratings.engines.parameters import Choices, Parameter

WIN = "W"
LOSS = "L"
DRAW = "D"
# A side that was hardly there still needs a finite logarithm.
MIN_SIDE_SIZE = 0.01
ELO_STATS = ("kills", "deaths", "adr")


class Stats(Struct, array_like=True, gc=False):
    """A stat that was not sent is None, and counts as 0. The three that Elo reads are stored without their names."""

    kills: float | None = None
    deaths: float | None = None
    adr: float | None = None
    others: dict[str, float] | None = None

    @classmethod
    def of(cls, named: Mapping[str, float]) -> "Stats":
        others = {name: value for name, value in named.items() if name not in ELO_STATS}
        return cls(named.get("kills"), named.get("deaths"), named.get("adr"), others or None)

    def named(self) -> dict[str, float]:
        usual = zip(ELO_STATS, (self.kills, self.deaths, self.adr), strict=True)
        return {name: value for name, value in usual if value is not None} | (self.others or {})

    def value(self, name: str) -> float:
        if name in ELO_STATS:
            return getattr(self, name) or 0.0
        return self.others.get(name, 0.0) if self.others else 0.0


class Seat(Struct, array_like=True, gc=False):
    """One player's part in a match. The ledger stores its fields by position, so new fields go last."""

    player: int
    participation: float = 1.0
    leaver: bool = False
    stats: Stats | None = None
    # Team-mates who queued together have the same number.
    party: int | None = None
    character: str | None = None


class Result(Struct, array_like=True, gc=False):
    sides: list[list[Seat]]
    placements: list[int]
    scores: list[float] | None = None
    # Each set has a score for each side.
    sets: list[list[float]] | None = None
    map: str | None = None
    roles: list[str] | None = None
    tags: dict[str, str] | None = None

    def players(self) -> list[int]:
        return [seat.player for side in self.sides for seat in side]

    def situations(self) -> list[Situation]:
        situations = []
        for index, side in enumerate(self.sides):
            role = self.roles[index] if self.roles else ""
            party = party_share([seat.party for seat in side]) if len(side) > 1 else 0.0
            situations.append(situation_of(self.map, role, party))
        return situations

    @property
    def has_details(self) -> bool:
        """Whether the match says more than who played, and with what places and scores."""
        if self.sets or self.map or self.roles or self.tags:
            return True
        return any(seat.party or seat.stats or seat.character for side in self.sides for seat in side)


class Estimate(Struct, gc=False):
    """All the state that an engine owns. A match replaces it, and it is stored with the player's standing."""

    rating: float
    deviation: float
    volatility: float
    # A newcomer starts below their expected level, and practice has this much still to give back.
    gap: float | None = None
    # How many points better than their skill a player's stats look, and how uncertain that is.
    style: float | None = None
    style_variance: float | None = None
    style_covariance: float | None = None


class Elsewhere(NamedTuple):
    """A newcomer's rating on another playlist, as its distance from the start there."""

    lead: float
    deviation: float


class Skill(Estimate, gc=False):
    wins: int = 0
    losses: int = 0
    last_played: int = 0
    games: int = 0
    # A seed may bring games without saying how they ended. They are in `games`, and are not draws.
    untallied: int | None = None


class Move(Estimate, kw_only=True, gc=False):
    """A player's estimate after a match. `figures` explains it, and is stored and served unchanged."""

    figures: dict[str, Any]
    outcome: str = ""
    # The change in rank points. No engine sets it.
    points: int = 0


class Strength(Struct, gc=False):
    rating: float
    deviation: float
    players: float
    situation: Situation = PLAIN
    # The rules count the side as this many points stronger, for its situation.
    advantage: float = 0.0

    def placed(self, situation: Situation, advantages: Advantages) -> "Strength":
        if situation is PLAIN:
            return self
        return Strength(self.rating, self.deviation, self.players, situation, advantages.of(situation))


RulesT = TypeVar("RulesT", bound=Rules)
ContextT = TypeVar("ContextT")
Skills = Mapping[int, Skill]
Weighted = Sequence[tuple[Seat, float]]


class Engine(ABC, Generic[RulesT, ContextT]):
    """A rating model under one version of its rules. `ContextT` is what it computes once per match."""

    # An evaluation searches the settings in `choices`, and fits those in `parameters`.
    choices: ClassVar[dict[str, Choices]] = {}
    parameters: ClassVar[dict[str, Parameter]] = {}
    tracks_uncertainty: ClassVar[bool] = False
    weighs_margin = False
    weighs_size = False
    # The id of the playlist whose ratings newcomers start from.
    starts_from = ""
    # Added to the target of every player's rank points.
    points_offset = 0
    advantages = NO_ADVANTAGES
    # A forecast is this many times more cautious than the expectation that is used to award points.
    forecast_damping: ClassVar[float] = 1.0
    # Compare each player's own rating, not their side's, with the other side.
    judges_each_player: ClassVar[bool] = False
    # A newcomer's rating moves like anybody else's after this many games, of the kind that `settles_by` names.
    settling_games = 0
    settles_by: ClassVar[str] = "wins and losses"
    # DotMatchmaker needs a deviation and a positive volatility even from a model that has neither.
    start_deviation = 30.0
    start_volatility: ClassVar[float] = 0.06

    def __init__(self, rules: RulesT) -> None:
        self.rules = rules

    def parameters_to_fit(self) -> dict[str, Parameter]:
        return self.parameters

    def newcomer(self, elsewhere: Elsewhere | None = None) -> Skill:
        return Skill(self.rules.start, self.start_deviation, self.start_volatility)

    def gap_left(self, games: int) -> float | None:
        """Return what practice usually has still to give back after this many games."""
        return None

    def seeded_volatility(self, volatility: float | None) -> float | None:
        """None leaves a player's volatility as it is."""
        return None

    def seeded_deviation(self, deviation: float | None, games: int) -> float:
        return self.start_deviation

    def why_unsuitable(self, result: Result) -> tuple[str, str] | None:
        """Return the field and the problem if this model cannot accept the result."""
        if len(result.sides) > self.rules.max_sides:
            return "sides", f"must be two, because {self.rules.model} rates two sides"
        return None

    def no_contest(self, result: Result) -> str | None:
        return None if self.rules.ranked else "The playlist is unranked."

    def forfeits(self, seat: Seat) -> bool:
        """Whether the leaver rule applies, which rates the player in full and as if their side came last."""
        return seat.leaver and self.rules.leaver_takes_loss

    def weight(self, seat: Seat) -> float:
        return 1.0 if self.forfeits(seat) else seat.participation

    def rates(self, seat: Seat) -> bool:
        weight = self.weight(seat)
        return weight > 0.0 and weight >= self.rules.min_participation

    def rate(self, result: Result, skills: Skills, now: int) -> dict[int, Move]:
        """Return a move for each player whom the match rates. `skills` covers every player, and is not changed."""
        moves: dict[int, Move] = {}
        if self.no_contest(result):
            return moves
        context = self.prepare(result, skills, now)
        for index, side in enumerate(result.sides):
            stayers, leavers = [], []
            for seat in filter(self.rates, side):
                if self.forfeits(seat):
                    leavers.append((seat, self.weight(seat)))
                else:
                    stayers.append((seat, self.weight(seat)))
            if stayers:
                self._rate_pass(context, index, result.placements, stayers, skills, moves)
            if leavers:
                placed_last = list(result.placements)
                placed_last[index] = max(placed_last) + 1
                self._rate_pass(context, index, placed_last, leavers, skills, moves)
                for seat, _ in leavers:
                    moves[seat.player].figures["leaverRule"] = True
        return moves

    def _rate_pass(
        self,
        context: ContextT,
        side: int,
        placements: list[int],
        seats: Weighted,
        skills: Skills,
        moves: dict[int, Move],
    ) -> None:
        outcome = outcome_of(side, placements)
        for (seat, weight), move in zip(seats, self.rate_side(context, side, placements, seats, skills), strict=True):
            move.outcome = outcome
            if weight != 1.0:
                move.figures["participation"] = weight
            moves[seat.player] = move

    @abstractmethod
    def prepare(self, result: Result, skills: Skills, now: int) -> ContextT:
        """Work out what does not depend on the placements."""

    @abstractmethod
    def rate_side(
        self, context: ContextT, side: int, placements: list[int], seats: Weighted, skills: Skills
    ) -> list[Move]:
        """Return a move for each of these players of one side, scaled by their weight."""

    def strength(self, side: Sequence[Skill], now: int) -> Strength:
        return Strength(math.fsum([skill.rating for skill in side]) / len(side), self.start_deviation, len(side))

    def strength_as_played(self, side: Sequence[Seat], skills: Skills, now: int) -> Strength:
        """The strength that rating uses, which may depend on how long each player took part."""
        return self.strength([skills[seat.player] for seat in side], now)

    def place(self, strengths: list[Strength], result: Result) -> list[Strength]:
        if not self.advantages:
            return strengths
        return [
            side.placed(situation, self.advantages)
            for side, situation in zip(strengths, result.situations(), strict=True)
        ]

    def advantage_figures(self, side: Strength) -> dict[str, float]:
        figures = {
            "roleAdvantage": self.advantages.of_role(side.situation),
            "partyAdvantage": self.advantages.of_party(side.situation),
        }
        return {name: points for name, points in figures.items() if points}

    @abstractmethod
    def log_odds(self, side: Strength, other: Strength) -> float:
        """Uncalibrated log-odds that `side` finishes ahead of `other`. `logistic` gives the probability."""

    def reasons(self, figures: Mapping[str, Any]) -> list[str]:
        """Return clauses that tell a player what set the size of a move, apart from surprise and uncertainty."""
        return []

    def score(self, rating: float, deviation: float) -> float:
        """The number that orders a board without rank points."""
        return rating

    def nearest_valid_rating(self, rating: float) -> float:
        return rating


def outcome_of(side: int, placements: list[int]) -> str:
    """Only first place wins, and a shared first place is a draw."""
    best = min(placements)
    if placements[side] != best:
        return LOSS
    return WIN if placements.count(best) == 1 else DRAW


def points(own_place: float, other_place: float) -> float:
    if own_place == other_place:
        return 0.5
    return 1.0 if own_place < other_place else 0.0


def logistic(log_odds: float) -> float:
    return 1.0 / (1.0 + math.exp(-log_odds)) if log_odds > -700.0 else 0.0

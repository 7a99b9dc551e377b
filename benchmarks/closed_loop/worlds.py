"""Simulated players who come, learn and go. Skills are in rating points, of which 173.7 multiply the odds by e."""

import math
import random
from dataclasses import dataclass, field, replace
from statistics import fmean

from ratings.engines.base import Elsewhere, Result, Seat, Stats, logistic
from ratings.engines.uncertain import SCALE

# A side's luck is normal. With this deviation, the difference of two is close to logistic.
LUCK = 1.7 * SCALE / math.sqrt(2)
DEVIATION_ELSEWHERE = 80


@dataclass(frozen=True)
class World:
    preset: str = "team"
    sides: int = 2
    side_size: int = 5
    matches: int = 6000
    matches_a_day: float = 60
    players: int = 600
    queue: int = 100
    talent: float = 280
    # A novice starts this far below their talent, and has two thirds of it back after `learning` games.
    novice_gap: float = 350
    learning: float = 30
    mean_career: float = 120
    # A skill wanders this much with each game.
    wander: float = 3
    from_another_mode: float = 0.35
    correlation: float = 0.8
    second_accounts: float = 0.05
    # The weakest second account is this far above the average, in units of `talent`.
    second_accounts_lead: float = 1
    has_scores: bool = True
    # The deviation of what a winning margin owes to chance, and not to the two sides' performance.
    score_noise: float = LUCK / 2
    # For each stat: how it follows the distance from the side's mean skill, a personal bias, and a match's noise.
    # All three are in units of `talent`.
    stats: dict[str, tuple[float, float, float]] = field(default_factory=lambda: {"impact": (1, 0.4, 1.3)})
    # These players pad their stats by two units of talent, which helps their side in no way.
    padders: float = 0.0
    # What each character is worth to the side that has it. Team-mates pick different ones, at random.
    characters: dict[str, float] = field(default_factory=dict)


FIVES = World()
ROYALE = World(
    preset="royale", sides=60, side_size=1, matches=700, matches_a_day=10, queue=180, has_scores=False, stats={}
)
# About the settings that tuning finds there. They are for comparisons in which only one setting may differ.
WITH_STATS = {
    "autoTune": False,
    "marginWeight": 0.2,
    "marginScale": 3.3,
    "statWeights": {"impact": 1.3},
    "statScale": 620,
}
WORLDS = {
    "5v5, scores and stats": FIVES,
    "5v5, results alone": replace(FIVES, has_scores=False, stats={}),
    "5v5, meaningless stats": replace(FIVES, has_scores=False, stats={"impact": (0, 0.7, 1.3)}),
    "5v5, meaningless scores": replace(FIVES, score_noise=10 * LUCK, stats={}),
    "5v5, roles and slow learning": replace(
        FIVES,
        talent=350,
        novice_gap=200,
        learning=70,
        mean_career=200,
        players=900,
        queue=60,
        from_another_mode=0,
        stats={"kills": (1, 0.9, 1.2), "deaths": (-0.7, 0.5, 1.4), "emotes": (0, 1, 1)},
    ),
    "duels": replace(FIVES, preset="duel", side_size=1, players=300, queue=30, mean_career=60, stats={}),
    "royale of 60": ROYALE,
    "busy royale of 60": replace(ROYALE, players=2000, queue=600, matches=1400, matches_a_day=20),
    "16 squads of 4": replace(
        FIVES, preset="royale", sides=16, side_size=4, matches=700, matches_a_day=10, queue=192, has_scores=False
    ),
}


@dataclass
class Person:
    id: int
    talent: float
    gap: float
    learning: float
    biases: dict[str, float]
    elsewhere: Elsewhere | None
    is_novice: bool
    is_second_account: bool
    pads: bool
    games: int = 0

    @property
    def skill(self) -> float:
        return self.talent - self.gap * math.exp(-self.games / self.learning)


class Population:
    def __init__(self, world: World, seed: int) -> None:
        self.world = world
        self.dice = random.Random(seed)
        self._ids = iter(range(1, 10**9))
        self.people = [self._newcomer() for _ in range(world.players)]

    def _newcomer(self) -> Person:
        world, dice = self.world, self.dice
        talent, gap, elsewhere = dice.gauss(0, world.talent), world.novice_gap, None
        kind = dice.random()
        is_second_account = kind < world.second_accounts
        if is_second_account:
            talent, gap = world.talent * (world.second_accounts_lead + abs(dice.gauss(0, 0.7))), 0
        elif kind < world.second_accounts + world.from_another_mode:
            unrelated = dice.gauss(0, world.talent * math.sqrt(1 - world.correlation**2))
            lead = world.correlation * talent + unrelated + dice.gauss(0, DEVIATION_ELSEWHERE)
            elsewhere, gap = Elsewhere(lead, DEVIATION_ELSEWHERE), gap / 2
        pads = dice.random() < world.padders
        biases = {name: dice.gauss(2 * pads * follows, bias) for name, (follows, bias, _) in world.stats.items()}
        is_novice = not is_second_account and elsewhere is None
        return Person(
            next(self._ids), talent, gap, world.learning, biases, elsewhere, is_novice, is_second_account, pads
        )

    def play(self, sides: list[list[Person]]) -> Result:
        world, dice = self.world, self.dice
        means = [fmean(person.skill for person in side) for side in sides]
        performances = [dice.gauss(mean, LUCK) for mean in means]
        seats = [
            [Seat(person.id, stats=self._stats(person, mean)) for person in side]
            for side, mean in zip(sides, means, strict=True)
        ]
        if world.characters:
            performances = [own + self._pick_characters(side) for own, side in zip(performances, seats, strict=True)]
        placements = [sum(other > own for other in performances) for own in performances]
        scores = None
        if world.has_scores:
            # First to 13. The score tells something of the gap in performance, but not all.
            gap = abs(performances[0] - performances[1]) + dice.gauss(0, world.score_noise)
            scores = [13.0 if place == 0 else float(min(12, max(0, round(12 - gap / 60)))) for place in placements]
        for person in (person for side in sides for person in side):
            person.games += 1
            person.talent += dice.gauss(0, world.wander)
        return Result(seats, placements, scores)

    def _pick_characters(self, side: list[Seat]) -> float:
        picked = self.dice.sample(list(self.world.characters), len(side))
        for seat, character in zip(side, picked, strict=True):
            seat.character = character
        return sum(self.world.characters[character] for character in picked)

    def _stats(self, person: Person, side_mean: float) -> Stats | None:
        distance = (person.skill - side_mean) / self.world.talent
        values = {
            name: round(20 + 4 * self.dice.gauss(follows * distance + person.biases[name], noise), 1)
            for name, (follows, _, noise) in self.world.stats.items()
        }
        return Stats.of(values) if values else None

    def next_queue(self) -> list[Person]:
        """Draw the players of the next round of matches. Some leave for good first, and newcomers take their places."""
        places = self.dice.sample(range(len(self.people)), self.world.queue)
        for place in places:
            if self.people[place].games and self.dice.random() < 1 / self.world.mean_career:
                self.people[place] = self._newcomer()
        return [self.people[place] for place in places]


def true_chance(side: list[Person], other: list[Person]) -> float:
    return logistic((fmean(person.skill for person in side) - fmean(person.skill for person in other)) / SCALE)

"""Write down the matches of a closed loop, as lines that `import_matches` takes."""

from dataclasses import replace
from typing import Any, NamedTuple

from benchmarks.closed_loop.game import lobbies, lopsided_share
from benchmarks.closed_loop.ours import Ladderkeep
from benchmarks.closed_loop.worlds import FIVES, WITH_STATS, WORLDS, Person, Population, World
from benchmarks.planting import Line
from integrations.times import DAY_SECONDS, SECOND
from ratings.engines.base import Result, Seat

# 15 January 2025.
LAUNCH = 1_736_899_200
FRIENDS_EVENINGS = 10
GAMES_OF_AN_EVENING = 20
WITHOUT_STATS = {name: value for name, value in WITH_STATS.items() if not name.startswith("stat")}


class Game(NamedTuple):
    """The settings are about those that tuning finds, so that an import gives the ratings that made the lobbies."""

    world: World
    settings: dict[str, Any]
    # The chance that the same sides play again at once.
    rematches: float = 0.0


_ONE_STRONG_CHARACTER = {f"Hero {number}": 0.0 for number in range(1, 16)} | {"Titan": 60.0}
GAMES = {
    "5v5": Game(replace(FIVES, characters=_ONE_STRONG_CHARACTER, second_accounts_lead=2), WITH_STATS),
    "5v5-weak-seconds": Game(FIVES, WITH_STATS),
    "5v5-padders": Game(replace(FIVES, padders=0.03), WITH_STATS),
    "5v5-results": Game(WORLDS["5v5, results alone"], WITHOUT_STATS),
    "duels": Game(WORLDS["duels"], WITHOUT_STATS, rematches=0.5),
    "royale": Game(WORLDS["royale of 60"], WITHOUT_STATS),
}


class History(NamedTuple):
    lines: list[Line]
    people: dict[str, Person]
    # For each line, the share of its pairs of sides whose true chance was outside 35% to 65%.
    lopsided: list[float]


def history_of(game: Game, seed: int) -> History:
    """With two sides, ten lobbies are friends, who stay together for an evening."""
    world = game.world
    population = Population(world, seed)
    rater = Ladderkeep(world, **game.settings)
    history = History([], {}, [])

    def play(sides: list[list[Person]]) -> None:
        at = LAUNCH + int(len(history.lines) * DAY_SECONDS / world.matches_a_day)
        history.lopsided.append(lopsided_share(sides))
        result = population.play(sides)
        rater.rate(result, sides, at * SECOND)
        history.lines.append({"matchId": f"honest-{at}", "playedAt": at, **_written(result)})
        history.people.update({f"p{person.id}": person for side in sides for person in side})

    evenings = 0
    while len(history.lines) < world.matches:
        for sides in lobbies(population, rater):
            play(sides)
            while population.dice.random() < game.rematches:
                play(sides)
        if world.sides == 2 and evenings < FRIENDS_EVENINGS * len(history.lines) / world.matches:
            evenings += 1
            friends = population.dice.sample(population.people, 2 * world.side_size)
            for _ in range(GAMES_OF_AN_EVENING):
                play([friends[::2], friends[1::2]])
    return history


def _written(result: Result) -> Line:
    def written(seat: Seat) -> Line:
        details = {"stats": seat.stats and seat.stats.named(), "character": seat.character}
        return {"player": f"p{seat.player}"} | {name: value for name, value in details.items() if value}

    sides = [list(map(written, side)) for side in result.sides]
    scores = {"scores": result.scores} if result.scores else {}
    return {"sides": sides, "placements": [place + 1 for place in result.placements], **scores}

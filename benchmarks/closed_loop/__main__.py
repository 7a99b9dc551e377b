"""Simulate games whose lobbies are formed from the ratings under test, and print how fair their matches were."""

import argparse
import gzip
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import quantiles

import numpy

from benchmarks.closed_loop.game import Figures, Rater, run
from benchmarks.closed_loop.peers import OpenSkill, OpenSkillWithWeights, PerfectKnowledge, TrueSkill
from benchmarks.closed_loop.setup import django_without_a_database
from benchmarks.closed_loop.worlds import FIVES, WITH_STATS, WORLDS, World
from integrations.garbage import collect_garbage_less_often

Raters = dict[str, Callable[[World], Rater]]


def ours(**settings: object) -> Callable[[World], Rater]:
    # This needs Django to be set up.
    from benchmarks.closed_loop.ours import Ladderkeep

    return lambda world: Ladderkeep(world, **settings)


def compare(title: str, world: World, raters: Raters, seed: int) -> None:
    print(f"\n{title:34}lopsided   novices  within 2 deviations  second accounts  padders", flush=True)
    for name, rater in raters.items():
        print(f"  {name:32}{_row(run(world, rater(world), seed))}", flush=True)


def _row(figures: Figures) -> str:
    formats = ((8, ".1%"), (10, ".1%"), (21, ".1%"), (17, "+.0f"), (9, "+.0f"))
    cells = zip(figures, formats, strict=False)
    return "".join(("" if value is None else format(value, form)).rjust(width) for value, (width, form) in cells)


def beside_peers(title: str, seed: int, matches: int | None) -> None:
    world = replace(WORLDS[title], matches=matches or WORLDS[title].matches)
    raters: Raters = {"Ladderkeep": ours(), "OpenSkill": OpenSkill}
    if world.stats:
        raters["OpenSkill with weights"] = OpenSkillWithWeights
    compare(title, world, raters | {"TrueSkill": TrueSkill, "perfect knowledge": PerfectKnowledge}, seed)


def padding(seed: int, matches: int | None) -> None:
    raters = {"with styles": ours(**WITH_STATS), "without styles": ours(**WITH_STATS, statStyle=0)}
    compare("5v5, 3% of players pad", replace(FIVES, padders=0.03, matches=matches or 12_000), raters, seed)


def starts(seed: int, matches: int | None) -> None:
    world = replace(WORLDS["5v5, results alone"], matches=matches or FIVES.matches)
    compare("5v5, results alone", world, {"Ladderkeep with startsFrom": ours(startsFrom="another")}, seed)


def drift(seed: int, matches: int | None) -> None:
    world = replace(FIVES, matches=matches or 50_000, matches_a_day=600)
    figures = run(world, ours()(world), seed)
    print(f"\nEstablished players, after each tenth of {world.matches:,} matches\n  {_row(figures)}")
    print("  mean rating    ", *(f"{rating:5.0f}" for rating, _ in figures.means))
    print("  mean true skill", *(f"{skill:5.0f}" for _, skill in figures.means), flush=True)


def points(seed: int, matches: int | None) -> None:
    for title in ("5v5, scores and stats", "duels"):
        count = matches or 2 * WORLDS[title].matches
        # The run ends soon after its fourth season.
        _follow_points(title, replace(WORLDS[title], matches=count, matches_a_day=count / 360), seed)


def _follow_points(title: str, world: World, seed: int) -> None:
    from benchmarks.closed_loop.points import WithSeasonEnds

    rater = WithSeasonEnds(world)
    run(world, rater, seed)
    low, *_, high = quantiles(rater.wins_paid, n=20)
    print(f"\nRank points in {title}. Nine wins in ten paid {low:.0f} to {high:.0f}.")
    print("  season  correlation with skill: points  rating    mean points  mean skill")
    for number, end in enumerate(rater.season_ends, 1):
        correlations = f"{end.points_and_skill:32.3f}{end.rating_and_skill:8.3f}"
        shares = ", ".join(
            f"{name} {players / end.divisions.total():.0%}" for name, players in end.divisions.most_common()
        )
        print(f"  {number:6}{correlations}{end.mean_points:15.0f}{end.mean_skill:12.0f}  {shares}", flush=True)


def queues(seed: int, matches: int | None) -> None:
    from benchmarks.closed_loop import queueing
    from ratings.analysis.matchmaking.lobbies import Tolerance

    for title, tickets_a_wave in (("5v5, scores and stats", 4), ("5v5, scores and stats", 20), ("duels", 2)):
        world = replace(WORLDS[title], matches=matches or 3000, players=1000, queue=3 * tickets_a_wave + 5)
        matchmakers = {
            f"sorting and cutting every {every} s": queueing.sorting_and_cutting(world, every)
            for every in (5, 10, 20, 40, 80)
        }
        matchmakers["Ladderkeep"] = queueing.ours(world, Tolerance())
        print(f"\n{title}, {tickets_a_wave} tickets every 5 s\n{'':36}mean wait  longest  spread  unopposed parties")
        waves = {}
        for name, matchmaker in matchmakers.items():
            waves[name] = found = queueing.run_queue(world, ours(**WITH_STATS)(world), matchmaker, tickets_a_wave, seed)
            print(
                f"  {name:34}{found.mean_wait:9.1f}{found.longest_wait:9.0f}{found.spread:8.0f}{found.unopposed:19.0%}"
            )
        own = waves.pop("Ladderkeep")
        as_long = numpy.interp(
            own.mean_wait, [each.mean_wait for each in waves.values()], [each.spread for each in waves.values()]
        )
        print(f"  At the same mean wait, the spread is {own.spread / as_long:.2f} times that of sorting.", flush=True)


def main() -> None:
    others = {part.__name__: part for part in (padding, starts, drift, points, queues)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"by default, all of: {'; '.join([*WORLDS, *others])}")
    parser.add_argument("--seed", type=int, default=7)
    parser.add_argument("--matches", type=int, help="in place of each part's own number")
    parser.add_argument("--history", type=Path, help="score a real history instead, gzipped or not")
    options = parser.parse_args()
    if unknown := set(options.parts) - {*WORLDS, *others}:
        parser.error(f"there is no part called {unknown.pop()!r}")
    with django_without_a_database():
        collect_garbage_less_often()
        if options.history:
            from benchmarks.closed_loop.real_history import score_history

            data = options.history.read_bytes()
            score_history(gzip.decompress(data) if options.history.suffix == ".gz" else data)
            return
        for part in options.parts or [*WORLDS, *others]:
            if part in WORLDS:
                beside_peers(part, options.seed, options.matches)
            else:
                others[part](options.seed, options.matches)


if __name__ == "__main__":
    main()

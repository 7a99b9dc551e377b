"""Count a review's flags on an honest history, and then what it finds of abuse that is planted there.

The history is a simulated game, or a file of JSON Lines as `import_matches` takes it, gzipped or not.
"""

import argparse
import gzip
import json
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

from benchmarks.closed_loop.setup import django_without_a_database
from benchmarks.harness.instance import OWNER, Client, Instance
from benchmarks.planting import KINDS, Line, Planted, plant

if TYPE_CHECKING:
    from benchmarks.closed_loop.histories import History

PLAYLIST = (*OWNER, "--playlist=reviewed")
Flags = list[dict[str, Any]]
# Before this share of a simulation, most players are new, and no newcomer is judged.
LAUNCH = 0.2


def review(lines: list[Line], settings: dict[str, Any]) -> tuple[dict[str, Any], float]:
    """Return what a whole review prints, and its time divided by that of a replay."""
    with tempfile.TemporaryDirectory() as folder:
        instance = Instance(Path(folder))
        file = Path(folder) / "history.jsonl"
        file.write_text("".join(json.dumps(line) + "\n" for line in sorted(lines, key=lambda line: line["playedAt"])))
        token = instance.token()
        with instance.serving(workers=1) as server, Client(server.port, token) as client:
            client.ok("rating/define", {"playlists": [{"id": "reviewed", **settings}]})
        instance.run("import_matches", file, *PLAYLIST)
        started = time.perf_counter()
        instance.run("recompute", *PLAYLIST)
        replayed = time.perf_counter()
        found = json.loads(instance.run("review", *PLAYLIST, "--json").stdout)
        return found, (time.perf_counter() - replayed) / (replayed - started)


def is_flagged(case: Planted, flags: Flags) -> bool:
    """A flag counts if it is of the planted kind, names the player, and lists at least half of the matches."""
    planted = {line["matchId"] for line in case.lines}
    return any(
        flag["kind"] == case.kind
        and case.player in flag["players"]
        and 2 * len(planted.intersection(flag["matches"])) >= len(planted)
        for flag in flags
    )


def print_false_flags(flags: Flags, matches: int) -> None:
    kinds = Counter(flag["kind"] for flag in flags)
    print(f"  {1000 * kinds.total() / matches:.2f} false flags in 1,000 matches: {dict(kinds)}")


def print_against_the_truth(history: "History", found: dict[str, Any]) -> None:
    people = history.people
    honest = [flag for flag in found["flags"] if not people[flag["players"][0]].pads]
    underrated = {flag["players"][0] for flag in honest if flag["kind"] == "underrated"}
    second = {key for key in underrated if people[key].is_second_account}
    false = [flag for flag in honest if flag["kind"] != "underrated" or flag["players"][0] not in second]
    print_false_flags(false, len(history.lines))
    if strong := [people[key].talent for key in underrated - second]:
        print(f"    the mean talent of the honest newcomers among them was {fmean(strong):+.0f}")
    early = history.lines[: int(LAUNCH * len(history.lines))]
    founders = {seat["player"] for line in early for side in line["sides"] for seat in side}
    later = {key for key, one in people.items() if one.is_second_account and one.games >= 25} - founders
    print(f"  found {len(later & second)} of {len(later)} second accounts")
    if padders := {key for key, one in people.items() if one.pads and one.games >= 25}:
        flagged = padders & {flag["players"][0] for flag in found["flags"] if flag["kind"] == "padding"}
        print(f"  found {len(flagged)} of {len(padders)} players who had always padded")
    print(f"  Health calls {found['health']['lopsided']:.0%} lopsided, and {fmean(history.lopsided):.0%} truly were")
    characters = [row["name"] for row in found["health"]["wins"] if row["by"] == "character" and row["isClear"]]
    print(f"  characters that stand out: {characters}")


def print_recall(planted: list[Planted], flags: Flags) -> None:
    found = [case for case in planted if is_flagged(case, flags)]
    print(f"  flagged {len(found)} of {len(planted)} planted cases ({len(found) / len(planted):.0%})")
    hits, totals = (Counter(case.kind for case in cases) for cases in (found, planted))
    print("    " + ", ".join(f"{kind} {hits[kind]}/{totals[kind]}" for kind in KINDS if totals[kind]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("history", help="5v5, 5v5-weak-seconds, 5v5-padders, 5v5-results, duels, royale, or a file")
    parser.add_argument("--model", default="adaptive_team", help="for a file")
    parser.add_argument("--cases", type=int, default=12, help="how many cases of each kind to plant")
    parser.add_argument("--seed", type=int, default=777)
    options = parser.parse_args()
    with django_without_a_database():
        from benchmarks.closed_loop.histories import GAMES, history_of

        game = GAMES.get(options.history)
        history = game and history_of(game, options.seed)
    if game and history:
        lines, settings = history.lines, {"preset": game.world.preset, **game.settings}
    else:
        with (gzip.open if options.history.endswith(".gz") else open)(options.history, "rt") as file:
            lines, settings = [json.loads(line) for line in file], {"model": options.model}

    found, ratio = review(lines, settings)
    print(f"{Path(options.history).name}, {len(lines):,} matches. The review took {ratio:.2f} times a replay.")
    if history:
        print_against_the_truth(history, found)
    else:
        print_false_flags(found["flags"], len(lines))
    skills = {key: person.skill for key, person in history.people.items()} if history else None
    if planted := plant(lines, options.cases, options.seed, skills):
        found, _ = review([*lines, *(line for case in planted for line in (*case.lines, *case.cover))], settings)
        print_recall(planted, found["flags"])


if __name__ == "__main__":
    main()

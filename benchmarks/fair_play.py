"""Plants abuse in an honest history, and counts what a review finds.

python -m benchmarks.fair_play FILE, where FILE is JSON Lines as `import_matches` takes it, gzipped or not.
"""

import argparse
import gzip
import json
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.harness.instance import OWNER, Client, Instance
from benchmarks.planting import KINDS, PACES, Line, Planted, plant

PLAYLIST = (*OWNER, "--playlist=reviewed")


def review(history: list[Line], model: str) -> tuple[list[dict[str, Any]], float]:
    """Return the flags on a history, and the time of a whole review divided by that of a replay."""
    with tempfile.TemporaryDirectory() as folder:
        instance = Instance(Path(folder))
        file = Path(folder) / "history.jsonl"
        file.write_text("".join(json.dumps(line) + "\n" for line in history))
        token = instance.token()
        with instance.serving(workers=1) as server, Client(server.port, token) as client:
            client.ok("rating/define", {"playlists": [{"id": "reviewed", "model": model}]})
        instance.run("import_matches", file, *PLAYLIST)
        started = time.perf_counter()
        instance.run("recompute", *PLAYLIST)
        replayed = time.perf_counter()
        flags = json.loads(instance.run("review", *PLAYLIST, "--json").stdout)["flags"]
        return flags, (time.perf_counter() - replayed) / (replayed - started)


def is_flagged(case: Planted, flags: list[dict[str, Any]]) -> bool:
    """A flag counts if it is of the planted kind, names the player, and lists at least half of the matches."""
    planted = {line["matchId"] for line in case.lines}
    return any(
        flag["kind"] == case.kind
        and case.player in flag["players"]
        and 2 * len(planted.intersection(flag["matches"])) >= len(planted)
        for flag in flags
    )


def print_scores(planted: list[Planted], flags: list[dict[str, Any]], honest_matches: int) -> None:
    found = [case for case in planted if is_flagged(case, flags)]
    print(f"  flagged {len(found)} of {len(planted)} planted cases ({len(found) / len(planted):.0%})")
    for names, field in ((KINDS, "kind"), (PACES, "pace")):
        hits, totals = (Counter(getattr(case, field) for case in cases) for cases in (found, planted))
        print("    " + ", ".join(f"{name} {hits[name]}/{totals[name]}" for name in names if totals[name]))
    honest = [
        flag for flag in flags if 2 * sum(pk.startswith("planted-") for pk in flag["matches"]) < len(flag["matches"])
    ]
    others = Counter(flag["kind"] for flag in honest)
    rate = 1000 * (others.total() - others["underrated"]) / honest_matches
    print(f"  {rate:.2f} other flags in 1,000 matches, leaving underrated aside: {dict(others)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--model", default="adaptive_team")
    parser.add_argument("--cases", type=int, default=12, help="how many cases of each kind to plant")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with (gzip.open if options.file.suffix == ".gz" else open)(options.file, "rt") as file:
        history = [json.loads(line) for line in file]
    planted = plant(history, options.cases, options.seed)
    mixed = sorted([*history, *(line for case in planted for line in case.lines)], key=lambda line: line["playedAt"])
    flags, ratio = review(mixed, options.model)
    print(f"{options.file.name}, {len(history):,} matches, {options.model}")
    print_scores(planted, flags, len(history))
    print(f"  the review took {ratio:.2f} times as long as a replay")


if __name__ == "__main__":
    main()

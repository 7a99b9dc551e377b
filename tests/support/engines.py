import json
from pathlib import Path

import pytest

from playlists.rules import read_rules
from ratings.engines import engine_for
from ratings.engines.base import Result, Seat, Stats


def vectors(name):
    cases = json.loads((Path(__file__).parents[1] / "vectors" / f"{name}.json").read_text())
    return pytest.mark.parametrize("case", cases, ids=[case["name"] for case in cases])


def engine(model, **settings):
    return engine_for(read_rules({"model": model, **settings}))


def rate(engine, skills, sides, placements, scores=None, now=0):
    """Engines only compare and hash players, so keys serve for ids. An unlisted player is a newcomer."""
    seats = [[_seat(each) for each in side] for side in sides]
    everybody = {seat.player: skills.get(seat.player) or engine.newcomer() for side in seats for seat in side}
    return engine.rate(Result(seats, placements, scores), everybody, now)


def _seat(entry):
    if isinstance(entry, str):
        return Seat(entry)
    return Seat(**{**entry, "stats": Stats.of(entry["stats"]) if entry.get("stats") else None})

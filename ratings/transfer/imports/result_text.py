"""A match in plain text, as in "Ann beat Bo, 3–1"."""

from itertools import pairwise

from ratings.engines.base import Result
from ratings.engines.scores import score_text
from ratings.models.players import STAND_IN
from ratings.transfer.records import MatchLine


def in_words(match: MatchLine) -> str:
    names = [[seat.name or STAND_IN.sub("Erased player", seat.player) for seat in side] for side in match.sides]
    return result_in_words(names, match)


def result_in_words(sides: list[list[str]], match: Result | MatchLine) -> str:
    placements = match.placements
    order = sorted(range(len(sides)), key=placements.__getitem__)
    names = [" and ".join(side) for side in sides]
    ahead, level = (" beat ", " drew with ") if len(order) == 2 else (", then ", " level with ")
    words = names[order[0]] + "".join(
        (level if placements[before] == placements[index] else ahead) + names[index]
        for before, index in pairwise(order)
    )
    score = score_text(match.scores, match.sets, order)
    return f"{words}, {score}" if score else words

"""Questions about a typed score that is possible, but more often a slip."""

from collections.abc import Iterator
from itertools import chain, permutations
from statistics import median_low

from integrations import database
from playlists.lookup import playlists
from playlists.models import Playlist
from ratings.engines.base import Result
from ratings.engines.scores import points_text
from ratings.queries.matches import MatchRecord, latest_matches

# A match of sets is won with this many of them.
SETS_TO_WIN = (2, 3)
MATCHES_COMPARED = 20
# A doubled digit makes a score about ten times too high.
FAR_HIGHER = 5


def doubts_about(
    result: Result, deciding: list[float], boxes: list[int], playlist: Playlist, amending: MatchRecord | None
) -> Iterator[str]:
    """`deciding` is the score or the sets won. `boxes` says where each side is on the form, counting from 0."""
    outcomes = list(zip(boxes, result.placements, deciding, strict=True))
    for (side, place, score), (other, other_place, other_score) in permutations(outcomes, 2):
        if place <= other_place and score < other_score:
            verb = "beat" if place < other_place else "drew with"
            said = f"Side {side + 1} {verb} side {other + 1} with the lower score, {score:g} to {other_score:g}."
            yield f"{said} Is that right? If not, change the score or who won."
            break
    stored = amending.result if amending else None
    if stored and (stored.scores, stored.sets, stored.placements) == (result.scores, result.sets, result.placements):
        return
    if (lowest := min(chain(result.scores or [0.0], *result.sets or ()))) < 0:
        yield f"One of the scores is negative: {points_text(lowest)}. Is that right?"
    if len(outcomes) > 2:
        return
    winner, loser = sorted(outcomes, key=lambda outcome: outcome[1])
    if winner[2] == loser[2] and winner[1] != loser[1]:
        level = f"{'the sets are' if result.sets else 'the score is'} level at {winner[2]:g}–{loser[2]:g}"
        yield f"Side {winner[0] + 1} won, although {level}. Is that right? If not, change the score or who won."
    elif not result.sets:
        yield from _unusual(max(deciding), min(deciding), _usual_winning_score(playlist))


def _unusual(high: float, low: float, usual: float | None) -> Iterator[str]:
    # In football, 2–0 needs no question.
    has_low_scores = usual is not None and usual <= 2 * max(SETS_TO_WIN)
    if high in SETS_TO_WIN and low in range(int(high)) and not has_low_scores:
        yield (
            f"Was {high:g}–{low:g} the score in points? If those are sets, they would count as a heavy defeat. Then "
            "empty the score and say who won, or press “Score in sets” and give each set's points."
        )
    elif usual and high > FAR_HIGHER * max(usual, max(SETS_TO_WIN)):
        yield f"The winner usually has about {usual:g} here. Is {high:g}–{low:g} right?"


def _usual_winning_score(playlist: Playlist) -> float | None:
    with database.snapshot():
        latest, _ = latest_matches(playlists().get(pk=playlist.pk), None, MATCHES_COMPARED)
    winning = [max(record.result.scores) for record in latest if record.result.scores]
    return median_low(winning) if winning else None

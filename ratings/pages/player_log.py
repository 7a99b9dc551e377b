"""A player's career: every change in a log, and the same as a chart."""

import re
from typing import Any

from playlists.models import Playlist
from ratings.engines import engine_for
from ratings.engines.base import Result
from ratings.ledger.reading import counting_revisions
from ratings.ledger.results import decode_result
from ratings.models import Change, Entry, Player, Season
from ratings.pages.charts import Point, rating_chart
from ratings.pages.naming import label
from ratings.pages.sentences import remark
from ratings.queries.history import CURSOR_PATTERN, career, changes_of, page_of
from ratings.queries.matches import figures_of

LOG_ROWS = 30
OPPONENTS_NAMED = 2


def match_log(playlist: Playlist, person: Player, cursor: str) -> tuple[list[dict[str, Any]], str | None]:
    start = cursor if re.fullmatch(CURSOR_PATTERN, cursor) else None
    changes, older = page_of(changes_of(playlist, person.pk), start, LOG_ROWS)
    ids = [change.entry_id for change in changes if change.kind not in "SA"]
    bodies = dict(Entry.objects.filter(id__in=ids).values_list("id", "body"))
    bodies.update(
        counting_revisions(playlist.generation).filter(entry__in=ids).exclude(body="").values_list("entry", "body")
    )
    results = {entry_id: decode_result(body) for entry_id, body in bodies.items()}
    listed = Player.objects.filter(id__in={player for result in results.values() for player in result.players()})
    people = {each.pk: each.merged_into or each for each in listed.select_related("merged_into")}
    return [
        {
            "change": change,
            "remark": remark(figures_of(change)),
            **(_encounter(results[change.entry_id], person, people) if change.kind not in "SA" else {}),
        }
        for change in changes
    ], older


def _encounter(result: Result, person: Player, people: dict[int, Player]) -> dict[str, Any]:
    own = next(index for index, side in enumerate(result.sides) if any(people[seat.player] == person for seat in side))
    if len(result.sides) > 2:
        position = 1 + sum(place < result.placements[own] for place in result.placements)
        return {"position": position, "field": len(result.sides)}
    opponents = [label(people[seat.player]) for seat in result.sides[1 - own]]
    return {
        "opponents": opponents[:OPPONENTS_NAMED],
        "more_opponents": len(opponents[OPPONENTS_NAMED:]),
        "scores": result.scores and (result.scores[own], result.scores[1 - own]),
    }


def career_chart(playlist: Playlist, person: Player) -> dict[str, Any] | None:
    changes = changes_of(playlist, person.pk).exclude(kind=Change.Kind.UNRATED).order_by("at", "entry_id")
    points = list(map(Point._make, career(playlist, person.pk)))
    first = changes.first()
    if first is None:
        return None
    # A little before the first change, so that the line shows where it started from.
    lead_in = max(1, (points[-1].at - first.at) // max(20, len(points)))
    points.insert(0, Point(first.at - lead_in, first.rating_before, first.deviation_before))
    closes = Season.objects.as_of(playlist.generation).order_by("number").values_list("closed_at", "number")
    marks = [(at, number + 1) for at, number in closes]
    return rating_chart(points, marks, band=engine_for(playlist.rules).tracks_uncertainty)

"""What is left to do in a flag's case."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from ratings.analysis.fair_play.flag_text import people_in
from ratings.ledger.entries import live_matches
from ratings.models import Flag, Player
from ratings.queries.matches import match_records
from ratings.queries.points import shown_change


class LooseEnds(NamedTuple):
    not_banned: list[Player]
    matches_that_count: int
    # Everybody else who lost by those matches, with their points. The largest loss comes first.
    not_refunded: list[tuple[Player, int]]


def loose_ends(flag: Flag, banning: Collection[int] = (), *, with_matches: bool = False) -> LooseEnds:
    """Say how the case stands, or would stand after a ban of these people. Call it within a snapshot."""
    playlist = flag.playlist
    suspects = people_in([flag])[0].everybody
    records = match_records(playlist, list(live_matches(playlist.generation).filter(id__in=flag.entry_ids)))
    matches = [[part for side in record.sides for part in side] for record in records]
    if with_matches:
        matches = [parts for parts in matches if not any(part.person.pk in banning for part in parts)]
    number = playlist.rules.headline
    moved = Counter[Player]()
    for part in (part for parts in matches for part in parts if part.person not in suspects):
        if part.change and (before := getattr(part.change, f"{number}_before")):
            moved[part.person] += shown_change(before, getattr(part.change, number))
    return LooseEnds(
        [player for player in suspects if not (player.banned or player.erased or player.pk in banning)],
        len(matches),
        [(player, -points) for player, points in reversed(moved.most_common()) if points < 0],
    )

"""What a club night's page and its wall display show. They call hidden players by different names."""

from collections.abc import Callable
from typing import Any

from ratings.engines.scores import points_text
from ratings.models import Player
from ratings.queries.nights import Fixture, Tonight
from ratings.ui.match_sides import result_line


def night_board(tonight: Tonight, name_of: Callable[[Player], str]) -> dict[str, Any]:
    def described(fixture: Fixture) -> dict[str, Any]:
        record = fixture.result
        return {
            "round": fixture.round,
            "table": fixture.table,
            "address": fixture.address,
            "sides": [list(map(name_of, side)) for side in fixture.sides],
            "result": record and result_line(record.result, lambda player: name_of(record.players[player].person)),
        }

    in_the_round = {player for fixture in tonight.this_round for side in fixture.sides for player in side}
    order = [tally.order for tally in tonight.table]
    return {
        "night": tonight.night,
        "round": len(tonight.rounds),
        "present": len(tonight.present),
        "fixtures": list(map(described, tonight.this_round)),
        "overdue": list(map(described, tonight.overdue)),
        "resting": [name_of(player) for player in tonight.present if player not in in_the_round],
        "has_left": sorted(map(name_of, in_the_round.difference(tonight.present))),
        "can_be_drawn_again": tonight.can_be_drawn_again,
        "has_scores": any(tally.lead for tally in tonight.table),
        "tallies": [
            (
                order.index(tally.order) + 1,
                name_of(tally.player),
                tally,
                f"{'+' if tally.lead > 0 else ''}{points_text(tally.lead)}",
            )
            for tally in tonight.table
        ],
    }

"""What an owner should see of a season before closing it, or making it final."""

from typing import Any

from integrations import database
from integrations.times import NEVER
from playlists.lookup import playlists
from ratings.analysis.fair_play.flag_text import people_in, summary
from ratings.analysis.fair_play.listing import WORST_FIRST
from ratings.queries.boards import Board
from ratings.queries.division_shares import count_by_division
from ratings.queries.seasons import list_seasons

ROWS_SHOWN = 10
MOST_FLAGS = 50


def season_board(playlist_id: int, number: int) -> dict[str, Any] | None:
    with database.snapshot():
        playlist = playlists().get(pk=playlist_id)
        if number > playlist.generation.season:
            return None
        [season] = list_seasons(playlist, range(number, number + 1))
        board = Board(playlist, number)
        flags = playlist.flags.open().filter(last_at__gte=season.opened_at, first_at__lt=season.closed_at or NEVER)
        worst = list(flags.order_by(*WORST_FIRST)[:MOST_FLAGS])
        people = people_in(worst)
        flagged = {player.pk for named in people for player in named.everybody}
        counts = count_by_division(board, board.rules) if board.closed else {}
        return {
            "season": season,
            "rules": board.rules,
            "flags": [(flag, summary(flag, named)) for flag, named in zip(worst, people, strict=True)],
            "divisions": [
                (each.name, counts[each]) for each in sorted(filter(None, counts), key=lambda each: -each.start)
            ],
            "top": [
                (place, place.row.player_id in flagged) for place in board.page(0, ROWS_SHOWN) if place.season.games
            ],
        }

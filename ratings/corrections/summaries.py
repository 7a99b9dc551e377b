"""What a correction does to a playlist's ratings, in the same form for its preview and for its record."""

import heapq
from collections.abc import Collection, Mapping
from typing import Any

from playlists.models import Playlist
from playlists.rules import Rules
from ratings.ledger.applying import Standings
from ratings.models.times import DAY_SECONDS
from ratings.queries.boards import Board, banned_players

MOVERS_KEPT = 100
LEADERS = 10
MOST_PASSED = 2000

# By player: the rating before and after, where None is to have none.
Moves = Mapping[int, tuple[float | None, float | None]]


def summarize(playlist: Playlist, moves: Moves, start: float) -> dict[str, Any]:
    def size(player: int) -> float:
        before, after = (start if rating is None else rating for rating in moves[player])
        return abs(after - before)

    moved = [player for player in sorted(moves) if moves[player][0] != moves[player][1]]
    largest = heapq.nlargest(MOVERS_KEPT, moved, key=size)
    return {
        "playlist": playlist.name,
        "moved": len(moved),
        "movers": [{"player": player, "before": moves[player][0], "after": moves[player][1]} for player in largest],
    }


def new_leaders(
    playlist: Playlist, replayed: Standings, changed: Collection[int], rules: Rules
) -> list[dict[str, Any]]:
    """The top of the board once these players have their `replayed` standings or none, beside their ranks today."""
    board = Board(playlist)
    # Of the others, only those near the top today can be there then.
    near_the_top = board.page(0, LEADERS + min(len(changed), MOST_PASSED))
    standings: dict[int, Any] = {
        each.row.player_id: each.row for each in near_the_top if each.row.player_id not in changed
    }
    standings |= replayed
    banned = set(banned_players(playlist).values_list("id", flat=True))
    latest = max((each.last_played for each in standings.values() if each.games), default=0)
    active_since = latest - rules.inactive_after_days * DAY_SECONDS

    def is_ranked(player: int) -> bool:
        standing = standings[player]
        is_away = rules.inactive_after_days and standing.games and standing.last_played < active_since
        return standing.games >= rules.placement_games and not is_away and player not in banned

    top = heapq.nsmallest(LEADERS, standings, key=lambda each: (not is_ranked(each), -standings[each].score, each))
    today = {place.row.player_id: place.rank for place in board.places_of(top)}
    scores = [standings[player].score for player in top]
    return [
        {
            "player": player,
            "rank": scores.index(score) + 1 if is_ranked(player) else None,
            "rank_before": today.get(player),
            "score": score,
            "rating": standings[player].rating,
            "games": standings[player].games,
        }
        for player, score in zip(top, scores, strict=True)
    ]

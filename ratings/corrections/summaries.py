"""A summary says what a correction does to a playlist's ratings, in one form for its preview and for its record."""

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

# Each player's rating before and after. None means that they have no rating.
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
    playlist: Playlist, replayed: Standings, changed: Collection[int], rules: Rules, newly_banned: set[int]
) -> list[dict[str, Any]]:
    """Return the top of the board as it would be with the `replayed` standings, beside today's ranks."""
    board = Board(playlist)
    # A player who does not change can only be at the top afterwards if they are near it today.
    near_the_top = [place.row for place in board.page(0, LEADERS + min(len(changed), MOST_PASSED))]
    standings: dict[int, Any] = {row.player_id: row for row in near_the_top if row.player_id not in changed}
    standings |= replayed
    banned = newly_banned.union(banned_players(playlist).values_list("id", flat=True))
    latest = max((standing.last_played for standing in standings.values() if standing.games), default=0)
    active_since = latest - rules.inactive_after_days * DAY_SECONDS

    def is_ranked(player: int) -> bool:
        standing = standings[player]
        is_away = rules.inactive_after_days and standing.games and standing.last_played < active_since
        return standing.games >= rules.placement_games and not is_away and player not in banned

    top = heapq.nsmallest(LEADERS, standings, key=lambda pk: (not is_ranked(pk), -standings[pk].score, pk))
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

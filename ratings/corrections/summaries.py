import heapq
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from playlists.models import Playlist
from ratings.corrections.outcomes import DivisionCount, Leader, Mover, Summary
from ratings.corrections.plans import Plan
from ratings.ledger.applying import Standings
from ratings.ledger.replay import Replay
from ratings.models import FinalSeason
from ratings.queries.boards import Board, banned_players
from ratings.queries.groups import Group, Grouping

MOVERS_KEPT = 100
LEADERS = 10
MOST_PASSED = 2000

# A player's id, and their rating or score before and after. None means that they have no rating.
Move = tuple[int, float | None, float | None]


def summarize(playlist: Playlist, plan: Plan, moves: Iterable[Move]) -> Summary:
    """Summarize the moves, which are in order of id. There may be millions, so they are read only once."""
    rules = plan.ledger.rule_book.latest
    start = 0.0 if rules.rank_points else rules.start
    moved = 0

    def real_moves() -> Iterator[Move]:
        nonlocal moved
        for player, before, after in moves:
            if before != after:
                moved += 1
                yield player, before, after

    def size(move: Move) -> float:
        before, after = (start if rating is None else rating for rating in move[1:])
        return abs(after - before)

    largest = heapq.nlargest(MOVERS_KEPT, real_moves(), key=size)
    finals = FinalSeason.objects.as_of(plan.published).filter(closed_at__gt=plan.earliest)
    numbers = list(finals.order_by("number").values_list("number", flat=True))
    movers = [Mover(*move) for move in largest]
    return Summary(
        playlist.name, moved, movers, plan.matches_changed, numbers, rules.rank_points, plan.follows_the_score
    )


def divisions_after(playlist: Playlist, standings: Standings) -> list[DivisionCount]:
    """Count today's ranked players in each division, now and with these standings. The highest comes first."""
    rules = playlist.rules
    before, after = Counter[str | None](), Counter[str | None]()
    for player, score, held in Board(playlist).ranked.values_list("player", "score", "held").iterator():
        now = standings.get(player)
        before[rules.division(score, held)] += 1
        after[rules.division(now.score, now.held) if now else rules.division(score, held)] += 1
    highest_first = sorted(rules.divisions, key=lambda division: -division.start)
    names = dict.fromkeys(division.name for division in highest_first)
    return [DivisionCount(name, before[name], after[name]) for name in names]


def groups_after(
    playlist: Playlist, replay: Replay, standings: Standings, newly_banned: Collection[int] = ()
) -> dict[int, Group]:
    banned = {*newly_banned, *banned_players(playlist).values_list("id", flat=True)}
    latest = max((standing.last_played for standing in standings.values() if standing.games), default=0)
    grouping = Grouping(replay.ledger.rule_book.latest, replay.season, latest)
    return {player: grouping.of(standing, is_banned=player in banned) for player, standing in standings.items()}


def new_leaders(playlist: Playlist, replay: Replay, changed: Collection[int], newly_banned: set[int]) -> list[Leader]:
    board = Board(playlist)
    rules = replay.ledger.rule_book.latest
    # A player who does not change can only be at the top afterwards if they are near it today.
    near_the_top = [place.row for place in board.page(0, LEADERS + min(len(changed), MOST_PASSED))]
    standings: dict[int, Any] = {row.player_id: row for row in near_the_top if row.player_id not in changed}
    standings |= replay.standings
    groups = groups_after(playlist, replay, standings, newly_banned)
    top = heapq.nsmallest(LEADERS, standings, key=lambda pk: (groups[pk], -standings[pk].score, pk))
    today = {place.row.player_id: place.rank for place in board.places_of(top)}
    scores = [standings[player].score for player in top]
    return [
        Leader(
            player,
            rank=scores.index(score) + 1 if groups[player] == Group.RANKED else None,
            rank_before=today.get(player),
            score=score,
            rating=standings[player].rating,
            games=standings[player].games,
            division=rules.division(score, standings[player].held),
        )
        for player, score in zip(top, scores, strict=True)
    ]

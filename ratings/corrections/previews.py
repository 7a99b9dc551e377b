"""Find whom a correction would move, and by how much. A preview replays in memory and writes nothing."""

from collections.abc import Iterator
from typing import Any

from integrations import database
from playlists.lookup import playlists
from playlists.models import Playlist
from ratings.corrections.moves import Move, moves_of
from ratings.corrections.plans import Plan
from ratings.corrections.summaries import new_leaders, summarize
from ratings.corrections.workspace import Workspace
from ratings.ledger.replay import Progress, Replay, Sink
from ratings.models import Rating
from ratings.models.standings import ChangeRow


class _ChangedPlayers(Sink):
    def __init__(self) -> None:
        self.players: set[int] = set()

    def add_changes(self, changes: list[ChangeRow]) -> None:
        self.players.update(change.player_id for change in changes)


def try_out(workspace: Workspace, progress: Progress, *, with_board: bool = False) -> list[dict[str, Any]]:
    """Return a summary for each playlist that the workspace affects. Call this within a snapshot."""
    summaries = []
    for playlist, plan, replay, players in _replays(workspace, progress):
        moves = ((move.player_id, move.before, move.after) for move in moves_of(plan, players, replay.standings))
        summary = summarize(playlist, plan, moves)
        summary["players"] = _count_with_newcomers(playlist, players & replay.standings.keys())
        if with_board:
            fields = workspace.player_fields.items()
            newly_banned = {player for (player, field), value in fields if field == "banned" and value}
            summary["leaders"] = new_leaders(playlist, replay, players, newly_banned)
            summary["unratable"] = replay.unratable_matches
        summaries.append(summary)
    return summaries


def all_moves(workspace: Workspace, progress: Progress) -> list[Move]:
    """Return every move that the workspace would cause. Call this within a snapshot."""
    replays = _replays(workspace, progress)
    return [move for _, plan, replay, players in replays for move in moves_of(plan, players, replay.standings)]


def _replays(workspace: Workspace, progress: Progress) -> Iterator[tuple[Playlist, Plan, Replay, set[int]]]:
    """Replay each playlist that the workspace affects. The set has the players who may have moved."""
    for playlist in playlists().filter(id__in=workspace.affected_playlists()):
        plan = workspace.plan(playlist.pk)
        changed = _ChangedPlayers()
        replay = plan.replay(now=database.clock(), merged=workspace.merged, sink=changed)
        replay.run(progress=progress)
        displaced = {workspace.aliases.get(player, player) for player in plan.displaced}
        yield playlist, plan, replay, changed.players | displaced | workspace.merged


def _count_with_newcomers(playlist: Playlist, players: set[int]) -> int:
    """Count the players who have a rating today, and those among `players` who have none yet."""
    ratings = Rating.objects.as_of(playlist.generation)
    already_rated = sum(ratings.filter(player__in=batch).count() for batch in database.in_batches(players))
    return int(ratings.count() + len(players) - already_rated)

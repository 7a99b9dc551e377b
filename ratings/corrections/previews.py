"""A preview says who a correction would move, and by how much. It replays in memory and writes nothing."""

from typing import Any

from integrations import database
from playlists.lookup import playlists
from playlists.models import Playlist
from ratings.corrections.summaries import final_seasons_reached, new_leaders, summarize
from ratings.corrections.workspace import Workspace
from ratings.ledger.applying import ChangeRow
from ratings.ledger.replay import Progress, Replay, Sink
from ratings.models import Rating


class _ChangedPlayers(Sink):
    def __init__(self) -> None:
        self.players: set[int] = set()

    def add_changes(self, changes: list[ChangeRow]) -> None:
        self.players.update(change.player_id for change in changes)


def try_out(workspace: Workspace, progress: Progress, *, with_board: bool = False) -> list[dict[str, Any]]:
    """Return a summary for each playlist that the workspace affects. Call this within a snapshot."""
    summaries = []
    for playlist in playlists().filter(id__in=workspace.affected_playlists()):
        plan, changed = workspace.plan(playlist.pk), _ChangedPlayers()
        replay = plan.replay(now=database.clock(), merged=workspace.merged, sink=changed)
        replay.run(progress=progress)
        displaced = {workspace.aliases.get(player, player) for player in plan.displaced}
        players = changed.players | displaced | workspace.merged
        summary = _movers(playlist, replay, players) | {
            "revised": plan.matches_changed,
            "final_seasons": final_seasons_reached(plan),
        }
        if with_board:
            newly_banned = {player for (player, flag), value in workspace.flags.items() if flag == "banned" and value}
            summary["leaders"] = new_leaders(playlist, replay, players, newly_banned)
            summary["unratable"] = replay.unratable_matches
        summaries.append(summary)
    return summaries


def _movers(playlist: Playlist, replay: Replay, players: set[int]) -> dict[str, Any]:
    ratings = Rating.objects.as_of(playlist.generation)
    before: dict[int, float] = {}
    for batch in database.in_batches(players):
        before.update(ratings.filter(player__in=batch).values_list("player", "rating"))
    after = {player: replay.standings[player].rating for player in players & replay.standings.keys()}
    moves = ((player, before.get(player), after.get(player)) for player in sorted(players))
    summary = summarize(playlist, moves, replay.ledger.rule_book.rule_sets[-1].rules.start)
    return summary | {"players": ratings.count() + len(after.keys() - before.keys())}

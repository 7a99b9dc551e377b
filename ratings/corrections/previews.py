"""Who a correction would move, and by how much. It replays in memory and writes nothing."""

from typing import Any

from integrations import database
from playlists.lookup import playlists
from playlists.models import Playlist
from playlists.rules import read_rules
from playlists.wording import differences
from ratings.corrections.merging import add_alias, playlists_of, playlists_reached
from ratings.corrections.plans import Plan
from ratings.corrections.summaries import new_leaders, summarize
from ratings.ledger.applying import ChangeRow
from ratings.ledger.reading import Ledger
from ratings.ledger.replay import Progress, Replay, Sink
from ratings.ledger.roster import aliases_of
from ratings.ledger.rule_book import RuleBook
from ratings.models import Correction, Rating


class _ChangedPlayers(Sink):
    def __init__(self) -> None:
        self.players: set[int] = set()

    def add_changes(self, changes: list[ChangeRow]) -> None:
        self.players.update(change.player_id for change in changes)


def preview(correction: Correction, progress: Progress) -> list[dict[str, Any]]:
    """Call within a snapshot."""
    aliases = aliases_of(correction.owner_id)
    affected, merged = {correction.playlist_id} if correction.playlist_id else set(), set()
    if correction.kind == Correction.Kind.MERGE:
        merged = add_alias(correction.owner_id, aliases, correction.arguments["from"], correction.arguments["into"])
        affected = playlists_of(correction.owner_id, merged)
    elif correction.playlist_id is None:
        affected = playlists_reached(correction, aliases)
    summaries = []
    for playlist in playlists().filter(id__in=affected):
        plan = Plan(playlist.generation, Ledger(playlist.generation, aliases))
        plan.add(correction)
        rules = read_rules(correction.arguments) if correction.kind == Correction.Kind.RERATE else None
        if rules:
            plan.ledger.rule_book = RuleBook.with_only(rules)
        summary = try_out(playlist, plan, merged, progress, with_board=bool(rules))
        if rules:
            summary["settings"] = differences(playlist.rules, rules)
            summary["is_of_another_model"] = rules.model != playlist.rules.model
        summaries.append(summary)
    return summaries


def try_out(
    playlist: Playlist, plan: Plan, merged: set[int], progress: Progress, *, with_board: bool
) -> dict[str, Any]:
    changed = _ChangedPlayers()
    replay = plan.replay(now=database.clock(), merged=merged, sink=changed)
    replay.run(progress=progress)
    players = changed.players | {plan.ledger.aliases.get(player, player) for player in plan.displaced} | merged
    summary = _movers(playlist, replay, players) | {"revised": plan.matches_changed}
    if with_board:
        rules = plan.ledger.rule_book.rule_sets[-1].rules
        summary |= {
            "leaders": new_leaders(playlist, replay.standings, players, rules),
            "unratable": replay.outside_the_model,
        }
    return summary


def _movers(playlist: Playlist, replay: Replay, players: set[int]) -> dict[str, Any]:
    ratings = Rating.objects.as_of(playlist.generation)
    before: dict[int, float] = {}
    for some in database.in_batches(players):
        before.update(ratings.filter(player__in=some).values_list("player", "rating"))
    after = {player: replay.standings[player].rating for player in players & replay.standings.keys()}
    moves = {player: (before.get(player), after.get(player)) for player in players}
    summary = summarize(playlist, moves, replay.ledger.rule_book.rule_sets[-1].rules.start)
    return summary | {"players": ratings.count() + len(after.keys() - before.keys())}

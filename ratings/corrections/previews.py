"""Who a correction would move, and by how much. It replays in memory and writes nothing."""

import heapq
from typing import Any

from integrations import database
from playlists.lookup import playlists
from ratings.corrections.edits import work_out
from ratings.corrections.merging import add_alias, playlists_of
from ratings.ledger.reading import Ledger
from ratings.ledger.replay import Progress, Replay
from ratings.ledger.roster import aliases_of
from ratings.models import Correction, Rating

MOVERS_SHOWN = 100


def preview(correction: Correction, progress: Progress) -> list[dict[str, Any]]:
    aliases = aliases_of(correction.owner_id)
    affected = {correction.playlist_id} if correction.playlist_id else set()
    if correction.kind == Correction.Kind.MERGE:
        merged = add_alias(correction.owner_id, aliases, correction.arguments["from"], correction.arguments["into"])
        affected = playlists_of(correction.owner_id, merged)
    summaries = []
    for playlist in playlists().filter(id__in=affected):
        ledger = Ledger(playlist.generation, aliases)
        edit = work_out(correction, ledger)
        edit.suppose_in(ledger)
        replay = Replay(ledger, database.clock())
        replay.run(progress=progress)
        summaries.append(
            {
                "playlist": playlist.slug,
                "revised": len(edit.revisions),
                "unratable": replay.outside_the_model,
                **_movers(playlist.generation_id, replay),
            }
        )
    return summaries


def _movers(generation_id: int, replay: Replay) -> dict[str, Any]:
    before = dict(Rating.objects.filter(generation=generation_id).values_list("player", "rating"))
    after = {player: standing.rating for player, standing in replay.standings.items()}
    start = replay.ledger.rule_book.rule_sets[-1].rules.start
    everybody = before.keys() | after.keys()
    moved = [player for player in everybody if before.get(player) != after.get(player)]
    largest = heapq.nlargest(
        MOVERS_SHOWN, moved, key=lambda player: abs(after.get(player, start) - before.get(player, start))
    )
    return {
        "players": len(everybody),
        "moved": len(moved),
        "movers": [{"player": player, "before": before.get(player), "after": after.get(player)} for player in largest],
    }

"""Each kind of correction as an unsaved draft, ready to be previewed or requested."""

from itertools import repeat
from typing import Any

from integrations import database
from integrations.database import as_json
from playlists.defining import check_fits
from playlists.models import Playlist
from playlists.rules import Rules
from ratings.engines import engine_for
from ratings.filing.late_results import time_in_the_past
from ratings.filing.manual_entry import Newcomer, TypedMatch, enrol_newcomers
from ratings.filing.submissions import Lineup, check_suits
from ratings.ledger.results import decode_result, with_aliases
from ratings.ledger.roster import enrol, write_names
from ratings.models import Correction, Entry, Player
from ratings.queries.picking import Candidates

Kind = Correction.Kind
NEWCOMERS = "newcomers"
LOOKALIKES_SEEN = "lookalikes_seen"


def draft(kind: Kind, playlist: Playlist, **fields: Any) -> Correction:
    return Correction(kind=kind, owner_id=playlist.owner_id, playlist=playlist, **fields)


def void_or_restore(kind: Kind, playlist: Playlist, target: Entry | Player) -> Correction:
    """One match, or all the matches of a player."""
    return draft(kind, playlist, entry=target) if isinstance(target, Entry) else draft(kind, playlist, player=target)


def void_or_restore_everywhere(kind: Kind, player: Player, *, banned: bool | None = None) -> Correction:
    """All of their matches on the owner's playlists. `banned` is what they become when it is published."""
    arguments = {} if banned is None else {"banned": banned}
    return Correction(kind=kind, owner_id=player.owner_id, player=player, arguments=arguments)


def amend(playlist: Playlist, entry: Entry, lineup: Lineup, played_at: float | None = None) -> Correction:
    """Without `played_at`, the match keeps its time."""
    with database.owner_transaction(playlist.owner_id, exclusive=True):
        roster = enrol(playlist.owner_id, lineup.player_keys())
        write_names(roster, lineup.names(), at=entry.at, is_current=False)
        return amend_as_typed(playlist, entry, TypedMatch(lineup.result(roster.ids), [], played_at))


def amend_as_typed(playlist: Playlist, entry: Entry, typed: TypedMatch) -> Correction:
    """Its newcomers get a row only when it is applied."""
    check_suits(engine_for(playlist.rules), typed.result)
    arguments: dict[str, Any] = {"body": as_json(typed.result)}
    if typed.newcomers:
        arguments |= _as_arguments(typed.newcomers)
    if typed.played_at is not None:
        at = time_in_the_past(typed.played_at)
        arguments["at"] = database.clock() if at is None else at
    return draft(Kind.AMEND, playlist, entry=entry, arguments=arguments)


def adjust(playlist: Playlist, key: str, *, delta: float | None, rating: float | None) -> Correction:
    """Move a rating by `delta`, or set it. A key that has never played is seeded."""
    player_id = _enrolled(playlist.owner_id, key)
    return draft(Kind.ADJUST, playlist, player_id=player_id, arguments={"delta": delta, "rating": rating})


def adjust_newcomer(playlist: Playlist, newcomer: Newcomer, *, delta: float | None, rating: float | None) -> Correction:
    return draft(Kind.ADJUST, playlist, arguments={"delta": delta, "rating": rating, **_as_arguments([newcomer])})


def _as_arguments(newcomers: list[Newcomer]) -> dict[str, Any]:
    return {
        NEWCOMERS: [newcomer.name for newcomer in newcomers],
        LOOKALIKES_SEEN: [newcomer.lookalikes_seen for newcomer in newcomers],
    }


def settle_newcomers(correction: Correction) -> None:
    """Make the players that a draft only names. The caller holds the owner's lock exclusively."""
    if NEWCOMERS not in correction.arguments:
        return
    names, seen = correction.arguments[NEWCOMERS], correction.arguments.get(LOOKALIKES_SEEN, repeat(0))
    ids = enrol_newcomers(correction.owner, list(map(Newcomer, names, seen)), Candidates(correction.owner_id))
    del correction.arguments[NEWCOMERS]
    correction.arguments.pop(LOOKALIKES_SEEN, None)
    if correction.kind == Kind.ADJUST:
        correction.player_id = ids[-1]
    else:
        correction.arguments["body"] = as_json(with_aliases(decode_result(correction.arguments["body"]), ids))
    if preview := correction.preview:
        for mover in (mover for summary in preview.result["playlists"] for mover in summary["movers"]):
            mover["player"] = ids.get(mover["player"], mover["player"])
        preview.save(update_fields=["result"])


def undo_import(an_import: Correction) -> Correction:
    assert an_import.playlist
    return draft(Kind.UNDO, an_import.playlist, arguments={"import": an_import.pk})


def close_season(playlist: Playlist, number: int) -> Correction:
    return draft(Kind.CLOSE, playlist, arguments={"season": number})


def rerate(playlist: Playlist, rules: Rules) -> Correction:
    check_fits(rules, playlist.teams)
    return draft(Kind.RERATE, playlist, arguments=rules.settings())


def merge(source: Player, into_key: str) -> Correction:
    """On all of the owner's playlists. Merging into a key that has never played renames the player."""
    arguments = {"from": source.pk, "into": _enrolled(source.owner_id, into_key)}
    return Correction(kind=Kind.MERGE, owner_id=source.owner_id, player=source, arguments=arguments)


def _enrolled(owner_id: int, key: str) -> int:
    with database.owner_transaction(owner_id, exclusive=True):
        return enrol(owner_id, [key]).ids[key]

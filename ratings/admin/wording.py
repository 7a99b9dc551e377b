"""Matches and corrections as staff read them: by names, and not by keys or ids."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from django.utils.html import format_html

from playlists.lookup import playlists
from playlists.rules import read_rules
from ratings.corrections.drafting import NEWCOMERS
from ratings.engines.base import Result
from ratings.ledger.results import decode_result
from ratings.models import Correction, Entry, Player
from ratings.models.times import shown_in
from ratings.queries.matches import MatchRecord, match_records
from ratings.ui.match_sides import result_line

NAMES_A_SIDE = 4
Kind = Correction.Kind


def records_of(entries: Iterable[Entry]) -> dict[int, MatchRecord]:
    """By entry, for matches of any playlists."""
    by_playlist = defaultdict(list)
    for entry in entries:
        by_playlist[entry.playlist_id].append(entry)
    records: dict[int, MatchRecord] = {}
    for playlist in playlists().filter(pk__in=by_playlist):
        for entry in by_playlist[playlist.pk]:
            entry.playlist = playlist
        records |= {record.entry.pk: record for record in match_records(playlist, by_playlist[playlist.pk])}
    return records


def line_of(record: MatchRecord) -> str:
    line = result_line(record.result, lambda pk: str(record.players[pk].person), NAMES_A_SIDE)
    return format_html('<span class="{}">{}</span>', "struck" * record.voided, line)


def line_of_result(result: Result, newcomers: Sequence[str] = ()) -> str:
    players = Player.objects.select_related("merged_into").in_bulk(result.players())
    names = {pk: str(player.person) for pk, player in players.items()} | newcomers_by_id(newcomers)
    return result_line(result, names.__getitem__, NAMES_A_SIDE)


def newcomers_by_id(names: Sequence[str]) -> dict[int, str]:
    return {-number: f"{name} (new)" for number, name in enumerate(names, 1)}


def played(entry: Entry) -> str:
    return shown_in(entry.at, entry.playlist.rules.zone)


def state_of(record: MatchRecord) -> str:
    return "Voided" if record.voided else "Amended" if record.amended else "As filed"


def concerns(correction: Correction) -> str:
    arguments: dict[str, Any] = correction.arguments
    entry, player = correction.entry, correction.player
    if entry and entry.kind == Entry.Kind.ADJUSTMENT and entry.correction:
        return f"The adjustment {concerns(entry.correction)}"
    if entry:
        result = decode_result(arguments.get("body") or entry.body)
        return format_html("{}, {}", line_of_result(result, arguments.get(NEWCOMERS, ())), played(entry))
    match correction.kind:
        case Kind.ADJUST:
            name = player or newcomers_by_id(arguments[NEWCOMERS])[-1]
            return (
                f"{name}, {arguments['delta']:+g}"
                if arguments["rating"] is None
                else f"{name}, to {arguments['rating']:g}"
            )
        case Kind.MERGE:
            return f"{player} into {Player.objects.get(pk=arguments['into'])}"
        case Kind.VOID | Kind.RESTORE:
            return f"{player}: their matches{'' if correction.playlist_id else ' on every playlist'}"
        case Kind.ERASE:
            return "A player" if player else "A key that no player had"
        case Kind.CLOSE if "season" in arguments:
            return f"Season {arguments['season']}"
        case Kind.IMPORT:
            return arguments.get("file") or "A file"
        case Kind.UNDO:
            return concerns(Correction.objects.get(pk=arguments["import"]))
        case Kind.RERATE:
            return f"The whole history, under {read_rules(arguments).title}"
    return "The playlist"

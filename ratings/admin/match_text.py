"""Matches and corrections in words for staff, with names in place of keys and ids."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from django.utils.html import format_html

from integrations.times import shown_in
from playlists.lookup import playlists
from ratings.corrections.kinds import Amend, kind_of
from ratings.engines.base import Result
from ratings.ledger.results import decode_result
from ratings.models import Correction, Entry, Player
from ratings.queries.matches import MatchRecord, match_records
from ratings.ui.match_sides import result_line

NAMES_PER_SIDE = 4


def records_of(entries: Iterable[Entry]) -> dict[int, MatchRecord]:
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
    line = result_line(record.result, lambda pk: str(record.players[pk].person), NAMES_PER_SIDE)
    return format_html('<span class="{}">{}</span>', "struck" if record.voided else "", line)


def names_in(results: Iterable[Result], known: Mapping[int, str] = {}) -> dict[int, str]:
    unknown = {player for result in results for player in result.players()} - known.keys()
    players = Player.objects.select_related("merged_into").in_bulk(unknown)
    return {**known, **{pk: str(player.person) for pk, player in players.items()}}


def line_of_result(result: Result, known_names: Mapping[int, str] = {}) -> str:
    return result_line(result, names_in([result], known_names).__getitem__, NAMES_PER_SIDE)


def played(entry: Entry) -> str:
    return shown_in(entry.at, entry.playlist.rules.zone)


def state_of(record: MatchRecord) -> str:
    if record.voided:
        return "Voided"
    return "Amended" if record.amended else "As filed"


def concerns(correction: Correction, known_names: Mapping[int, str] = {}) -> str:
    """Say what a correction was made to. A match is shown by its result, and an amended one by its new result."""
    kind = kind_of(correction)
    entry = correction.entry
    if entry is None or entry.kind != Entry.Kind.MATCH:
        return kind.describe(correction)
    if isinstance(kind, Amend) and kind.body:
        line = line_of_result(decode_result(kind.body), {**known_names, **kind.newcomer_labels()})
        if kind.at is not None and kind.at != entry.at:
            return format_html(
                "{}, moved from {} to {}", line, played(entry), shown_in(kind.at, entry.playlist.rules.zone)
            )
    else:
        line = line_of_result(decode_result(entry.body), known_names)
    return format_html("{}, {}", line, played(entry))

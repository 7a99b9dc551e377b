"""Storing revisions, each with a note of the players whose histories lose the entry by it."""

from collections.abc import Sequence

from msgspec import Struct

from integrations.database import RowWriter
from ratings.ledger.results import players_in
from ratings.models import Entry, Revision, StruckSeat


class _StruckRow(Struct, gc=False):
    playlist_id: int
    player_id: int
    at: int
    entry_id: int
    revision_id: int
    added: int


_write_struck = RowWriter(StruckSeat, _StruckRow)


def write_revisions(revisions: Sequence[Revision]) -> None:
    Revision.objects.bulk_create(revisions)
    _write_struck(
        [
            _StruckRow(each.playlist_id, player, each.entry.at, each.entry_id, each.pk, each.added)
            for each in revisions
            for player in struck_players(each.entry.body, each.body, voided=each.voided, kind=each.entry.kind)
        ]
    )


def struck_players(as_filed: str, as_amended: str, *, voided: bool, kind: str = Entry.Kind.MATCH) -> set[int]:
    filed, listed = (set(players_in(kind, body)) for body in (as_filed, as_amended or as_filed))
    return filed | listed if voided else filed - listed

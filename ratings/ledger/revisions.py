"""The latest revision that a generation sees is the entry's current state.

These queries find revisions by their entry, and never name the playlist. A database without statistics would otherwise
read all of the playlist's revisions for each entry.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import Case, OuterRef, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce
from msgspec import Struct

from integrations.database import RowWriter, in_batches
from playlists.models import Generation
from ratings.ledger.results import players_in
from ratings.models import Entry, Revision, StruckSeat
from ratings.models.versions import added_by


class _StruckRow(Struct, gc=False):
    playlist_id: int
    player_id: int
    at: int
    entry_id: int
    revision_id: int
    added: int


_write_struck = RowWriter(StruckSeat, _StruckRow)


def revisions_by_entry(generation: Generation, entry_ids: Iterable[int]) -> defaultdict[int, list[Revision]]:
    by_entry = defaultdict(list)
    for batch in in_batches(entry_ids):
        # With a join, old statistics can make PostgreSQL read every revision in the order of their corrections.
        revisions = Revision.objects.filter(added_by(generation.pk), entry__in=batch).prefetch_related("correction")
        for revision in revisions.order_by("entry", "added", "id"):
            by_entry[revision.entry_id].append(revision)
    return by_entry


def latest_revision(field: str, generation_id: int | OuterRef, entry_field: str = "pk") -> Subquery:
    """Return a subquery for one field of the latest revision of the outer row's entry. It is null if there is none."""
    revisions = Revision.objects.filter(added_by(generation_id), entry=OuterRef(entry_field))
    return Subquery(revisions.order_by("-added", "-id").values(field)[:1])


def is_voided(generation_id: int | OuterRef) -> Case:
    """Return an expression that tells whether an entry is voided. Only an unsettled entry costs a look-up."""
    return Case(
        When(state=Entry.State.UNSETTLED, then=Coalesce(latest_revision("voided", generation_id), False)),
        When(state=Entry.State.VOIDED, then=True),
        default=False,
    )


def settle_states(entries: QuerySet[Entry], published: Generation) -> None:
    """Set each entry's `state` from its latest published revision. Do not call this while a rebuild runs."""
    entries.update(
        state=Case(When(is_voided(published.pk), then=Value(Entry.State.VOIDED)), default=Value(Entry.State.COUNTS))
    )


def write_revisions(revisions: Sequence[Revision]) -> None:
    """Store revisions, and a `StruckSeat` for each player whom a revision removes from the entry."""
    Revision.objects.bulk_create(revisions)
    Entry.objects.filter(id__in=[revision.entry_id for revision in revisions]).update(state=Entry.State.UNSETTLED)
    rows = []
    for revision in revisions:
        entry = revision.entry
        for player in struck_players(entry.body, revision.body, voided=revision.voided, kind=entry.kind):
            rows.append(_StruckRow(revision.playlist_id, player, entry.at, entry.pk, revision.pk, revision.added))
    _write_struck(rows)


def struck_players(as_filed: str, as_amended: str, *, voided: bool, kind: str = Entry.Kind.MATCH) -> set[int]:
    """Return the players whom a revision removes: all of them for a void, or those whom an amendment leaves out."""
    filed, listed = (set(players_in(kind, body)) for body in (as_filed, as_amended or as_filed))
    return filed | listed if voided else filed - listed

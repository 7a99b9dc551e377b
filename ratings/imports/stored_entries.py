"""The entries that a playlist already has, as a file's rows are compared with them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from django.db.models import F, QuerySet

from integrations.database import in_batches
from playlists.models import Generation
from ratings.filing.resends import people_by_id
from ratings.filing.sameness import same_details, same_result
from ratings.filing.submissions import Lineup
from ratings.ledger.results import decode_result, players_in
from ratings.ledger.revisions import revisions_by_entry
from ratings.models import Correction, Entry, Revision

Kind = Correction.Kind
# An entry's `versions`.
AS_FIRST_FILED, AS_LAST_IMPORTED, AS_IT_STANDS = range(3)


@dataclass(eq=False)
class StoredEntry:
    id: int
    match_id: str
    # The import that added it, if one did.
    source: Correction | None
    # Each a body and a time.
    versions: list[tuple[str, int]]
    # Whether its row has left its file, or its import been undone.
    is_removed: bool
    # The zone in which a file last gave its time.
    time_zone: str
    # Whom its players stand for, without the erased.
    people: dict[int, int]

    @property
    def at(self) -> int:
        return self.versions[AS_LAST_IMPORTED][1]

    def players(self) -> frozenset[int]:
        return frozenset(
            self.people.get(player, 0) for player in decode_result(self.versions[AS_LAST_IMPORTED][0]).players()
        )

    def has_result(self, version: int, row: Lineup, people: Mapping[str, int]) -> bool:
        """A file need not repeat the scores and stats of a match that did not come from one."""
        result = decode_result(self.versions[version][0])
        is_same = same_result(result, self.people, row, people)
        return is_same and same_details(result, row, may_be_missing=self.source is None)


def read_stored_entries(
    generation: Generation, entries: QuerySet[Entry], imports: Mapping[int | None, Correction]
) -> list[StoredEntry]:
    """`imports` are by their jobs."""
    found: list[StoredEntry] = []
    by_id = {each.pk: each for each in imports.values()}
    for some in in_batches(entries.annotate(job=F("correction__job")).order_by("at", "id")):
        revisions = revisions_by_entry(generation, [entry.pk for entry in some])
        versions = {entry.pk: _versions(entry, revisions[entry.pk]) for entry in some}
        listed = {
            player
            for entry in some
            for body in {body for body, _ in versions[entry.pk]}
            for player in players_in(entry.kind, body)
        }
        people = people_by_id(list(listed))
        for entry in some:
            actions = [each.action for each in revisions[entry.pk] if each.action in (Kind.VOID, Kind.RESTORE)]
            is_removed = actions[-1:] == [Kind.VOID]
            source, amendments = (
                imports.get(entry.job),
                [each for each in revisions[entry.pk] if each.action == Kind.AMEND],
            )
            last_file = (by_id.get(amendments[-1].correction_id) if amendments else None) or source
            zone = last_file.arguments.get("timeZone", "UTC") if last_file else "UTC"
            found.append(
                StoredEntry(entry.pk, entry.match_id or "", source, versions[entry.pk], is_removed, zone, people)
            )
    return found


def _versions(entry: Entry, revisions: list[Revision]) -> list[tuple[str, int]]:
    def time_before(later: Iterable[Revision]) -> int:
        return next((each.moved_from for each in later if each.moved_from is not None), entry.at)

    since = max((index + 1 for index, each in enumerate(revisions) if each.action == Kind.AMEND), default=0)
    return [
        (entry.body, time_before(revisions)),
        ((revisions[since - 1].body if since else "") or entry.body, time_before(revisions[since:])),
        ((revisions[-1].body if revisions else "") or entry.body, entry.at),
    ]

import msgspec
from django.db.models import Q, QuerySet

from ratings.corrections.kinds import CorrectionKind
from ratings.models import Correction, Job

Kind = Correction.Kind


class ImportRecord(CorrectionKind, rename="camel"):
    """An import's arguments. `ratings.transfer.imports.kinds` extends this class with what an import does."""

    name = Kind.IMPORT

    file: str = ""
    # The file is a new version of these imports.
    replaces: list[int] = []
    # The user said that the file has a row for each of these entries, which were recorded by hand.
    recorded: list[int] = []
    # Entries that another file had brought, and that this one has too.
    shared: list[int] = []
    # Entries that this version dropped, and that stay because another file has them.
    released: list[int] = []
    # Imports before 0.3.0 dropped maps, roles and the points of sets. A row that has those is still the same row.
    keeps_details: bool = False


class UndoRecord(CorrectionKind):
    import_id: int = msgspec.field(name="import")


def imports_of(playlist_id: int) -> QuerySet[Correction]:
    """Return a playlist's imports, oldest first, including those that are being applied."""
    return Correction.objects.requested().filter(playlist=playlist_id, kind=Kind.IMPORT).order_by("job")


def imports_in_effect(playlist_id: int, before: Correction | None = None) -> list[Correction]:
    """Return the imports that have not been undone, oldest first: now, or just before a correction is applied."""
    corrections = Correction.objects.requested().filter(playlist=playlist_id, kind__in=[Kind.IMPORT, Kind.UNDO])
    if before and before.job_id:
        corrections = corrections.filter(job__lt=before.job_id)
    else:
        corrections = corrections.filter(Q(kind=Kind.UNDO) | Q(job__state=Job.State.DONE))
    imports: list[Correction] = []
    for correction in corrections.order_by("job"):
        if correction.kind == Kind.IMPORT:
            imports.append(correction)
        else:
            undone = with_later_versions(imports, UndoRecord.read(correction).import_id)
            imports = [an_import for an_import in imports if an_import not in undone]
    return imports


def latest_versions(imports: list[Correction]) -> dict[Correction, set[int]]:
    """Map each import that no later one has replaced to the ids of all of its file's versions."""
    versions: dict[Correction, set[int]] = {}
    for an_import in imports:
        replaces = set(ImportRecord.read(an_import).replaces)
        earlier = [versions.pop(latest) for latest in list(versions) if versions[latest] & replaces]
        versions[an_import] = {an_import.pk}.union(*earlier)
    return versions


def with_later_versions(imports: list[Correction], import_id: int) -> list[Correction]:
    """Return an import, and those that replaced it or one another since."""
    found: dict[int, Correction] = {}
    for an_import in imports:
        if an_import.pk == import_id or found.keys() & ImportRecord.read(an_import).replaces:
            found[an_import.pk] = an_import
    return list(found.values())

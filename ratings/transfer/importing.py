"""Checking a history file, and handing it to a job. `ratings.rebuild.importing` then stages it."""

from dataclasses import asdict
from typing import Any

from integrations import database
from playlists.models import Playlist
from ratings.corrections.drafting import draft
from ratings.ledger.replay import Progress
from ratings.models import Correction, Upload
from ratings.transfer.checking import Checker, Report, in_chunks
from ratings.transfer.files import HistoryFile
from ratings.transfer.problems import BadFile

FILE_IS_GONE = "The file listed a player who has since been erased, so it was removed. Import it again without them."


def check_file(playlist: Playlist, file: HistoryFile, progress: Progress) -> Report:
    """What an import would add. Writes nothing."""
    with database.snapshot():
        checker = Checker(playlist, playlist.generation)
        for chunk in in_chunks(file.records(playlist.owner.key_scope, progress)):
            checker.new_records(chunk)
    return checker.report


def draft_import(playlist: Playlist, file: HistoryFile) -> Correction:
    """Saved, unlike other drafts, because its file is stored beside it."""
    with database.write():
        correction = draft(Correction.Kind.IMPORT, playlist, at=database.clock())
        correction.save()
        upload = file.as_upload()
        upload.correction = correction
        upload.save()
    return correction


def check_upload(correction: Correction, progress: Progress) -> dict[str, Any]:
    assert correction.playlist
    return asdict(check_file(correction.playlist, uploaded_file(correction), progress))


def uploaded_file(correction: Correction) -> HistoryFile:
    upload = Upload.objects.filter(correction=correction).first()
    if upload is None:
        raise BadFile(FILE_IS_GONE)
    return HistoryFile.of(upload)

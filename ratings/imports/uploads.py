"""Handing a history file to a job. `ratings.imports.staging` then stages it."""

from typing import Any

from integrations import database
from playlists.lookup import playlists
from playlists.models import Playlist
from ratings.corrections.drafting import draft
from ratings.imports.dry_run import DryRun
from ratings.imports.files import HistoryFile
from ratings.imports.problems import BadFile
from ratings.ledger.replay import Progress
from ratings.models import Correction, Upload

FILE_IS_GONE = "The file listed a player who has since been erased, so it was removed. Import it again without them."


def draft_import(playlist: Playlist, file: HistoryFile) -> Correction:
    """Saved, unlike other drafts, because its file is stored beside it."""
    with database.write():
        correction = draft(
            Correction.Kind.IMPORT, playlist, at=database.clock(), arguments={"file": file.options.file_name}
        )
        correction.save()
        upload = file.as_upload()
        upload.correction = correction
        upload.save()
    return correction


def preview_upload(correction: Correction, progress: Progress) -> dict[str, Any]:
    """What is wrong with the file is part of its preview, beside how it was read."""
    assert correction.playlist_id
    dry_run = DryRun(playlists().get(pk=correction.playlist_id), uploaded_file(correction), in_full=True)
    try:
        dry_run.run(progress)
    except BadFile as problem:
        return dry_run.findings(problem)
    return dry_run.findings()


def uploaded_file(correction: Correction) -> HistoryFile:
    upload = Upload.objects.filter(correction=correction).first()
    if upload is None:
        raise BadFile(FILE_IS_GONE)
    return HistoryFile.of(upload)

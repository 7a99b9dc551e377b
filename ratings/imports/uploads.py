"""A file is stored beside its draft, so that any server's job worker can read it."""

from integrations import database
from playlists.models import Playlist
from ratings.imports.files import HistoryFile
from ratings.imports.history import ImportRecord
from ratings.imports.problems import BadFile
from ratings.models import Correction, Upload

FILE_IS_GONE = "The file listed a player who has since been erased, so it was removed. Import it again without them."


def draft_import(playlist: Playlist, file: HistoryFile) -> Correction:
    """Save a draft of an import, with its file."""
    with database.write():
        correction = ImportRecord(file.options.file_name).draft(playlist, at=database.clock())
        correction.save()
        Upload.objects.create(correction=correction, gzipped=file.gzipped, options=file.options.as_json())
    return correction


def uploaded_file(correction: Correction) -> HistoryFile:
    upload = Upload.objects.filter(correction=correction).first()
    if upload is None:
        raise BadFile(FILE_IS_GONE)
    return HistoryFile.from_upload(upload)

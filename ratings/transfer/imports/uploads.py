"""A file is stored beside its draft, so that any server's job worker can read it."""

from integrations import database
from playlists.models import Playlist
from ratings.corrections.kinds import CorrectionKind
from ratings.models import Correction, Upload
from ratings.transfer.imports.files import HistoryFile
from ratings.transfer.imports.history import ImportRecord
from ratings.transfer.problems import BadFile

FILE_IS_GONE = "The file listed a player who has since been erased, so it was removed. Import it again without them."

# The ORM would send a file to PostgreSQL as text, which takes about eight times its size in memory.
_WRITE_FILE = database.Statement("UPDATE ratings_upload SET gzipped = $2 WHERE correction_id = $1")
_READ_FILE = database.Statement("SELECT gzipped FROM ratings_upload WHERE correction_id = $1")


def draft_import(playlist: Playlist, file: HistoryFile) -> Correction:
    return draft_with_file(ImportRecord(file.options.file_name), playlist, file)


def draft_with_file(kind: CorrectionKind, playlist: Playlist, file: HistoryFile) -> Correction:
    with database.write():
        correction = kind.draft(playlist, at=database.clock())
        correction.save()
        Upload.objects.create(correction=correction, gzipped=b"", options=file.options.as_json())
        _WRITE_FILE(correction.pk, file.gzipped)
    return correction


def uploaded_file(correction: Correction) -> HistoryFile:
    upload = Upload.objects.filter(correction=correction).defer("gzipped").first()
    content = _READ_FILE(correction.pk)
    if upload is None or not content:
        raise BadFile(FILE_IS_GONE)
    upload.gzipped = content[0][0]
    return HistoryFile.from_upload(upload)

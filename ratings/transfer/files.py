"""A history file, held compressed and read as a stream of records."""

import gzip
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from io import BytesIO, TextIOWrapper
from typing import IO

from integrations.api.wire import MAX_BODY_BYTES
from ratings.ledger.replay import Progress
from ratings.models import Upload
from ratings.transfer.formats.json_lines import is_json, read_json_lines
from ratings.transfer.formats.sheets.matches import read_csv
from ratings.transfer.formats.sheets.table import CsvOptions
from ratings.transfer.problems import BadFile
from ratings.transfer.records import Placed

MIB = 1024 * 1024
MAX_JSON_LINES_BYTES = 256 * MIB
# A spreadsheet's rows may come in any order, so its matches are all in memory at once.
MAX_CSV_BYTES = 64 * MIB
MAX_UPLOAD_BYTES = 32 * MIB
UPLOAD_LIMIT_NOTE = (
    f"The admin imports files of up to {MAX_UPLOAD_BYTES // MIB} MiB. The import_matches command takes larger ones."
)


@dataclass(frozen=True)
class HistoryFile:
    gzipped: bytes
    options: CsvOptions

    @classmethod
    def read(cls, source: IO[bytes], options: CsvOptions, limit: int = MAX_JSON_LINES_BYTES) -> "HistoryFile":
        data = source.read(MAX_BODY_BYTES)
        if not is_json(data.decode("utf-8-sig", "replace")):
            limit = min(limit, MAX_CSV_BYTES)
        too_large = BadFile(f"The file is over the limit of {limit // MIB} MiB. Split it, and import the parts.")
        if source.seekable():
            if source.seek(0, 2) > limit:
                raise too_large
            source.seek(len(data))
        packed = BytesIO()
        with gzip.open(packed, "wb", compresslevel=1) as packer:
            while data:
                packer.write(data)
                if packer.tell() > limit:
                    raise too_large
                data = source.read(MIB)
        return cls(packed.getvalue(), options)

    @classmethod
    def of(cls, upload: Upload) -> "HistoryFile":
        return cls(bytes(upload.gzipped), CsvOptions(**upload.options))

    def as_upload(self) -> Upload:
        return Upload(gzipped=self.gzipped, options=asdict(self.options))

    def open(self, packed: BytesIO | None = None) -> IO[str]:
        return TextIOWrapper(gzip.GzipFile(fileobj=packed or BytesIO(self.gzipped)), "utf-8-sig", newline="")

    def records(self, key_scope: str, progress: Progress) -> Iterator[Placed]:
        """`key_scope` is what the keys of named players are minted within."""
        try:
            start = self.open().read(MAX_BODY_BYTES)
            if not start.strip():
                raise BadFile("The file is empty.")
            if is_json(start):
                yield from self._json_lines(progress)
            else:
                matches = read_csv(self.open, self.options, key_scope)
                for index, placed in enumerate(matches):
                    progress(index / len(matches))
                    yield placed
        except UnicodeDecodeError:
            raise BadFile('The file is not UTF-8 text. In a spreadsheet, save it as "CSV UTF-8".') from None

    def _json_lines(self, progress: Progress) -> Iterator[Placed]:
        packed = BytesIO(self.gzipped)
        for placed in read_json_lines(self.open(packed)):
            progress(packed.tell() / len(self.gzipped))
            yield placed

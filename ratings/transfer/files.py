"""A history file, held compressed and read as a stream of records."""

import gzip
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from io import BytesIO, TextIOWrapper
from typing import IO

from integrations.api.wire import MAX_BODY_BYTES, convert, parse_json
from ratings.ledger.replay import Progress
from ratings.models import Upload
from ratings.transfer.formats.csv.matches import read_csv
from ratings.transfer.formats.csv.table import CsvOptions
from ratings.transfer.problems import BadFile, at_place
from ratings.transfer.records import KINDS, Placed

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
        if not _is_json(data.decode("utf-8-sig", "replace")):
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

    def records(self, scope: str, progress: Progress) -> Iterator[Placed]:
        """`scope` is what the keys of named players are minted within."""
        try:
            start = self.open().read(MAX_BODY_BYTES)
            if not start.strip():
                raise BadFile("The file is empty.")
            if _is_json(start):
                yield from self._json_lines(progress)
            else:
                matches = read_csv(self.open, self.options, scope)
                for index, placed in enumerate(matches):
                    progress(index / len(matches))
                    yield placed
        except UnicodeDecodeError:
            raise BadFile('The file is not UTF-8 text. In a spreadsheet, save it as "CSV UTF-8".') from None

    def _json_lines(self, progress: Progress) -> Iterator[Placed]:
        packed = BytesIO(self.gzipped)
        text = self.open(packed)
        for number, line in enumerate(iter(lambda: text.readline(MAX_BODY_BYTES + 1), ""), 1):
            if line.isspace():
                continue
            with at_place(f"Line {number}"):
                if len(line) > MAX_BODY_BYTES:
                    raise BadFile(f"It is over the limit of {MAX_BODY_BYTES // 1024} KiB.")
                if not line.strip().startswith("{") or line.strip() == "{":
                    raise BadFile("JSON Lines has one whole object on each line.")
                fields = parse_json(line)
                shape = KINDS.get(str(fields.get("kind", "match")))
                if shape is None:
                    raise BadFile(f"kind must be one of {', '.join(KINDS)}.")
                record = convert(fields, shape)
            progress(packed.tell() / len(self.gzipped))
            yield f"Line {number}", record


def _is_json(start: str) -> bool:
    return bool(re.search(r'^[ \t\[]*\{\s*["}]', start, re.MULTILINE))

"""A history file is held compressed, and is read as a stream of records."""

import gzip
from codecs import lookup
from collections.abc import Iterator
from dataclasses import dataclass
from io import SEEK_END, BytesIO, TextIOWrapper
from typing import IO

from integrations.api.wire import MAX_BODY_BYTES
from ratings.ledger.replay import Progress
from ratings.models import Upload
from ratings.transfer.imports.json_lines import is_json, read_json_lines
from ratings.transfer.options import ImportOptions
from ratings.transfer.other_kinds import KINDS_READ, START_BYTES, refuse_other_kinds
from ratings.transfer.problems import BadFile, Problems, Question, quoted
from ratings.transfer.records import LocatedRecord
from ratings.transfer.sheets.grid import Opener
from ratings.transfer.sheets.matches import SheetFindings, choose_grid, read_sheet
from ratings.transfer.sheets.workbook import MAX_CSV_BYTES, is_workbook, sheets_as_csv

MIB = 1024 * 1024
MAX_JSON_LINES_BYTES = 256 * MIB
MAX_UPLOAD_BYTES = 32 * MIB
UPLOAD_LIMIT_NOTE = (
    f"The admin imports files of up to {MAX_UPLOAD_BYTES // MIB} MiB. The import_matches command takes larger ones."
)


@dataclass(frozen=True)
class HistoryFile:
    gzipped: bytes
    options: ImportOptions
    # Any tenant can upload a file in the admin, so its size is limited more tightly than an operator's own.
    is_from_the_admin: bool = False

    @classmethod
    def read(
        cls, source: IO[bytes], options: ImportOptions, limit: int = MAX_JSON_LINES_BYTES, *, is_streamed: bool = False
    ) -> "HistoryFile":
        """Read a file. A sheet has a lower limit because it is held in memory, unless it `is_streamed`."""
        data = source.read(MAX_BODY_BYTES)
        if not (is_streamed or is_json(data.decode("utf-8-sig", "replace"))):
            limit = min(limit, MAX_CSV_BYTES)
        too_large = BadFile(f"The file is over the limit of {limit // MIB} MiB. Split it, and import the parts.")
        if source.seekable():
            if source.seek(0, SEEK_END) > limit:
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
    def from_upload(cls, upload: Upload) -> "HistoryFile":
        return cls(
            bytes(upload.gzipped), ImportOptions.from_json(upload.options), upload.correction.preview_id is not None
        )

    def open(self, packed: BytesIO | None = None, errors: str = "strict") -> IO[str]:
        encoding = self.options.encoding or "utf-8"
        try:
            codec = "utf-8-sig" if lookup(encoding).name == "utf-8" else encoding
            return TextIOWrapper(gzip.GzipFile(fileobj=packed or BytesIO(self.gzipped)), codec, errors, newline="")
        except (LookupError, ValueError):
            raise Question(f"{quoted(encoding)} is not a known encoding.", "encoding") from None

    def workbook(self) -> dict[str, Opener] | None:
        """Return the workbook's sheets as CSV, or None if this is a text file."""
        with gzip.GzipFile(fileobj=BytesIO(self.gzipped)) as unpacked:
            start = unpacked.read(4)
            try:
                return sheets_as_csv(start + unpacked.read()) if is_workbook(start) else None
            except ValueError as error:
                raise BadFile(f"The workbook cannot be read: {error}. {KINDS_READ}") from None

    def records(
        self, key_scope: str, remembered: ImportOptions, reading: SheetFindings, problems: Problems, progress: Progress
    ) -> Iterator[LocatedRecord]:
        """Yield the records. A sheet is read in full first, and its names are given keys within `key_scope`."""
        try:
            sheets = self.sheets()
            if sheets is None or "" in sheets:
                reading.used_options.add("encoding")
            if sheets is None:
                packed = BytesIO(self.gzipped)
                for placed in read_json_lines(self.open(packed), problems):
                    progress(packed.tell() / len(self.gzipped))
                    yield placed
            else:
                grid = choose_grid(sheets, self.options, remembered, reading)
                records = read_sheet(
                    grid, self.options, remembered, key_scope, reading, problems, limited=self.is_from_the_admin
                )
                for index, placed in enumerate(records):
                    progress(index / len(records))
                    yield placed
        except UnicodeError:
            raise self.not_text() from None

    def sheets(self) -> dict[str, Opener] | None:
        """Return an opener for each sheet, by name, or None if the file is JSON Lines."""
        with gzip.GzipFile(fileobj=BytesIO(self.gzipped)) as unpacked:
            refuse_other_kinds(unpacked.read(START_BYTES))
        if (workbook := self.workbook()) is not None:
            return workbook
        start = self.open().read(MAX_BODY_BYTES)
        if "\0" in start[:100]:
            raise self.not_text()
        if not start.strip():
            raise BadFile("The file is empty.")
        return None if is_json(start) else {"": self.open}

    def not_text(self) -> Question:
        return Question(f"{KINDS_READ} The file is not {self.options.encoding or 'UTF-8'} text.", "encoding")

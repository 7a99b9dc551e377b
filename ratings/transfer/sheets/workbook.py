"""Convert a workbook's sheets to CSV.

A few bytes of a workbook can describe billions of cells. So a separate process reads it, with a limit on its memory,
and returns the sheets compressed, to be read as streams.
"""

import csv
import gzip
import json
import resource
import subprocess
import sys
import zipfile
import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable
from functools import partial
from io import BytesIO
from typing import IO

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

MIB = 1024 * 1024
# A spreadsheet's rows may come in any order, so its matches are all in memory at once.
MAX_CSV_BYTES = 64 * MIB
MAX_UNPACKED_BYTES = 128 * MIB
MAX_MEMORY_BYTES = 1024 * MIB
MAX_CELLS = 5_000_000
MAX_SECONDS = 120


def is_workbook(start: bytes) -> bool:
    return start.startswith(b"PK\x03\x04")


def sheets_as_csv(workbook: bytes) -> dict[str, Callable[[], IO[str]]]:
    """Return an opener for each visible sheet that is not empty, by name. Raise ValueError for a bad workbook."""
    try:
        with zipfile.ZipFile(BytesIO(workbook)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError(f"it unpacks to over the limit of {MAX_UNPACKED_BYTES // MIB} MiB")
            # This test also finds a part that is larger than the archive says.
            if archive.testzip():
                raise ValueError("it is damaged")
        process = subprocess.run(
            [sys.executable, "-P", __file__], input=workbook, capture_output=True, timeout=MAX_SECONDS
        )
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise ValueError("it is damaged, or has a password") from None
    except subprocess.TimeoutExpired:
        raise ValueError(f"it takes over {MAX_SECONDS} s to open") from None
    if process.returncode:
        raise ValueError(
            f"it is not an .xlsx or .ods file, or its sheets span over {MAX_CELLS:,} cells, "
            f"or they hold over {MAX_CSV_BYTES // MIB} MiB of text"
        )
    sheets: dict[str, str] = json.loads(process.stdout)
    return {name: partial(_open_sheet, b64decode(packed)) for name, packed in sheets.items()}


def _open_sheet(packed: bytes) -> IO[str]:
    return gzip.open(BytesIO(packed), "rt", encoding="utf-8", newline="")


def _convert(data: bytes) -> dict[str, str]:
    workbook = CalamineWorkbook.from_filelike(BytesIO(data))
    sheets = {}
    cells = characters = 0
    for metadata in workbook.sheets_metadata:
        if (metadata.typ, metadata.visible) != (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible):
            continue
        sheet = workbook.get_sheet_by_name(metadata.name)
        if not sheet.end:
            continue
        cells += (sheet.end[0] + 1) * (sheet.end[1] + 1)
        if cells > MAX_CELLS:
            raise MemoryError
        packed = BytesIO()
        with gzip.open(packed, "wt", compresslevel=1, encoding="utf-8", newline="") as text:
            writer = csv.writer(text)
            for row in sheet.to_python(skip_empty_area=False, preserve_errors=True):
                characters += writer.writerow(map(_as_text, row))
                if characters > MAX_CSV_BYTES:
                    raise MemoryError
        sheets[metadata.name] = b64encode(packed.getvalue()).decode()
    return sheets


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    return cell.value if isinstance(cell, CellError) else str(cell)


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    json.dump(_convert(sys.stdin.buffer.read()), sys.stdout)

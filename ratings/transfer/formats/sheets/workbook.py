"""Turning a workbook's sheets into CSV.

That runs as a process of its own with a limit on its memory, since a few bytes can describe billions of empty cells.
"""

import csv
import json
import resource
import subprocess
import sys
import zipfile
import zlib
from io import BytesIO, StringIO

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

MIB = 1024 * 1024
MAX_UNPACKED_BYTES = 128 * MIB
MAX_MEMORY_BYTES = 1024 * MIB
MAX_CELLS = 5_000_000
MAX_SECONDS = 120


def is_workbook(start: bytes) -> bool:
    return start.startswith(b"PK\x03\x04")


def sheets_as_csv(workbook: bytes) -> dict[str, str]:
    """The visible sheets that hold anything, by name. Raises ValueError with what is wrong."""
    try:
        with zipfile.ZipFile(BytesIO(workbook)) as archive:
            if sum(each.file_size for each in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError(f"it unpacks to over the limit of {MAX_UNPACKED_BYTES // MIB} MiB")
            # Which also finds a part that is larger than it says.
            if archive.testzip():
                raise ValueError("it is damaged")
        done = subprocess.run(
            [sys.executable, "-P", __file__], input=workbook, capture_output=True, timeout=MAX_SECONDS
        )
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise ValueError("it is damaged, or has a password") from None
    except subprocess.TimeoutExpired:
        raise ValueError(f"it takes over {MAX_SECONDS} s to open") from None
    if done.returncode:
        raise ValueError(f"it is no .xlsx or .ods file, or its sheets span over {MAX_CELLS:,} cells")
    sheets: dict[str, str] = json.loads(done.stdout)
    return sheets


def _convert(data: bytes) -> dict[str, str]:
    workbook, sheets, cells = CalamineWorkbook.from_filelike(BytesIO(data)), {}, 0
    for about in workbook.sheets_metadata:
        if (about.typ, about.visible) != (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible):
            continue
        sheet = workbook.get_sheet_by_name(about.name)
        if sheet.end:
            cells += (sheet.end[0] + 1) * (sheet.end[1] + 1)
            if cells > MAX_CELLS:
                raise MemoryError
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            csv.writer(text := StringIO()).writerows(map(_as_text, row) for row in rows)
            sheets[about.name] = text.getvalue()
    return sheets


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    return cell.value if isinstance(cell, CellError) else str(cell)


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    json.dump(_convert(sys.stdin.buffer.read()), sys.stdout)

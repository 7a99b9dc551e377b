import re

from ratings.transfer.problems import BadFile

KINDS_READ = "Ladderkeep reads CSV, .xlsx, .ods and JSON Lines."
START_BYTES = 1024
_SIGNATURES = {
    "a PDF document": rb"%PDF-",
    "a PGN file of chess games": rb'(?:[%;].*\s+)*\[\w+ +".*"\]',
    "an SGF file of games": rb"\(\s*;\s*[A-Z]{1,2}\[",
    "a web page": rb"(?is)(?:<\?xml.*?>\s*)?<(?:!doctype html|html|head|body|meta|table|div)\b",
    "an XML file": rb"<[?!]|<\w[^<>]*>\s*<",
    "an RTF document": rb"\{\\rtf",
    "a calendar": rb"BEGIN:VCALENDAR",
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{0,4}WEBP|.{0,4}ftyp(?:heic|avif)",
    "a compressed archive": rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd",
    "a database": rb"SQLite format 3|PGDMP|\x01Standard (?:Jet|ACE) DB",
    "a Parquet file": rb"PAR1\x15",
}


def refuse_other_kinds(start: bytes) -> None:
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise BadFile("This is an old .xls workbook, or it has a password. Save it as .xlsx with no password.")
    # Without its byte-order mark and its NUL bytes, the ASCII text of a UTF-16 file is readable too.
    text = re.sub(rb"^(\xef\xbb\xbf|\xff\xfe|\xfe\xff)|\0", b"", start).lstrip()
    for kind, signature in _SIGNATURES.items():
        if re.match(signature, text):
            raise BadFile(f"This is {kind}, and that kind of file is not read. {KINDS_READ}")

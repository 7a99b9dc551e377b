import re
from collections.abc import Iterator
from typing import IO

from integrations.api.decoding import convert, parse_json
from integrations.api.wire import MAX_BODY_BYTES
from ratings.transfer.problems import BadFile, Problems
from ratings.transfer.records import KINDS, LocatedRecord, MatchLine


def read_json_lines(text: IO[str], problems: Problems) -> Iterator[LocatedRecord]:
    for number, line in enumerate(iter(lambda: text.readline(MAX_BODY_BYTES + 1), ""), 1):
        if line.isspace():
            continue
        if len(line) > MAX_BODY_BYTES:
            raise BadFile(f"Line {number}: It is over the limit of {MAX_BODY_BYTES // 1024} KiB.")
        place = f"Line {number}"
        # A line that cannot be parsed may be a ban or a merge, so it is never left out as a bad match.
        with problems.collect(place, can_skip=False):
            if not line.strip().startswith("{") or line.strip() == "{":
                raise BadFile("JSON Lines has one whole object on each line.")
            fields = parse_json(line)
            shape = KINDS.get(str(fields.get("kind", "match")))
            if shape is None:
                raise BadFile(f"kind must be one of {', '.join(KINDS)}.")
            with problems.collect(place, can_skip=shape is MatchLine):
                yield place, convert(fields, shape)


def is_json(start: str) -> bool:
    return bool(re.search(r'^[ \t\[]*\{\s*["}]', start, re.MULTILINE))

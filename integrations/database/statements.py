"""Hand-written SQL, for the few paths where the ORM costs too much."""

import re
from typing import Any

import msgspec

from integrations.database.connections import POSTGRESQL, run

_encode = msgspec.json.Encoder().encode


def as_json(values: object) -> str:
    return _encode(values).decode()


# Our spelling, then PostgreSQL's, then SQLite's.
_DIALECT = [
    (
        r"LOOK UP (\w+) (\w+) BY (.+)",
        r"CROSS JOIN LATERAL (SELECT * FROM \1 \2 WHERE \3 LIMIT 1) \2",
        r"CROSS JOIN \1 \2 ON \3",
    ),
    (
        r"LOOK FOR (\w+) (\w+) BY (.+)",
        r"LEFT JOIN LATERAL (SELECT * FROM \1 \2 WHERE \3 LIMIT 1) \2 ON true",
        r"LEFT JOIN \1 \2 ON \3",
    ),
    (r"items\((\$\d+)\)", r"json_array_elements_text(\1::json)", r"json_each(\1)"),
    (r"pairs\((\$\d+)\)", r"json_each_text(\1::json)", r"json_each(\1)"),
    (r"clock\(\)", "(extract(epoch FROM clock_timestamp()) * 1000000)::bigint", "clock()"),
    (r"greatest\(", "greatest(", "max("),
    (r"\$", "$", "?"),
]


class Statement:
    """SQL for both databases, prepared once per connection. Parameters are `$1`, `$2` and so on.

    So that one statement serves any number of values, they travel `as_json`: a list to the table `items($n)`, and
    an object to the table `pairs($n)`. Those have the columns `value` and, for pairs, `key`.

    `LOOK UP table alias BY condition`, on a line of its own, is a join that probes an index once for each row.
    `LOOK FOR` is the same as an outer join. Left to choose, PostgreSQL scans all of an owner's rows instead
    whenever its statistics lag. `clock()` is the database's running time in microseconds.
    """

    def __init__(self, sql: str) -> None:
        for ours, postgresql, sqlite in _DIALECT:
            sql = re.sub(ours, postgresql if POSTGRESQL else sqlite, sql)
        self.sql = sql

    def __call__(self, *params: object) -> list[Any]:
        return run(self.sql, params)


_CLOCK = Statement("SELECT clock()")


def clock() -> int:
    """Microseconds since 1970 by the one clock that all servers share."""
    return int(_CLOCK()[0][0])

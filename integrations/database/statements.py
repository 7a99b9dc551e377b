import re
from typing import Any

import msgspec

from integrations.database.connections import POSTGRESQL, run

_encode = msgspec.json.Encoder().encode


def as_json(values: object) -> str:
    return _encode(values).decode()


class Statement:
    """A statement is prepared once for each connection. Give `sqlite` if that database needs different SQL.

    Pass a list with `as_json`, so that one statement serves any length. Set `by_index` for look-ups in tables that
    can grow faster than PostgreSQL's statistics follow.
    """

    def __init__(self, postgresql: str, *, sqlite: str = "", by_index: bool = False) -> None:
        self.sql = postgresql if POSTGRESQL else re.sub(r"\$(?=\d)", "?", sqlite or postgresql)
        self._by_index = by_index

    def __call__(self, *params: object) -> list[Any]:
        return run(self.sql, params, by_index=self._by_index)


_CLOCK = Statement(
    "SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint", sqlite="SELECT clock_microseconds()"
)


def clock() -> int:
    """Microseconds since 1970 by the database's clock, which all servers share."""
    return int(_CLOCK()[0][0])

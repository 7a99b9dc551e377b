"""Set an instance's clock, without touching the machine's. `benchmarks.harness.shifted_settings` follows it."""

import struct

import psycopg

from benchmarks.harness.instance import Instance

# The search path finds this function ahead of PostgreSQL's own.
_SHIFTABLE = """
    CREATE TABLE clock_shift AS SELECT interval '0' AS shift;
    CREATE FUNCTION public.clock_timestamp() RETURNS timestamptz LANGUAGE sql
        AS 'SELECT pg_catalog.clock_timestamp() + shift FROM clock_shift';
    ALTER DATABASE {} SET search_path = public, pg_catalog;
"""


class Clock:
    def __init__(self, instance: Instance) -> None:
        """Create the clock before any of the instance's processes has started."""
        self._url = instance.database_url
        self._file = instance.folder / "clock-shift"
        self._file.write_bytes(struct.pack("q", 0))
        instance.environment |= {
            "DJANGO_SETTINGS_MODULE": "benchmarks.harness.shifted_settings",
            "CLOCK_SHIFT": str(self._file),
        }
        self._on_postgresql(_SHIFTABLE.format(self._url.rpartition("/")[2]))

    def shift(self, seconds: int) -> None:
        """Set the clock this far from the real time."""
        with self._file.open("r+b") as file:
            file.write(struct.pack("q", seconds))
        self._on_postgresql(f"UPDATE clock_shift SET shift = interval '{seconds} seconds'")

    def _on_postgresql(self, statements: str) -> None:
        if self._url:
            with psycopg.connect(self._url, autocommit=True) as connection:
                connection.execute(statements)

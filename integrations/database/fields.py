"""Model fields that differ between the databases."""

from typing import Any

from django.db.models import CharField


class IdentifierField(CharField):
    """Compared byte by byte, as SQLite does anyway. A language's rules make each step through an index slower."""

    def db_parameters(self, connection: Any) -> Any:
        return {**super().db_parameters(connection), "collation": "C" if connection.vendor == "postgresql" else None}

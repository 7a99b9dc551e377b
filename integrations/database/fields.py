from typing import Any

from django.db.models import CharField


class IdentifierField(CharField):
    """Text that is compared byte by byte, as SQLite always does. A language's collation would slow its indexes."""

    def db_parameters(self, connection: Any) -> Any:
        return {**super().db_parameters(connection), "collation": "C" if connection.vendor == "postgresql" else None}

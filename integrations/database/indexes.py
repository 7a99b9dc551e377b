from typing import Any

from django.db import models

from integrations.database.connections import POSTGRESQL


class LargeScaleIndex(models.Index):
    """An index only on PostgreSQL. On SQLite it would make every filing hold the write lock for longer."""

    exists = POSTGRESQL

    def create_sql(self, *args: Any, **kwargs: Any) -> Any:
        return super().create_sql(*args, **kwargs) if self.exists else "SELECT 1"

    def remove_sql(self, *args: Any, **kwargs: Any) -> Any:
        return super().remove_sql(*args, **kwargs) if self.exists else "SELECT 1"

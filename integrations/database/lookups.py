from collections.abc import Iterable
from typing import Any

from django.db.models import F
from django.db.models.lookups import In, Lookup


class Among(In):
    """`IN` for a subquery that has few rows. The database runs it first, and then looks its rows up.

    With a plain `IN`, PostgreSQL may choose to run the subquery again for every row of a large table.
    """

    def as_postgresql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        column, column_params = self.process_lhs(compiler, connection)
        subquery, subquery_params = self.process_rhs(compiler, connection)
        return f"{column} = ANY(ARRAY{subquery})", [*column_params, *subquery_params]


class OneOf(Lookup):
    """The same as `__in` for a list of ids. Django takes 10 ms to prepare 2,000 of them."""

    prepare_rhs = False

    def __init__(self, field: str, ids: Iterable[int]) -> None:
        super().__init__(F(field), ", ".join(f"{pk:d}" for pk in ids) or "NULL")

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        column, params = self.process_lhs(compiler, connection)
        return f"{column} IN ({self.rhs})", params

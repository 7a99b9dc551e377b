from typing import Any

from django.db.models.lookups import In


class Among(In):
    """`IN` for a subquery that has few rows. The database runs it first, and then looks its rows up.

    With a plain `IN`, PostgreSQL may choose to run the subquery again for every row of a large table.
    """

    def as_postgresql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        column, column_params = self.process_lhs(compiler, connection)
        subquery, subquery_params = self.process_rhs(compiler, connection)
        return f"{column} = ANY(ARRAY{subquery})", [*column_params, *subquery_params]

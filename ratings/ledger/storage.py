"""Set-based reads and writes of derived rows, for filing and for replay."""

from collections.abc import Collection

from integrations.database import RowWriter, as_json
from ratings.ledger import sql
from ratings.ledger.applying import ChangeRow, Standing, Standings
from ratings.models import ArchivedRating, Change, Rating


class ArchivedStanding(Standing, gc=False):
    """A row of `ArchivedRating`."""

    season: int = 0


_MUTABLE = [name for name in Standing.__struct_fields__ if not name.endswith("_id")]

write_changes = RowWriter(Change, ChangeRow)
write_archive = RowWriter(ArchivedRating, ArchivedStanding)
write_standings = RowWriter(
    Rating,
    Standing,
    on_conflict="ON CONFLICT (generation_id, player_id) DO UPDATE SET "
    + ", ".join(f"{name} = excluded.{name}" for name in _MUTABLE),
)


def read_standings(generation_id: int, players: Collection[int]) -> Standings:
    standings = [Standing(*row) for row in sql.READ_STANDINGS(generation_id, as_json(players))]
    return {standing.player_id: standing for standing in standings}

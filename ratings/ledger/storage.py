from collections.abc import Collection, Iterable
from operator import attrgetter

from django.db.models import QuerySet

from integrations.database import RowWriter, as_json, delete_in_chunks, load_rows
from ratings.ledger import sql
from ratings.ledger.applying import Standings
from ratings.models import ArchivedRating, Change, Entry, FinalResult, FinalSeason, Rating
from ratings.models.standings import ChangeRow, Standing

_KEY = ("playlist_id", "player_id", "added")

write_changes = RowWriter(Change, ChangeRow)
write_archive = RowWriter(ArchivedRating, Standing)
write_standings = RowWriter(
    Rating,
    Standing,
    on_conflict=f"ON CONFLICT ({', '.join(_KEY)}) DO UPDATE SET "
    + ", ".join(f"{name} = excluded.{name}" for name in Standing.__struct_fields__ if name not in _KEY),
)


def read_standings(playlist_id: int, generation_id: int, players: Collection[int]) -> tuple[Standings, dict[int, int]]:
    """Return the players' standings, and the time of each one's latest entry. Players who have none are left out."""
    standings = {}
    last_entry_at = {}
    for player, changed_at, rating, *columns in sql.READ_STANDINGS(playlist_id, generation_id, as_json(players)):
        if changed_at is not None:
            last_entry_at[player] = changed_at
        if rating is not None:
            standings[player] = Standing(rating, *columns)
    return standings, last_entry_at


def place_entries(entries: Collection[Entry]) -> None:
    if entries:
        fields = ("id", "at", "rule_set_id", "added")
        sql.PLACE_ENTRIES(as_json([{name: getattr(entry, name) for name in fields} for entry in entries]))


def write_final_results(season: FinalSeason, results: Iterable[FinalResult]) -> None:
    columns = [field.attname for field in FinalResult._meta.concrete_fields if field.name != "season"]
    rows = [(season.pk, *attrgetter(*columns)(result)) for result in results]
    load_rows(FinalResult._meta.db_table, ["season_id", *columns], rows)


def delete_final_seasons(seasons: QuerySet[FinalSeason]) -> None:
    for season in seasons:
        delete_in_chunks(season.results.all())
    delete_in_chunks(seasons)

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from django.db import DEFAULT_DB_ALIAS
from django.db.models import Q, QuerySet

from integrations.database import Statement, as_json
from playlists.models import Playlist
from ratings.ledger import sql
from ratings.ledger.revisions import latest_revision
from ratings.models import Change, Entry, Player, StruckSeat
from ratings.models.versions import history_parameters, unless_replayed_sql

# A career with more changes than this is sampled for its chart.
MAX_UNSAMPLED = 2000
SAMPLES = 240
# This many rounds of sampling narrow any span of time down to one microsecond.
NARROWINGS = 8
CURSOR_PATTERN = r"^-?[0-9]{1,18}_[0-9]{1,18}$"

# Look each row up by its key. Given the same keys joined by OR, SQLite reads the playlist's whole history.
_COLUMNS = [field.attname for field in Change._meta.concrete_fields]
_IS_WANTED = unless_replayed_sql() + " AND player_id = {} AND at = {} AND entry_id = {}"
_READ_CHANGES = Statement(
    f"""
    SELECT {", ".join(_COLUMNS)} FROM json_array_elements($4::json) listed, LATERAL (
        SELECT * FROM ratings_change
        WHERE {_IS_WANTED.format(*(f"(listed.value ->> {index})::bigint" for index in range(3)))} LIMIT 1
    ) change
    """,
    sqlite=f"""
    SELECT {", ".join(_COLUMNS)} FROM json_each($4) listed CROSS JOIN ratings_change
    ON {_IS_WANTED.format(*(f"json_extract(listed.value, '$[{index}]')" for index in range(3)))}
    """,
    by_index=True,
)


class _Sample(NamedTuple):
    at: int
    headline: float
    deviation: float
    best: float


def changes_of(playlist: Playlist, person_id: int) -> QuerySet[Change]:
    return Change.objects.as_of(playlist.generation).filter(player=person_id)


def match_changes_of(playlist: Playlist, person_id: int) -> QuerySet[Change]:
    """Return a history row for each match that lists the player, whether or not it rated them."""
    return changes_of(playlist, person_id).exclude(
        kind__in=[Change.Kind.RESET, Change.Kind.ADJUSTMENT, Change.Kind.SEED]
    )


def page_of(
    rows: QuerySet[Any], cursor: str | None, limit: int, *, entry_field: str = "entry_id", since: int | None = None
) -> tuple[list[Any], str | None]:
    """Return a page of rows, and the cursor of the next page. A cursor stays valid after a rebuild.

    The rows are newest first. With `since`, they are those from that time on, oldest first.
    """
    beyond, sign = ("lt", "-") if since is None else ("gt", "")
    if since is not None:
        rows = rows.filter(at__gte=since)
    if cursor:
        at, entry_id = map(int, cursor.split("_"))
        is_beyond = Q(**{f"at__{beyond}": at}) | Q(**{f"{entry_field}__{beyond}": entry_id})
        rows = rows.filter(is_beyond, **{f"at__{beyond}e": at})
    page = list(rows.order_by(f"{sign}at", f"{sign}{entry_field}")[: limit + 1])
    if len(page) <= limit:
        return page, None
    return page[:limit], f"{page[limit - 1].at}_{getattr(page[limit - 1], entry_field)}"


def changes_by(playlist: Playlist, people: Mapping[Entry, Iterable[int]]) -> dict[int, dict[int, Change]]:
    changes: dict[int, dict[int, Change]] = {entry.pk: {} for entry in people}
    wanted = [(player, entry.at, entry.pk) for entry, ids in people.items() for player in ids]
    if wanted:
        for row in _READ_CHANGES(*history_parameters(playlist.generation), as_json(wanted)):
            change = Change.from_db(DEFAULT_DB_ALIAS, _COLUMNS, row)
            changes[change.entry_id][change.player_id] = change
    return changes


def career(playlist: Playlist, person_id: int) -> list[tuple[int, float, float]]:
    """Return the time, the headline number and the deviation after each change.

    A long career is sampled evenly, plus its peak.
    """
    headline = playlist.rules.headline
    rated = changes_of(playlist, person_id).exclude(kind=Change.Kind.UNRATED).order_by("at", "entry_id")
    points = list(rated.values_list("at", headline, "deviation")[: MAX_UNSAMPLED + 1])
    latest = rated.last()
    if latest is None or len(points) <= MAX_UNSAMPLED:
        return points

    def sample(start: int, end: int) -> list[_Sample]:
        instants = {start + (end - start) * step // SAMPLES for step in range(SAMPLES + 1)}
        parameters = (*history_parameters(playlist.generation), person_id)
        return sorted({_Sample(*row) for row in sql.SAMPLE_HISTORY[headline](*parameters, as_json(instants))})

    first_at, _, _ = points[0]
    rows = narrowed = sample(first_at, latest.at)
    # `best` never falls, so the peak lies just before the first sample with the final `best`. Sample there again.
    for _ in range(NARROWINGS):
        index = next(index for index, row in enumerate(narrowed) if row.best >= latest.best)
        if not index or narrowed[index].headline == latest.best:
            break
        narrowed = sample(narrowed[index - 1].at, narrowed[index].at)
    peak = max(narrowed, key=lambda row: row.headline)
    return [(row.at, row.headline, row.deviation) for row in sorted({*rows, peak})]


def struck_seats(playlist: Playlist, person: Player) -> QuerySet[StruckSeat]:
    """Return the player's seats, under any of their keys, in matches that were voided or amended to omit them."""
    keys = person.ids_of_all_keys()
    latest = latest_revision("id", playlist.generation_id, "entry_id")
    return StruckSeat.objects.as_of(playlist.generation).filter(player__in=keys, revision=latest)

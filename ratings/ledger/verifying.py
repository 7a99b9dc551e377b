"""Replay a whole ledger without writing, and compare the outcome with what is stored."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db.models import QuerySet, Value
from msgspec import Struct
from msgspec.structs import astuple

from integrations import database
from integrations.times import to_datetime
from playlists.models import Generation, Playlist
from ratings.ledger.entries import Ledger, entries_on_record
from ratings.ledger.replay import Progress, Replay, Sink, no_progress
from ratings.models import Change, Rating, Season
from ratings.models.standings import ChangeRow, Standing

SEASON_FIELDS = ("number", "opened_at", "closed_at", "entry_id", "matches", "rule_set_id", "reset")


class _Checksums(Sink):
    """Sums of row hashes by player and by season, so that no history has to be held in memory."""

    def __init__(self) -> None:
        self.histories: Counter[int] = Counter()
        self.seasons: Counter[int] = Counter()

    def add_changes(self, changes: list[ChangeRow]) -> None:
        for change in changes:
            self.histories[change.player_id] += hash(astuple(change))

    def add_season(self, season: Season, board: Sequence[Standing]) -> None:
        self.seasons[season.number] += _hash_of(season)
        self.seasons[season.number] += sum(hash(astuple(standing)) for standing in board)


def differences(playlist: Playlist, progress: Progress = no_progress) -> list[str]:
    """Describe each difference between the stored numbers and a fresh replay. Players are named by id."""
    with database.snapshot():
        ledger = Ledger.current(playlist)
        generation = ledger.generation
        sums = _Checksums()
        replay = Replay(ledger, generation.horizon, sums)
        replay.run(progress=progress)

        ratings = _stored(Rating.objects.as_of(generation), Standing, generation)
        problems = list(_rating_differences(replay.standings, ratings))
        # Subtracting the hashes of the stored rows leaves 0 wherever they equal the replayed ones.
        for row in _stored(Change.objects.as_of(generation), ChangeRow, generation):
            sums.histories[ChangeRow(*row).player_id] -= hash(row)
        for season in Season.objects.as_of(generation):
            board = _stored(season.board, Standing, generation)
            sums.seasons[season.number] -= _hash_of(season) + sum(map(hash, board))

    problems += [f"player {player}: the stored history differs" for player, rest in sums.histories.items() if rest]
    problems += [f"season {number}: the stored archive differs" for number, rest in sums.seasons.items() if rest]
    if generation.season != replay.season:
        problems.append(f"the open season is stored as {generation.season}, and replays as {replay.season}")
    return problems


def _hash_of(season: Season) -> int:
    return hash(tuple(getattr(season, name) for name in SEASON_FIELDS))


def _stored(rows: QuerySet[Any], row_type: type[Struct], generation: Generation) -> Iterator[Any]:
    """Yield the stored rows with `added` set to this generation, which is the value that the replay gives them."""
    columns: list[Any] = [Value(generation.pk) if name == "added" else name for name in row_type.__struct_fields__]
    return rows.values_list(*columns).iterator(5000)


def _rating_differences(replayed: dict[int, Standing], rows: Iterable[Any]) -> Iterator[str]:
    for stored in (Standing(*row) for row in rows):
        expected = replayed.pop(stored.player_id, None)
        if expected is None:
            yield f"player {stored.player_id}: has a stored rating that the ledger does not give"
        elif stored != expected:
            pairs = zip(Standing.__struct_fields__, astuple(stored), astuple(expected), strict=True)
            details = "; ".join(f"{name} is stored as {a!r}, and replays as {b!r}" for name, a, b in pairs if a != b)
            yield f"player {stored.player_id}: {details}"
    for player in replayed:
        yield f"player {player}: has no stored rating"


def dated_after(playlist: Playlist, limit: int) -> list[str]:
    """Describe the seasons and entries that are dated after `limit`. Only a wrong clock can cause them."""
    entries = entries_on_record(playlist.generation).filter(at__gt=limit).order_by("at", "id")
    seasons = Season.objects.as_of(playlist.generation).filter(closed_at__gt=limit).order_by("number")
    return [
        *(f"season {season.number}: closed in the future, at {_shown(season.closed_at)}" for season in seasons),
        *(f"entry {pk}: dated in the future, at {_shown(at)}" for pk, at in entries.values_list("id", "at")),
    ]


def _shown(at: int) -> str:
    return f"{to_datetime(at):%Y-%m-%d %H:%M:%S} UTC"

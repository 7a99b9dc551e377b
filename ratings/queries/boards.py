"""Leaderboards, live and archived. Read one within a snapshot."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from django.core.cache import cache
from django.db.models import F, Func, OuterRef, QuerySet, Subquery

from playlists.models import Playlist
from ratings.models import Player, Rating, Season
from ratings.models.derived import IN_BOARD_ORDER, BoardRow
from ratings.queries.seasons import find_closed_season

SCANNED_AFRESH = 20_000
CACHE_SECONDS = 30
ORDER = ("-score", "player_id")

T = TypeVar("T")


@dataclass(frozen=True)
class Record:
    games: int = 0
    wins: int = 0
    losses: int = 0
    draws: int = 0


@dataclass(frozen=True)
class Place:
    row: BoardRow
    rank: int | None
    division: str | None
    season: Record

    @property
    def provisional(self) -> bool:
        return self.rank is None

    @property
    def at_peak(self) -> bool:
        return not self.provisional and self.row.rating >= self.row.peak


class Board:
    def __init__(self, playlist: Playlist, season: int | None = None) -> None:
        self.playlist = playlist
        self.number = season or playlist.generation.season
        self.closed: Season | None = None
        self.rows: QuerySet[Any]
        if self.number == playlist.generation.season:
            self.rules = playlist.rules
            self.rows = Rating.objects.as_of(playlist.generation)
        else:
            self.closed = find_closed_season(playlist, self.number)
            self.rules = self.closed.rule_set.rules
            self.rows = self.closed.board
        self.ranked = self.rows.filter(IN_BOARD_ORDER, games__gte=self.rules.placement_games)

    def total(self) -> int:
        return self.remembered("total", self.rows.count, lambda total: total)

    def remembered(self, name: str, scan: Callable[[], T], size_of_board: Callable[[T], int]) -> T:
        """The result of a scan of the whole board: afresh for a small one, and briefly cached for a large one."""
        key = f"board:{self.playlist.generation_id}:{self.number}:{name}"
        found: T | None = cache.get(key)
        if found is None:
            found = scan()
            if size_of_board(found) > SCANNED_AFRESH:
                cache.set(key, found, CACHE_SECONDS)
        return found

    def page(self, offset: int, limit: int) -> list[Place]:
        """Ranked players first, then provisional ones."""
        ranked = _ids(self.ranked, offset, limit)
        provisional = []
        if len(ranked) < limit:
            passed = 0 if ranked or not offset else max(0, offset - self.ranked.count())
            provisional = _ids(
                self.rows.filter(IN_BOARD_ORDER, games__lt=self.rules.placement_games), passed, limit - len(ranked)
            )
        rows = {
            row.player_id: row for row in self.rows.filter(player__in=ranked + provisional).select_related("player")
        }

        places: list[Place] = []
        for position, row in enumerate((rows[player] for player in ranked), offset + 1):
            if places:
                rank = places[-1].rank if row.score == places[-1].row.score else position
            else:
                # A tie may reach back into the page before.
                rank = self._rank(row) if offset else 1
            places.append(self._place(row, rank))
        return places + [self._place(rows[player], None) for player in provisional]

    def place_of(self, person_id: int) -> Place | None:
        row = self.rows.filter(player=person_id).select_related("player").first()
        return row and self._place(row, self._rank(row))

    def places_of(self, players: QuerySet[Player], limit: int) -> list[Place]:
        found = _ids(self.rows.filter(player__in=players), 0, limit)
        better = self.ranked.filter(score__gt=OuterRef("score")).values(count=Func(F("games"), function="COUNT"))
        rows = self.rows.filter(player__in=found).select_related("player").annotate(better=Subquery(better))
        places = [self._place(row, row.better + 1 if self._is_ranked(row) else None) for row in rows.order_by(*ORDER)]
        return sorted(places, key=lambda place: place.provisional)

    def _is_ranked(self, row: BoardRow) -> bool:
        return row.games >= self.rules.placement_games

    def _rank(self, row: BoardRow) -> int | None:
        return self.ranked.filter(score__gt=row.score).count() + 1 if self._is_ranked(row) else None

    def _place(self, row: BoardRow, rank: int | None) -> Place:
        games, wins, losses = row.season_games, row.season_wins, row.season_losses
        in_season = Record(games, wins, losses, games - wins - losses) if row.season == self.number else Record()
        return Place(row, rank, self.rules.division(row.score), in_season)


def _ids(rows: QuerySet[Any], offset: int, limit: int) -> list[int]:
    """Ids alone, so that a deep offset steps through the index and never the table."""
    return list(rows.order_by(*ORDER).values_list("player_id", flat=True)[offset : offset + limit])

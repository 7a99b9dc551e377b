"""Leaderboards, live and archived. Read one within a snapshot."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from sys import float_info
from typing import Any, TypeVar

from django.core.cache import cache
from django.db.models import Case, F, Func, OuterRef, Q, QuerySet, Subquery, When

from integrations.database import LargeScaleIndex
from playlists.models import BEGINNING_OF_TIME, Playlist
from ratings.engines.base import LOSS
from ratings.ledger.reading import live_matches
from ratings.models import Player, Rating, Season
from ratings.models.derived import BY_ACTIVITY, IN_BOARD_ORDER, BoardRow
from ratings.models.times import DAY_SECONDS, SECOND
from ratings.queries.points import shown_score
from ratings.queries.seasons import find_closed_season

SCANNED_AFRESH = 20_000
CACHE_SECONDS = 30
# So few active players are quicker to sort than to find among the inactive.
FEW_ACTIVE = 2000
ORDER = ("-score", "player_id")
UPWARDS = ("score", "-player_id")
# A board's parts, in their order.
RANKED, PROVISIONAL, INACTIVE, BANNED = range(4)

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
    provisional: bool
    inactive: bool
    division: str | None
    shown_score: str
    season: Record

    @property
    def at_peak(self) -> bool:
        """Whether a ranked player has played their way to their best rating since the last reset."""
        row = self.row
        # A reset makes everybody's new rating their peak, and sets their count of the season's games to 0.
        if self.rank is None or row.rating < row.peak or not row.season_games:
            return False
        # A loss at the rating floor leaves a player on their peak. Among many sides, a loss can be a gain.
        return not row.form.endswith(LOSS) or row.day_change > 0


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

    @cached_property
    def total(self) -> int:
        return self.remembered("total", self.rows.count, lambda total: total)

    @property
    def is_large(self) -> bool:
        return self.total > SCANNED_AFRESH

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
        return self._numbered(_ids(self._parts, offset, limit), offset)

    def around(self, person_id: int, limit: int) -> tuple[int, list[Place]]:
        """A page with this player in its middle, or as near as the board's ends allow, and its offset."""
        row = self._rows_of([person_id]).first()
        if row is None:
            return 0, []
        higher, lower = self._split_at(row)
        above, below = _ids(higher, 0, limit - 1, UPWARDS), _ids(lower, 0, limit)
        above = above[: max(limit // 2, limit - len(below))]
        offset = sum(part.count() for part in higher) - len(above)
        return offset, self._numbered((above[::-1] + below)[:limit], offset)

    def offset_of(self, person_id: int) -> int | None:
        row = self._rows_of([person_id]).first()
        return row and sum(part.count() for part in self._split_at(row)[0])

    def place_of(self, person_id: int) -> Place | None:
        return next(iter(self.places_of([person_id])), None)

    def places_of(self, people: Collection[int]) -> list[Place]:
        """In the board's order, each with their rank on the whole of it."""
        rows = sorted(self._rows_of(people), key=lambda row: (self._part_of(row), -row.score, row.player_id))
        ranks = self._ranks([row for row in rows if self._part_of(row) == RANKED])
        return [self._place(row, ranks[row.score] if self._part_of(row) == RANKED else None) for row in rows]

    @cached_property
    def _active_since(self) -> int:
        """In seconds. A closed season ranks all who played in it."""
        if self.closed or not self.rules.inactive_after_days:
            return BEGINNING_OF_TIME
        latest = live_matches(self.playlist.generation).order_by("at").values_list("at", flat=True).last()
        return BEGINNING_OF_TIME if latest is None else latest // SECOND - self.rules.inactive_after_days * DAY_SECONDS

    @cached_property
    def _parts(self) -> list[QuerySet[Any]]:
        active = in_order = self.rows.filter(IN_BOARD_ORDER)
        inactive = in_order.none()
        if self._active_since != BEGINNING_OF_TIME:
            lately, only_seeded = Q(last_played__gte=self._active_since), Q(last_played=0, games=0)
            active, inactive = in_order.filter(lately | only_seeded), in_order.exclude(lately | only_seeded)
            by_activity = [self.rows.filter(each, BY_ACTIVITY) for each in (lately, only_seeded)]
            if LargeScaleIndex.exists and self.is_large and not any(each[FEW_ACTIVE:].exists() for each in by_activity):
                active = self.rows.filter(pk__in=by_activity[0].values("pk").union(by_activity[1].values("pk")))
        placed = Q(games__gte=self.rules.placement_games)
        parts, banned = [active.filter(placed), active.exclude(placed), inactive], banned_players(self.playlist)
        if not banned.exists():
            return parts
        return [*(part.exclude(player__in=banned) for part in parts), self.rows.filter(player__in=banned)]

    def _part_of(self, row: BoardRow) -> int:
        if row.player.banned:
            return BANNED
        if self._is_inactive(row):
            return INACTIVE
        return PROVISIONAL if row.games < self.rules.placement_games else RANKED

    def _is_inactive(self, row: BoardRow) -> bool:
        return row.games > 0 and row.last_played < self._active_since

    def _split_at(self, row: BoardRow) -> tuple[list[QuerySet[Any]], list[QuerySet[Any]]]:
        """What stands above a row, and what from it on, each with the nearest part first."""
        index, parts = self._part_of(row), self._parts
        above = parts[index].filter(Q(score__gt=row.score) | Q(player__lt=row.player_id), score__gte=row.score)
        below = parts[index].filter(Q(score__lt=row.score) | Q(player__gte=row.player_id), score__lte=row.score)
        return [above, *reversed(parts[:index])], [below, *parts[index + 1 :]]

    def _numbered(self, people: list[int], offset: int) -> list[Place]:
        """`people` stand next to each other on the board, from `offset` on."""
        rows = {row.player_id: row for row in self._rows_of(people)}
        places: list[Place] = []
        for position, row in enumerate((rows[player] for player in people), offset + 1):
            rank: int | None = position
            if self._part_of(row) != RANKED:
                rank = None
            elif places and row.score == places[-1].row.score:
                rank = places[-1].rank
            elif offset and not places:
                # A tie may reach back into the page before.
                rank = position - self._parts[RANKED].filter(score=row.score, player__lt=row.player_id).count()
            places.append(self._place(row, rank))
        return places

    def _ranks(self, rows: list[BoardRow]) -> dict[float, int]:
        """By score. Only the stretch between one score and the next is counted, so any number take one pass."""
        player_with = {row.score: row.player_id for row in rows}
        ceilings = [When(player=player_with[low], then=high) for high, low in pairwise([float_info.max, *player_with])]
        if not ceilings:
            return {}
        between = self._parts[RANKED].filter(score__gt=OuterRef("score"), score__lte=OuterRef("ceiling"))
        stretches = dict(
            self.rows.filter(player__in=player_with.values())
            .annotate(ceiling=Case(*ceilings))
            .values_list("score", Subquery(between.values(count=Func(F("games"), function="COUNT"))))
        )
        better = accumulate(stretches[score] for score in player_with)
        return {score: count + 1 for score, count in zip(player_with, better, strict=True)}

    def _rows_of(self, people: Collection[int]) -> QuerySet[Any]:
        return self.rows.filter(player__in=people).select_related("player")

    def _place(self, row: BoardRow, rank: int | None) -> Place:
        return Place(
            row,
            rank,
            provisional=row.games < self.rules.placement_games,
            inactive=self._is_inactive(row),
            division=self.rules.division(row.score),
            shown_score=shown_score(row.score, self.rules),
            season=season_record(row) if row.season == self.number else Record(),
        )


def banned_players(playlist: Playlist) -> QuerySet[Player]:
    return Player.objects.filter(owner=playlist.owner_id, banned=True)


def season_record(row: BoardRow) -> Record:
    """Within the season of the row's latest change."""
    games, wins, losses = row.season_games, row.season_wins, row.season_losses
    return Record(games, wins, losses, games - wins - losses)


def places_across(playlists: QuerySet[Playlist], person_id: int) -> Iterator[tuple[Playlist, Place]]:
    """On each of these that a player has played, the latest first."""
    by_id = playlists.in_bulk()
    played = (
        Rating.objects.published()
        .filter(playlist__in=by_id, player=person_id)
        .values_list("last_played", "games", "playlist")
    )
    for _, games, playlist_id in sorted(played, reverse=True):
        if games and (place := Board(by_id[playlist_id]).place_of(person_id)):
            yield by_id[playlist_id], place


def _ids(parts: Sequence[QuerySet[Any]], offset: int, limit: int, order: tuple[str, str] = ORDER) -> list[int]:
    """Of a stretch through these parts. Ids alone, so that a deep offset steps through the index, not the table."""
    ids: list[int] = []
    for part in parts:
        found = list(part.order_by(*order).values_list("player_id", flat=True)[offset : offset + limit - len(ids)])
        offset = max(0, offset - part.count()) if offset and not found else 0
        ids += found
    return ids

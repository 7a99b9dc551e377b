"""A playlist's leaderboard, for the open season or a closed one. Read it within a snapshot."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from sys import float_info
from typing import Any, TypeVar

from django.core.cache import cache
from django.db.models import Case, F, Func, OuterRef, Q, QuerySet, Subquery, When

from integrations.database import LargeScaleIndex, ids_of, in_batches
from integrations.times import SECOND
from playlists.models import Playlist
from ratings.engines.base import LOSS
from ratings.ledger.entries import live_matches
from ratings.ledger.placement import games_to_place
from ratings.models import Player, Rating, Season
from ratings.models.derived import BY_ACTIVITY, IN_BOARD_ORDER
from ratings.models.standings import StoredStanding
from ratings.queries.groups import NEVER_PLAYED, Group, Grouping, meets
from ratings.queries.points import shown_score
from ratings.queries.seasons import find_closed_season

# A board with more players than this is large. Scans of it are cached, and searches of it use the name index.
LARGE_BOARD = 20_000
CACHE_SECONDS = 30
# With at most this many active players, sorting them is quicker than picking them out of the board's index.
FEW_ACTIVE = 2000
ORDER = ("-score", "player_id")
REVERSE_ORDER = ("score", "-player_id")

T = TypeVar("T")


@dataclass(frozen=True)
class Record:
    games: int = 0
    wins: int = 0
    losses: int = 0
    draws: int = 0


@dataclass(frozen=True)
class Place:
    row: StoredStanding
    rank: int | None
    games_to_place: int
    inactive: bool
    division: str | None
    shown_score: str
    # The rank points where the rules have them, and otherwise the rating.
    headline: float
    awaits_points: bool
    season: Record

    @property
    def provisional(self) -> bool:
        return self.games_to_place > 0

    @property
    def at_peak(self) -> bool:
        """Return whether a ranked player has reached their best rating or points since the last reset by playing."""
        row = self.row
        # A reset makes everybody's new rating their peak, and sets their count of the season's games to 0.
        if self.rank is None or self.headline < row.peak or not row.season_games:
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
        return self.cached_scan("total", self.rows.count, lambda total: total)

    @property
    def is_large(self) -> bool:
        return self.total > LARGE_BOARD

    @property
    def ranked(self) -> QuerySet[Any]:
        return self._parts[Group.RANKED]

    def cached_scan(self, name: str, scan: Callable[[], T], size_of_board: Callable[[T], int]) -> T:
        """Return the result of `scan`, which reads the whole board. It is cached briefly if the board is large."""
        key = f"board:{self.playlist.generation_id}:{self.number}:{name}"
        result: T | None = cache.get(key)
        if result is None:
            result = scan()
            if size_of_board(result) > LARGE_BOARD:
                cache.set(key, result, CACHE_SECONDS)
        return result

    def page(self, offset: int, limit: int) -> list[Place]:
        return self._numbered(_ids(self._parts, offset, limit), offset)

    def page_where(self, condition: Q, offset: int, limit: int) -> list[Place]:
        return self.places_of(_ids([part.filter(condition) for part in self._parts], offset, limit))

    def all_places(self) -> Iterator[list[Place]]:
        position = 0
        previous = None
        for part in self._parts:
            for people in in_batches(ids_of(part.order_by(*ORDER), "player")):
                places = self._numbered(people, position, previous)
                position = position + len(places)
                previous = places[-1]
                yield places

    def around(self, person_id: int, limit: int) -> tuple[int, list[Place]]:
        """Return the offset and the places of a page that has this player as near to its middle as possible."""
        row = self._rows_of([person_id]).first()
        if row is None:
            return 0, []
        higher, lower = self._split_at(row)
        above, below = _ids(higher, 0, limit - 1, REVERSE_ORDER), _ids(lower, 0, limit)
        above = above[: max(limit // 2, limit - len(below))]
        offset = sum(part.count() for part in higher) - len(above)
        return offset, self._numbered((above[::-1] + below)[:limit], offset)

    def offset_of(self, person_id: int) -> int | None:
        row = self._rows_of([person_id]).first()
        if row is None:
            return None
        higher, _ = self._split_at(row)
        return sum(part.count() for part in higher)

    def place_of(self, person_id: int) -> Place | None:
        return next(iter(self.places_of([person_id])), None)

    def places_of(self, people: Collection[int]) -> list[Place]:
        rows = sorted(self._rows_of(people), key=lambda row: (self._part_of(row), -row.score, row.player_id))
        ranks = self._ranks([row for row in rows if self._part_of(row) == Group.RANKED])
        return [self._place(row, ranks[row.score] if self._part_of(row) == Group.RANKED else None) for row in rows]

    @cached_property
    def _grouping(self) -> Grouping:
        latest = None
        if not self.closed and self.rules.inactive_after_days:
            latest = live_matches(self.playlist.generation).order_by("at").values_list("at", flat=True).last()
        return Grouping(self.rules, self.number, None if latest is None else latest // SECOND)

    @cached_property
    def _parts(self) -> list[QuerySet[Any]]:
        """Return a query for each `Group`. The last is left out if nobody is banned."""
        grouping = self._grouping
        active = in_order = self.rows.filter(IN_BOARD_ORDER)
        if grouping.recent and LargeScaleIndex.exists and self.is_large:
            # If few on a large board are active, find them by the activity index. Each half of the OR needs a query.
            played, adjusted = (
                self.rows.filter(half, BY_ACTIVITY).values("pk") for half in (grouping.recent, NEVER_PLAYED)
            )
            if not played[FEW_ACTIVE:].exists() and not adjusted[FEW_ACTIVE:].exists():
                active = self.rows.filter(pk__in=played.union(adjusted))
        parts = [active.filter(grouping.conditions[group]) for group in (Group.RANKED, Group.PROVISIONAL)]
        parts.append(in_order.filter(grouping.conditions[Group.INACTIVE]) if grouping.active else in_order.none())
        banned = banned_players(self.playlist)
        if not banned.exists():
            return parts
        return [*(part.exclude(player__in=banned) for part in parts), self.rows.filter(player__in=banned)]

    def _part_of(self, row: StoredStanding) -> Group:
        return self._grouping.of(row, is_banned=row.player.banned)

    def _split_at(self, row: StoredStanding) -> tuple[list[QuerySet[Any]], list[QuerySet[Any]]]:
        """Return queries for the rows above this one, and for it and those below. The nearest group comes first."""
        index = self._part_of(row)
        parts = self._parts
        above = parts[index].filter(Q(score__gt=row.score) | Q(player__lt=row.player_id), score__gte=row.score)
        below = parts[index].filter(Q(score__lt=row.score) | Q(player__gte=row.player_id), score__lte=row.score)
        return [above, *reversed(parts[:index])], [below, *parts[index + 1 :]]

    def _numbered(self, people: list[int], offset: int, previous: Place | None = None) -> list[Place]:
        """Return the places of players who are next to each other on the board, the first of them at `offset`."""
        rows = {row.player_id: row for row in self._rows_of(people)}
        places: list[Place] = []
        for position, row in enumerate((rows[player] for player in people), offset + 1):
            rank: int | None = position
            if self._part_of(row) != Group.RANKED:
                rank = None
            elif previous and row.score == previous.row.score:
                rank = previous.rank
            elif offset and not previous:
                # The first player on this page may be tied with players on the previous page.
                rank = position - self.ranked.filter(score=row.score, player__lt=row.player_id).count()
            previous = self._place(row, rank)
            places.append(previous)
        return places

    def _ranks(self, rows: list[StoredStanding]) -> dict[float, int]:
        """Return the rank for each score of these rows, which must be in board order.

        One query counts the players between each score and the next higher one, and the counts are then added up. So
        the index is read once, however many rows there are.
        """
        player_with = {row.score: row.player_id for row in rows}
        ceilings = [When(player=player_with[low], then=high) for high, low in pairwise([float_info.max, *player_with])]
        if not ceilings:
            return {}
        between = self.ranked.filter(score__gt=OuterRef("score"), score__lte=OuterRef("ceiling"))
        counts = dict(
            self.rows.filter(player__in=player_with.values())
            .annotate(ceiling=Case(*ceilings))
            .values_list("score", Subquery(between.values(count=Func(F("games"), function="COUNT"))))
        )
        better = accumulate(counts[score] for score in player_with)
        return {score: count + 1 for score, count in zip(player_with, better, strict=True)}

    def _rows_of(self, people: Collection[int]) -> QuerySet[Any]:
        return self.rows.filter(player__in=people).select_related("player")

    def _place(self, row: StoredStanding, rank: int | None) -> Place:
        return Place(
            row,
            rank,
            games_to_place=games_to_place(self.rules, row, self.number),
            inactive=not meets(row, self._grouping.active),
            division=self.rules.division(row.score, row.held),
            shown_score=shown_score(row.score, self.rules),
            headline=getattr(row, self.rules.headline),
            awaits_points=self.rules.awaits_points(row.score),
            season=season_record(row) if row.season == self.number else Record(),
        )


def banned_players(playlist: Playlist) -> QuerySet[Player]:
    return Player.objects.filter(owner=playlist.owner_id, banned=True)


def season_record(row: StoredStanding) -> Record:
    """Return the player's record in the season of their latest change."""
    draws = row.season_games - row.season_wins - row.season_losses
    return Record(row.season_games, row.season_wins, row.season_losses, draws)


def places_across(playlists: QuerySet[Playlist], person_id: int) -> Iterator[tuple[Playlist, Place]]:
    """Yield a player's place on each of these playlists that they have played, the most recently played first."""
    by_id = playlists.in_bulk()
    ratings = Rating.objects.published().filter(playlist__in=by_id, player=person_id)
    for _, games, playlist_id in sorted(ratings.values_list("last_played", "games", "playlist"), reverse=True):
        if games and (place := Board(by_id[playlist_id]).place_of(person_id)):
            yield by_id[playlist_id], place


def _ids(parts: Sequence[QuerySet[Any]], offset: int, limit: int, order: tuple[str, str] = ORDER) -> list[int]:
    """Return a page of player ids from these groups. Selecting only ids lets a large offset use the index alone."""
    ids: list[int] = []
    for part in parts:
        page = list(part.order_by(*order).values_list("player_id", flat=True)[offset : offset + limit - len(ids)])
        offset = max(0, offset - part.count()) if offset and not page else 0
        ids += page
    return ids

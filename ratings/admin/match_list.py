"""Search, filters and pages of the match list. Their cost does not grow with the ledger."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo

from django.contrib import admin
from django.contrib.admin.views.main import ChangeList
from django.core.paginator import Page, Paginator
from django.db.models import F, Max, OuterRef, QuerySet, Subquery
from django.http import HttpRequest

from integrations.admin.base import as_id
from integrations.database import Among
from integrations.models import Owner
from integrations.tenancy import visible_to
from integrations.times import from_datetime
from playlists.lookup import playlists
from playlists.models import Playlist
from ratings.admin.match_text import records_of
from ratings.ledger.revisions import latest_revision
from ratings.models import Change, Entry, Player, Revision, StruckSeat
from ratings.models.ledger import MAY_BE_VOIDED, MAY_COUNT
from ratings.queries.search import search_players, search_whole_name

MOST_LISTED = 5000
PLAYERS_SEARCHED = 50


def playlists_shown(request: HttpRequest) -> QuerySet[Playlist]:
    shown = visible_to(request.user, playlists())
    for parameter, field in (("playlist", "pk"), ("owner", "owner")):
        if parameter in request.GET:
            shown = shown.filter(**{field: as_id(request.GET[parameter])})
    return shown


def entries_listing(people: list[int], among: QuerySet[Playlist]) -> QuerySet[Any]:
    """Return the ids of these players' matches, including voided ones and those amended to leave them out."""
    keys = [*people, *Player.objects.filter(merged_into__in=people).values_list("id", flat=True)]
    filters = {"playlist__in": list(among.values_list("id", flat=True)), "player__in": keys}
    struck = StruckSeat.objects.filter(**filters).values("entry_id")
    listing: QuerySet[Any] = Change.objects.published().filter(**filters).values("entry_id").union(struck, all=True)
    return listing


def search(request: HttpRequest, matches: QuerySet[Any], query: str) -> QuerySet[Any]:
    """Filter the matches by a matchId, by a player's name, or by several names of players in the same match."""
    among = playlists_shown(request)
    is_one_name = bool(_people(among, query, exactly=True))
    if not is_one_name and Entry.objects.filter(playlist__in=among, match_id=query).exists():
        return matches.filter(match_id=query)
    names = [query] if is_one_name else re.split(r"\s*,\s*|\s+(?:vs?\.?|and|&)\s+", query)
    for name in filter(None, names[:4]):
        people = _people(among, name, exactly=True) or _people(among, name)
        matches = matches.filter(id__in=entries_listing(people, among))
    return matches


def _people(among: QuerySet[Playlist], name: str, *, exactly: bool = False) -> list[int]:
    owners = Owner.objects.filter(pk__in=among.values("owner"))
    if exactly:
        ids = search_whole_name(list(owners.values_list("id", flat=True)), name)
    else:
        ids = search_players(owners, name)
    return [player.person_id for player in Player.objects.filter(id__in=ids[:PLAYERS_SEARCHED])]


class PlaylistFilter(admin.SimpleListFilter):
    title = parameter_name = "playlist"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        listed = visible_to(request.user, Playlist.objects.select_related("owner__organization", "owner__app"))
        listed = listed.order_by("name")
        names = Counter(playlist.name for playlist in listed)
        return [(str(row.pk), row.name if names[row.name] == 1 else str(row)) for row in listed]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset if self.value() is None else queryset.filter(playlist=as_id(self.value()))


class LinkedFilter(admin.SimpleListFilter):
    """Set by a link from another page, and shown in the sidebar only while it is set."""

    model: Any

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        chosen = visible_to(request.user, self.model.objects.filter(pk=as_id(self.value())))
        return [(str(row.pk), str(row)) for row in chosen]

    def has_output(self) -> bool:
        return self.value() is not None


class OwnerFilter(LinkedFilter):
    title = "app or server"
    parameter_name = "owner"
    model = Owner

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(playlist__owner=as_id(self.value()))


class PlayerFilter(LinkedFilter):
    title = "player"
    parameter_name = "player"
    model = Player

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(id__in=entries_listing([as_id(self.value())], playlists_shown(request)))


class StateFilter(admin.SimpleListFilter):
    title = parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("filed", "As filed"), ("amended", "Amended"), ("voided", "Voided")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if self.value() == "voided":
            return queryset.filter(MAY_BE_VOIDED, voided=True)
        counting = queryset.filter(MAY_COUNT, voided=False)
        if self.value() == "filed":
            return counting.filter(amended="")
        if self.value() == "amended":
            amendments = Revision.objects.filter(playlist__in=playlists_shown(request)).exclude(body="")
            latest = latest_revision("id", OuterRef("playlist__generation"), "entry")
            return counting.filter(Among(F("id"), amendments.filter(id=latest).values("entry")))
        return queryset


class DateFilter(admin.ListFilter):
    """Days are in the playlists' time zone if they all share one, and otherwise in UTC."""

    title = "date"
    template = "admin/date_filter.html"

    def __init__(self, request: HttpRequest, params: dict[str, Any], *args: Any) -> None:
        super().__init__(request, params, *args)
        self.days: dict[str, date] = {}
        for name in self.expected_parameters():
            with suppress(ValueError):
                day = date.fromisoformat(params.pop(name, [""])[-1])
                # The limits leave room to add a day and to change time zone without an overflow.
                self.days[name] = min(max(day, date(2, 1, 1)), date(9000, 1, 1))
        self.others = [(name, value) for name, value in request.GET.items() if name not in ("from", "to", "p")]
        zones = {playlist.rules.zone for playlist in playlists_shown(request)}
        self.zone = zones.pop() if len(zones) == 1 else ZoneInfo("UTC")

    def expected_parameters(self) -> list[Any]:
        return ["from", "to"]

    def has_output(self) -> bool:
        return True

    def choices(self, changelist: ChangeList) -> Iterator[Any]:
        today = datetime.now(self.zone).date()
        spans = {"Today": (0, 0), "Yesterday": (1, 1), "The last 7 days": (6, 0), "The last 30 days": (29, 0)}
        yield {
            "selected": not self.days,
            "query_string": changelist.get_query_string(remove=["from", "to"]),
            "display": "All",
        }
        for label, (first, last) in spans.items():
            days = {"from": today - timedelta(first), "to": today - timedelta(last)}
            yield {"selected": self.days == days, "query_string": changelist.get_query_string(days), "display": label}

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        for name, lookup, days_later in (("from", "at__gte", 0), ("to", "at__lt", 1)):
            if name in self.days:
                midnight = datetime.combine(self.days[name] + timedelta(days_later), time(), self.zone)
                queryset = queryset.filter(**{lookup: from_datetime(midnight)})
        return queryset


class NewestFirst(Paginator):  # type: ignore[type-arg]
    """Page through several playlists' matches. The index orders them only within a playlist."""

    object_list: Any

    def __init__(self, request: HttpRequest, matches: QuerySet[Any], per_page: int) -> None:
        self._playlists = playlists_shown(request)
        super().__init__(matches.filter(playlist__in=list(self._playlists.values_list("id", flat=True))), per_page)
        params = request.GET
        self._is_narrowed = bool(params.get("q")) or "player" in params or params.get("state") == "amended"

    @cached_property
    def count(self) -> int:
        return int(self.object_list.order_by().values("at")[:MOST_LISTED].count())

    def page(self, number: Any) -> Page[Any]:
        end = self.validate_number(number) * self.per_page
        matches = self.object_list
        if not self._is_narrowed:
            # If one playlist alone has `end` matches since some time, nothing older can be on this page. Filtering by
            # that time saves the database from sorting every match.
            last = Subquery(matches.filter(playlist=OuterRef("pk")).order_by("-at").values("at")[end - 1 : end])
            oldest = self._playlists.aggregate(at=Max(last))["at"]
            matches = matches if oldest is None else matches.filter(at__gte=oldest)
        return Page(matches[end - self.per_page : end], number, self)


class MatchList(ChangeList):
    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        self.is_cut = self.result_count == MOST_LISTED
        self.result_list = list(self.result_list)
        records = records_of(self.result_list)
        for match in self.result_list:
            match.record = records[match.pk]

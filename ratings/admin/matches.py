from itertools import zip_longest
from typing import Any

import msgspec
from django import forms
from django.contrib import admin
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest
from django.urls import reverse

from integrations import database
from integrations.admin.base import TenantAdmin, TenantFilter, shown_time
from integrations.api.wire import convert
from playlists.lookup import playlists
from ratings.admin.tools import CorrectionTool
from ratings.corrections import drafting
from ratings.filing.submissions import Lineup
from ratings.models import Correction, Match, Revision
from ratings.models.times import to_datetime
from ratings.queries.matches import match_record


class VoidMatch(CorrectionTool):
    """Give everybody the ratings they would have had if this match had never been filed."""

    slug, title = "void", "Void"

    @classmethod
    def suits(cls, target: Any) -> bool:
        return not target.voided

    def draft(self) -> Correction:
        return drafting.void_or_restore(Correction.Kind(self.slug), self.target.playlist, self.target)


class RestoreMatch(VoidMatch):
    """Count this match again, in its original place."""

    slug, title = "restore", "Restore"

    @classmethod
    def suits(cls, target: Any) -> bool:
        return bool(target.voided)


class Amend(CorrectionTool):
    """Replace the result. The match keeps its place in the ledger, and the original is kept.

    List a side's players one a line: the key, then optionally a participation from 0 to 1 and the word "leaver".
    A side with no players is dropped.
    """

    slug, title = "amend", "Amend"

    def prepare(self) -> None:
        record = match_record(self.target.playlist, self.target)
        result = record.result
        self.side_numbers = range(1, len(record.sides) + 1)
        self.stats = {part.player.handle: part.seat.stats for side in record.sides for part in side}
        for number, side, place in zip(self.side_numbers, record.sides, result.placements, strict=True):
            lines = [f"{part.player.handle} {part.seat.participation}{' leaver' * part.seat.leaver}" for part in side]
            self.fields[f"side_{number}_players"] = forms.CharField(
                required=False,
                initial="\n".join(lines),
                widget=forms.Textarea(attrs={"rows": len(side) + 1, "cols": 60}),
            )
            self.fields[f"side_{number}_placement"] = forms.IntegerField(initial=place)
            score = result.scores[number - 1] if result.scores else None
            self.fields[f"side_{number}_score"] = forms.FloatField(required=False, initial=score)

    def draft(self) -> Correction:
        data = self.cleaned_data
        kept = [number for number in self.side_numbers if data[f"side_{number}_players"]]
        scores = [data[f"side_{number}_score"] for number in kept]
        fields = {
            "sides": [
                [self._participant(line) for line in data[f"side_{number}_players"].splitlines() if line.strip()]
                for number in kept
            ],
            "placements": [data[f"side_{number}_placement"] for number in kept],
            "scores": scores if any(score is not None for score in scores) else None,
        }
        return drafting.amend(self.target.playlist, self.target, convert(fields, Lineup, from_text=True))

    def _participant(self, line: str) -> dict[str, Any]:
        key, *words = line.split()
        stats = self.stats.get(key)
        return {
            "player": key,
            "participation": " ".join(word for word in words if word != "leaver") or 1,
            "leaver": "leaver" in words,
            "stats": stats and msgspec.structs.asdict(stats),
        }


@admin.register(Match)
class MatchAdmin(TenantAdmin):
    tools = [VoidMatch, RestoreMatch, Amend]
    fields = ["match_id", "playlist", "played", "state"]
    list_display = ["match_id", "playlist", "played", "state"]
    list_filter = [("playlist", TenantFilter)]
    list_select_related = ["playlist__owner__organization", "playlist__owner__app"]
    search_fields = ["match_id"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        latest = Revision.objects.published().filter(entry=OuterRef("pk")).order_by("-id")
        matches: QuerySet[Any] = (
            super()
            .get_queryset(request)
            .annotate(voided=Subquery(latest.values("voided")[:1]), amended=Subquery(latest.values("body")[:1]))
        )
        return matches

    @admin.display(ordering="at")
    def played(self, match: Match) -> str:
        return shown_time(to_datetime(match.at))

    def state(self, match: Any) -> str:
        return "voided" if match.voided else "amended" if match.amended else "as filed"

    def links(self, request: HttpRequest, obj: Match) -> list[tuple[str, str]]:
        return [("Match page", reverse("pages:match", args=[obj.playlist_id, obj.pk])), *super().links(request, obj)]

    def panel(self, request: HttpRequest, obj: Match) -> dict[str, Any]:
        with database.snapshot():
            record = match_record(playlists().get(pk=obj.playlist_id), obj)
        tables = [("Result", record.result, record.sides)]
        if record.amended:
            tables.append(("As first filed", record.as_filed, record.sides_as_filed))
        return {
            "panel_template": "admin/panels/match.html",
            "record": record,
            "tables": [
                (title, list(zip_longest(sides, result.placements, result.scores or ())))
                for title, result, sides in tables
            ],
        }

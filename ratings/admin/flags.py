from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from integrations import database
from integrations.admin.base import TenantAdmin, shown_time
from integrations.audit import actor_name
from integrations.models import Role
from integrations.times import shown_in
from ratings.admin import match_text
from ratings.admin.flag_tools import BanFlagged, Confirm, Dismiss, MergeFlagged, SeedFlagged, VoidFlagged
from ratings.admin.match_list import PlaylistFilter
from ratings.admin.small_charts import Chart, line_chart
from ratings.analysis.fair_play.cases import loose_ends
from ratings.analysis.fair_play.flag_text import INNOCENT_REASONS, people_in, summary
from ratings.analysis.fair_play.listing import WORST_FIRST
from ratings.models import Entry, Flag, Player

WON = 0
LOST = 1
NEITHER = 2


class StateFilter(admin.SimpleListFilter):
    """Show the open flags by default."""

    title = parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return list(Flag.State.choices)

    def value(self) -> str:
        return super().value() or Flag.State.OPEN

    def choices(self, changelist: Any) -> Iterator[Any]:
        _all, *states = super().choices(changelist)
        return iter(states)

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(state=self.value())


@admin.register(Flag)
class FlagAdmin(TenantAdmin):
    view_role = Role.MODERATOR
    tools = [VoidFlagged, BanFlagged, MergeFlagged, SeedFlagged, Dismiss, Confirm]
    fields = ["playlist_name", "outcome"]
    list_display = ["__str__", "evidence_in_words", "playlist_name", "last_match"]
    list_filter = [StateFilter, PlaylistFilter, "kind"]
    list_select_related = ["playlist__rule_set"]
    list_per_page = 25
    ordering = list(WORST_FIRST)

    @admin.display(description="what happened")
    def evidence_in_words(self, flag: Flag) -> str:
        return summary(flag, people_in([flag])[0])

    @admin.display(description="playlist")
    def playlist_name(self, flag: Flag) -> str:
        return flag.playlist.name

    @admin.display(ordering="last_at")
    def last_match(self, flag: Flag) -> str:
        return shown_in(flag.last_at, flag.playlist.rules.zone)

    @admin.display(description="state")
    def outcome(self, flag: Flag) -> str:
        if flag.resolved_at is None:
            return "Open"
        by = actor_name(flag.resolved_by, flag.playlist.owner.organization_id)
        ending = f": {flag.reason}" if flag.reason else "."
        when = f"on {shown_time(flag.resolved_at)} by {by}{ending}"
        if flag.state == Flag.State.OPEN:
            return f"Open again, because the run has gone on. It was closed {when}"
        return f"{flag.get_state_display()} {when}"

    def panel(self, request: HttpRequest, obj: Flag) -> dict[str, Any]:
        with database.snapshot():
            [people] = people_in([obj])
            records = match_text.records_of(Entry.objects.filter(id__in=obj.entry_ids))
            corrections = list(obj.corrections.filter(job__isnull=False).order_by("id"))
            ends = loose_ends(obj) if corrections and obj.state == Flag.State.OPEN else None
        steps = [(step, records[step["entry"]]) for step in obj.steps if step["entry"] in records]
        return {
            "lead_template": "admin/panels/flag_lead.html",
            "panel_template": "admin/panels/flag.html",
            "summary": summary(obj, people),
            "innocent_reason": INNOCENT_REASONS[Flag.Kind(obj.kind)],
            "people": people.everybody,
            "chart": _picture(obj, people.players[0]),
            "matches": [
                (record, match_text.line_of(record), match_text.played(record.entry), step["change"])
                for step, record in steps
            ],
            "corrections": corrections,
            "ends": ends,
        }


def _picture(flag: Flag, player: Player) -> Chart:
    zone = flag.playlist.rules.zone
    points = list(accumulate((step["change"] for step in flag.steps), initial=0.0))
    labels = ["Before the run", *(shown_in(step["at"], zone) for step in flag.steps)]
    title = f"The points that {player} gained or lost, added up over these matches"
    if flag.kind == Flag.Kind.LEAVING:
        return line_chart(title, labels, points)
    colours = [NEITHER, *(_colour(step["outcome"]) for step in flag.steps)]
    legend = [(WON, "a win, or the better half of a field"), (LOST, "a loss, or the worse half")]
    return line_chart(title, labels, points, colours)._replace(legend=legend)


def _colour(outcome: float) -> int:
    if outcome == 0.5:
        return NEITHER
    return WON if outcome > 0.5 else LOST

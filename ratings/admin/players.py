from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path, reverse

from integrations import database
from integrations.admin.base import TenantFilter, shown_time
from integrations.audit import Topic, actor_name, actor_of, audit
from integrations.models import Owner, Role
from integrations.tenancy import has_role, visible_to
from integrations.times import to_datetime
from playlists.lookup import playlists
from ratings.admin import match_text
from ratings.admin.player_tools import Ban, Erase, ExportData, LiftBan, Merge, RestoreMatches, VoidMatches
from ratings.admin.searching import SearchedByPlayer
from ratings.ledger.name_index import index_names
from ratings.ledger.roster import remember_names
from ratings.models import Correction, Entry, Flag, Player
from ratings.models.hidden_keys import hides_keys
from ratings.queries.boards import Board
from ratings.queries.corrections import corrections_about
from ratings.queries.history import match_changes_of, struck_seats
from ratings.queries.picking import Candidates
from ratings.ui.picker import suggestions

LISTED = 20


@admin.register(Player)
class PlayerAdmin(SearchedByPlayer):
    view_role = Role.VIEWER
    change_role = Role.MODERATOR
    allowed_actions = {"change"}
    tools = [VoidMatches, RestoreMatches, Ban, LiftBan, Merge, ExportData, Erase]
    list_display = ["__str__", "state", "owner"]
    list_filter = [("owner", TenantFilter), "banned", "hidden"]
    list_select_related = ["owner__organization", "owner__app", "merged_into"]
    player_field = "pk"

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        fields = ["hidden", *self.get_readonly_fields(request, obj)]
        # The pages already leave out a name that holds the key, so a moderator has no need to change it.
        if obj and hides_keys(obj.owner_id) and obj.name and not obj.public_name:
            return fields
        return ["name", *fields]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        key = [] if obj and hides_keys(obj.owner_id) else ["shown_key"]
        return ["ban", "owner", *key, *(["merged_into"] if obj and obj.merged_into_id else [])]

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        return [*self.list_display, *(["shown_key"] if has_role(request, Role.OWNER, to_look=True) else [])]

    @admin.display(description="key")
    def shown_key(self, player: Player) -> str | None:
        return None if hides_keys(player.owner_id) else player.key

    def ban(self, player: Player) -> str:
        person = player.person
        if person.banned_until:
            return f"They are banned until {shown_time(to_datetime(person.banned_until))}."
        return "They are banned." if person.banned else "They are not banned."

    def state(self, player: Player) -> str:
        if player.merged_into:
            return f"Merged into {player.merged_into}"
        return ", ".join(flag for flag in ("banned", "hidden") if getattr(player, flag)).capitalize()

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        is_read_only = obj and (obj.erased or obj.merged_into_id)
        return super().has_change_permission(request, obj) and not is_read_only

    def why_read_only(self, obj: Player) -> str:
        return "This player has been erased." if obj.erased else f"This player has been merged into {obj.merged_into}."

    def changeform_view(self, request: HttpRequest, object_id: str | None = None, *args: Any, **kwargs: Any) -> Any:
        player = self.get_object(request, object_id) if request.method == "POST" and object_id else None
        if player is None:
            return super().changeform_view(request, object_id, *args, **kwargs)
        # Lock before the form reads the row. Otherwise, saving could bring back a name that was erased in between.
        with database.owner_transaction(player.owner_id, exclusive=False):
            return super().changeform_view(request, object_id, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Player, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if "name" in form.changed_data:
            Player.objects.filter(pk=obj.pk).update(named_at=database.clock())
            index_names([obj.pk])
            remember_names([(obj.pk, form.initial["name"])])

    def audit_form(self, request: HttpRequest, form: Any, is_new: bool) -> None:
        player = form.instance
        said = {"name": "Renamed a player.", "hidden": f"{'Hid' if player.hidden else 'Showed'} a player's name."}
        for name in form.changed_data:
            audit(player, actor_of(request), Topic.CORRECTIONS, said[name], player_id=player.pk)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self._suggestions)
        return [path("suggestions/<int:owner_id>/", view, name="player-suggestions"), *super().get_urls()]

    def panel(self, request: HttpRequest, obj: Player) -> dict[str, Any]:
        person = obj.person
        ladders = []
        latest = set[tuple[int, int]]()
        with database.snapshot():
            for playlist in playlists().filter(owner=obj.owner_id).order_by("name"):
                for rows in (match_changes_of(playlist, person.pk), struck_seats(playlist, person)):
                    latest.update(rows.order_by("-at").values_list("at", "entry_id")[:LISTED])
                if place := Board(playlist).place_of(person.pk):
                    ladders.append((playlist, place))
            ids = [entry_id for _, entry_id in sorted(latest, reverse=True)[:LISTED]]
            records = match_text.records_of(Entry.objects.filter(id__in=ids, kind=Entry.Kind.MATCH))
        return {
            "panel_template": "admin/panels/player.html",
            "person": person,
            "ladders": ladders,
            "matches": [
                (record, match_text.line_of(record), match_text.played(record.entry), match_text.state_of(record))
                for record in (records[pk] for pk in ids if pk in records)
            ],
            "flags": Flag.objects.about(obj.owner_id, set(person.ids_of_all_keys())),
            "all_matches": f"{reverse('admin:ratings_match_changelist')}?player={person.pk}",
            "corrections": [
                (correction, match_text.concerns(correction), actor_name(correction.actor, obj.owner.organization_id))
                for correction in _corrections_of(person)
            ],
        }

    def _suggestions(self, request: HttpRequest, owner_id: int) -> HttpResponse:
        owner = get_object_or_404(visible_to(request.user, Owner.objects.all(), Role.MODERATOR), pk=owner_id)
        return suggestions(request, Candidates(owner.pk))


def _corrections_of(person: Player) -> QuerySet[Correction]:
    made = corrections_about(person.owner_id, person.ids_of_all_keys()).filter(job__isnull=False)
    return made.exclude(kind=Correction.Kind.LATE).order_by("-id")[:LISTED]

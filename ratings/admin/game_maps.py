from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse

from integrations.admin.base import TenantAdmin, TenantFilter
from integrations.models import Role
from ratings.connectors.matchzy.progress import Progress
from ratings.models import GameMap


@admin.register(GameMap)
class GameMapAdmin(TenantAdmin):
    view_role = Role.VIEWER
    fields = [
        "state",
        "note",
        "score",
        "rounds_received",
        "players",
        "sent_by",
        "playlist",
        "started_at",
        "heard_at",
    ]
    list_display = ["map", "outcome", "credential", "heard_at"]
    list_filter = ["state", ("playlist", TenantFilter)]
    list_select_related = ["credential", "playlist__owner__organization", "playlist__owner__app"]
    search_fields = ["label", "credential__name"]

    def map(self, game: GameMap) -> str:
        return game.label

    def outcome(self, game: GameMap) -> str:
        score = f", at {game.score}" if game.score else ""
        return f"{game.get_state_display()}{score}. {game.why}"

    def sent_by(self, game: GameMap) -> str:
        return str(game.credential or "")

    def note(self, game: GameMap) -> str:
        return game.why

    def rounds_received(self, game: GameMap) -> int:
        return len(Progress.of(game).rounds)

    def players(self, game: GameMap) -> str:
        latest = Progress.of(game).latest if game.is_open else None
        if latest is None:
            return "See the match." if game.entry_id else "None are kept."
        sides = [", ".join(player.name or "Unnamed" for player in side) for side in latest.sides]
        return " against ".join(names or "Bots" for names in sides)

    def links(self, request: HttpRequest, obj: GameMap) -> list[tuple[str, str]]:
        return [("The match", reverse("admin:ratings_match_change", args=[obj.entry_id]))] if obj.entry_id else []

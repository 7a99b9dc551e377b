"""Each organization's audit log. Nobody can add to it, edit it or delete from it."""

import re
from typing import Any

from django.contrib import admin
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest
from django.utils.html import format_html

from integrations.admin.base import TenantAdmin, TenantFilter, admin_url
from integrations.models import AuditEntry, Organization, Role
from ratings.models import Correction, Player


@admin.register(AuditEntry)
class AuditLogAdmin(TenantAdmin):
    view_role = Role.OWNER
    fields = ["at", "actor", "what", "topic", "organization_name"]
    list_display = ["at", "actor", "what", "topic", "organization_name"]
    list_filter = ["topic", ("organization", TenantFilter)]
    list_per_page = 50
    search_fields = ["actor", "text"]
    sortable_by = ()

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        # A join would drop the entries of an organization that has been deleted.
        name = Organization.objects.filter(pk=OuterRef("organization")).values("name")
        entries: QuerySet[Any] = super().get_queryset(request).annotate(name=Subquery(name))
        return entries

    @admin.display(description="organization")
    def organization_name(self, entry: Any) -> str:
        return str(entry.name or f"Deleted organization {entry.organization_id}")

    def what(self, entry: AuditEntry) -> str:
        text = format_html("{}", entry.text)
        if correction := _correction_in(entry):
            text += format_html(' <a href="{}">See what it changed, and why.</a>', admin_url(correction))
        players = Player.objects.filter(owner__being_deleted=False)
        if entry.player_id and (player := players.filter(pk=entry.player_id).first()):
            text += format_html(' The player is <a href="{}">{}</a>.', admin_url(player), player)
        return text


def _correction_in(entry: AuditEntry) -> Correction | None:
    named = re.match(r"Correction ([0-9]+),", entry.text)
    corrections = Correction.objects.filter(owner__organization=entry.organization_id)
    return corrections.filter(pk=named[1]).exclude(playlist__being_deleted=True).first() if named else None

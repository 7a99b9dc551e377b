"""Tools in place of Django's delete view, which would list every match and delete them all in one transaction."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q
from django.utils.html import format_html

from integrations.admin import organizations
from integrations.admin.base import admin_url
from integrations.admin.tools import DeletingTool
from integrations.models import App, Organization, Role, Server
from playlists.lookup import playlists
from ratings.lifecycle import deleting
from ratings.models import Entry


class Delete(DeletingTool):
    slug = "delete"
    template = "admin/delete.html"
    name = forms.CharField(widget=forms.TextInput(attrs={"size": 40, "autocomplete": "off"}))

    def prepare(self) -> None:
        self.fields["name"].help_text = format_html("Type <strong>{}</strong> to confirm.", self.target.name)

    def exports(self) -> list[dict[str, Any]]:
        return [
            {
                "playlist": playlist,
                "matches": Entry.objects.as_of(playlist.generation).filter(match_id__isnull=False).count(),
                "url": admin_url(playlist, "export"),
            }
            for playlist in playlists().filter(self.playlist_filter()).order_by("owner", "name")
        ]

    def clean_name(self) -> None:
        # A browser shows any run of spaces as one, so the comparison ignores the difference.
        if self.cleaned_data["name"].split() != self.target.name.split():
            raise forms.ValidationError("That is not its name, so nothing was deleted.")

    def playlist_filter(self) -> Q:
        raise NotImplementedError


class DeletePlaylist(Delete):
    """Delete this playlist with its matches, ratings, seasons and corrections. This cannot be undone.

    Players belong to the app or server, and stay. A lobby that still declares this id will start it again, empty.
    """

    role = Role.OWNER

    def playlist_filter(self) -> Q:
        return Q(pk=self.target.pk)

    def delete(self) -> None:
        deleting.request_playlist_deletion(self.target)


class DeleteServer(Delete):
    """Delete this server with its playlists, matches, players and credentials. This cannot be undone.

    Its tokens stop working at once.
    """

    role = Role.OWNER

    def playlist_filter(self) -> Q:
        return Q(owner=self.target.pk) | Q(owner__app=self.target.pk)

    def delete(self) -> None:
        deleting.request_owner_deletion(self.target)


class DeleteApp(DeleteServer):
    """Delete this app and its servers, with their playlists, matches, players and credentials. This cannot be undone.

    Their tokens stop working at once.
    """

    role = Role.OWNER


class DeleteOrganization(Delete):
    """Delete this organization with its apps, servers, playlists, matches, players and credentials.

    This cannot be undone. Its tokens stop working at once. Its members keep their accounts.
    """

    role = None

    def playlist_filter(self) -> Q:
        return Q(owner__organization=self.target.pk)

    def delete(self) -> None:
        deleting.request_organization_deletion(self.target)


admin.site.register(Organization, organizations.OrganizationAdmin, tools=[DeleteOrganization])
admin.site.register(App, organizations.AppAdmin, tools=[DeleteApp])
admin.site.register(Server, organizations.ServerAdmin, tools=[DeleteServer])

"""From nothing to a token in one form."""

from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.text import get_text_list

from integrations import database
from integrations.admin.base import open_to
from integrations.admin.credentials import show_token
from integrations.audit import Topic, actor_of, audit
from integrations.credentials import mint_token
from integrations.models import App, Credential, Organization, Role, Scope
from integrations.owners import free_slug
from integrations.tenancy import visible_to

INTRO = """You get a token, with which a program can declare playlists, file matches and read ratings.

Each game is an app, with its own playlists and players. To test without touching your real ratings, connect the game \
a second time under another name, such as “Arena (test)”, and give that token to your test servers."""


class Connect(forms.Form):
    button = "Get a token"
    organization = forms.ModelChoiceField(Organization.objects.none(), empty_label=None)
    game = forms.CharField(
        max_length=120, label="Game's name", help_text="If you have an app of this name, it gets another credential."
    )

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST if request.method == "POST" else None)
        field: Any = self.fields["organization"]
        field.queryset = visible_to(request.user, Organization.objects.all(), Role.OWNER, to_change=True)
        apps = visible_to(request.user, App.objects.all(), Role.OWNER, to_change=True)
        if with_playlists := apps.filter(playlists__being_deleted=False).distinct().order_by("name")[:5]:
            names = get_text_list([f"“{app.name}”" for app in with_playlists], "and")
            self.fields["game"].help_text += f" Your apps include {names}."

    def save(self) -> Credential:
        organization, name = self.cleaned_data["organization"], self.cleaned_data["game"]
        apps = App.objects.filter(organization=organization)
        app = apps.filter(name__iexact=name, being_deleted=False).first()
        if app is None:
            app = App(organization=organization, name=name, slug=free_slug(name, apps))
            app.clean()
            app.save()
        scopes = f"{Scope.RATING_READ} {Scope.RATING_WRITE}"
        number = app.credentials.count() + 1
        name = f"{app.name[:110]} {number}" if number > 1 else app.name
        credential = Credential(organization=organization, owner=app, scopes=scopes, name=name)
        credential.clean()
        credential.save()
        return credential


@open_to(Role.OWNER)
def connect(request: HttpRequest) -> HttpResponse:
    form = Connect(request)
    if form.is_valid():
        try:
            with database.write():
                credential = form.save()
                text = f"Added the credential “{credential}” to {credential.owner}, with {credential.scopes}."
                audit(credential, actor_of(request), Topic.CREDENTIALS, text)
                return show_token(request, credential, mint_token(credential))
        except ValidationError as error:
            form.add_error(None, error.messages)
    context = {"title": "Connect a game", "form": form, "intro": INTRO}
    return TemplateResponse(request, "admin/tool.html", admin.site.each_context(request) | context)

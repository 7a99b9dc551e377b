from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from integrations import database
from integrations.admin.base import admin_url
from integrations.audit import Topic, actor_of, audit
from integrations.models import App, Invitation, Organization, Role
from integrations.owners import free_slug
from ratings.models.names import is_same_name, tidy
from ratings.queries.usage import MOST_COUNTED_FOR_THE_HOST, usage_by_organization


class StartCommunity(forms.Form):
    button = "Start it, and make the link"
    name = forms.CharField(max_length=120, label="Community's name")
    owner = forms.CharField(max_length=120, label="Its owner", help_text="Say whom the invitation is for.")
    rate_limit = forms.IntegerField(
        min_value=0, max_value=10**9, initial=6000, help_text=Organization._meta.get_field("rate_limit").help_text
    )

    def clean_name(self) -> str:
        name = tidy(self.cleaned_data["name"])
        if any(is_same_name(other.name, name) for other in Organization.objects.filter(being_deleted=False)):
            raise forms.ValidationError("An organization has this name. Invite its owner from its page.")
        return name

    def save(self, actor: str) -> Invitation:
        data = self.cleaned_data
        name = data["name"]
        slug = free_slug(name, Organization.objects.all())
        organization = Organization.objects.create(name=name, slug=slug, rate_limit=data["rate_limit"])
        App.objects.create(organization=organization, slug="game", name="Game")
        audit(organization, actor, Topic.MEMBERS, f"Started “{name}”, and invited “{data['owner']}” as its owner.")
        return organization.invitations.create(name=data["owner"], role=Role.OWNER)


def start_community(request: HttpRequest) -> HttpResponse:
    form = StartCommunity(request.POST or None)
    with database.write():
        invitation = form.save(actor_of(request)) if form.is_valid() else None
    if invitation:
        messages.success(request, f"“{invitation.organization}” is ready. Pass the link on to its owner.")
        return redirect(admin_url(invitation))
    intro = "You get an organization with one app, and a link with which its owner makes their account."
    return _page(request, "admin/tool.html", title="Start a community", form=form, intro=intro)


def usage(request: HttpRequest) -> HttpResponse:
    rows = usage_by_organization()
    return _page(request, "admin/usage.html", title="Usage", rows=rows, most_counted=MOST_COUNTED_FOR_THE_HOST)


def _page(request: HttpRequest, template: str, **context: Any) -> HttpResponse:
    return TemplateResponse(request, template, admin.site.each_context(request) | context)

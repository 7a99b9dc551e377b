from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.contrib.humanize.templatetags.humanize import naturaltime
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from integrations import database
from integrations.admin.base import TenantAdmin, TenantFilter, admin_url, shown_time
from integrations.admin.tools import DeletingTool, Tool
from integrations.audit import Topic
from integrations.models import Role
from integrations.refusal import UserError
from integrations.times import to_datetime
from playlists.lookup import playlists
from ratings.connectors.webhooks import subscribing
from ratings.connectors.webhooks.backlog import count_waiting
from ratings.models import Event, Webhook


class WebhookTool(Tool):
    done = ""

    def act(self) -> None:
        raise NotImplementedError

    def run(self) -> HttpResponse:
        self.act()
        self.log(f"{self.title}.")
        if self.done:
            messages.success(self.request, self.done)
        return redirect(admin_url(self.target))


class SendTest(WebhookTool):
    """Send one test message, also while the webhook is paused. Its answer shows among the latest deliveries."""

    role = Role.OWNER
    slug = "test"
    title = "Send a test"
    button = "Send it"

    def act(self) -> None:
        subscribing.ask_for_test(self.target)


class Pause(WebhookTool):
    """Stop sending. Events wait for up to 30 days, and resuming sends them in order."""

    role = Role.OWNER
    slug = "pause"
    title = "Pause"
    button = "Pause"
    done = "The webhook is paused."
    already_done = done

    @classmethod
    def applies_to(cls, target: Webhook) -> bool:
        return not target.why_paused

    def act(self) -> None:
        subscribing.pause(self.target, f"{self.request.user.get_username()} paused it.")


class Resume(WebhookTool):
    """Go on now, from the first event that has not been delivered."""

    role = Role.OWNER
    slug = "resume"
    title = "Resume"
    button = "Resume"
    done = "The webhook goes on from where it stopped."
    already_done = "The webhook is active."

    @classmethod
    def applies_to(cls, target: Webhook) -> bool:
        return bool(target.why_paused or target.failures)

    def act(self) -> None:
        subscribing.resume(self.target)


class Skip(Tool):
    """Give up on this event, so that the events after it can be sent. This cannot be undone.

    If it is being sent at this moment, it may still arrive. The feed keeps it either way.
    """

    role = Role.OWNER
    slug = "skip"
    title = "Skip the stuck delivery"
    button = "Skip it"
    already_done = "No delivery is stuck now."

    @classmethod
    def applies_to(cls, target: Webhook) -> bool:
        return subscribing.stuck_event(target) is not None

    def prepare(self) -> None:
        self.event = subscribing.stuck_event(self.target)
        if self.event:
            self.headline = f"The event {self.event.type} of {shown_time(to_datetime(self.event.at))} is stuck."

    def relied_on(self) -> object:
        return self.event and self.event.number

    def describe_change(self) -> str:
        return "Another delivery is stuck now."

    def run(self) -> HttpResponse:
        event = self.event
        username = self.request.user.get_username()
        if event and subscribing.skip(self.target, event, username):
            self.log(f"Skipped event {event.number}.")
            next_step = "Resume the webhook to send the rest." if self.target.why_paused else "The webhook goes on."
            messages.success(self.request, f"The delivery is skipped. {next_step}")
        else:
            messages.info(self.request, "That delivery is no longer stuck, so nothing more was skipped.")
        return redirect(admin_url(self.target))


class RenewSecret(WebhookTool):
    """Sign with a new secret. For 24 hours each delivery is also signed with the present one."""

    role = Role.OWNER
    slug = "new-secret"
    title = "New secret"
    button = "Make a new secret"
    done = "It has a new secret. Open “Show the signing secret” to copy it."

    @classmethod
    def applies_to(cls, target: Webhook) -> bool:
        return target.format == Webhook.Format.JSON

    def prepare(self) -> None:
        self.fields["renewed"] = forms.CharField(widget=forms.HiddenInput, initial=self.target.old_secret_until)

    def act(self) -> None:
        # Sent twice, it would end the secret that the receiver still has.
        if self.cleaned_data["renewed"] == str(self.target.old_secret_until):
            subscribing.renew_secret(self.target)


class Remove(DeletingTool):
    """Delete this webhook. Events that it has not sent yet are not sent."""

    role = Role.OWNER
    slug = "remove"

    def delete(self) -> None:
        self.target.delete()


class WebhookForm(forms.ModelForm):  # type: ignore[type-arg]
    new_url = forms.CharField(
        label="URL",
        widget=forms.TextInput({"size": 70, "autocomplete": "off", "class": "vTextField"}),
        help_text="In Discord: Edit Channel, Integrations, Webhooks, New Webhook, Copy Webhook URL.",
    )
    format = forms.ChoiceField(choices=[("", "Tell from the URL"), *Webhook.Format.choices], required=False)
    playlists = forms.TypedMultipleChoiceField(
        coerce=int,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="With none ticked, it takes them all.",
    )
    types = forms.MultipleChoiceField(
        label="Events",
        choices=Event.Type.choices,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="With none ticked, it takes them all.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fields: Any = self.fields
        owners = [self.instance.owner_id] if self.instance.pk else fields["owner"].queryset
        self._playlists = playlists().filter(owner__in=owners).select_related("owner__organization", "owner__app")
        names = {
            playlist.pk: f"{playlist.name} ({playlist.owner})" if len(owners) > 1 else playlist.name
            for playlist in self._playlists
        }
        fields["playlists"].choices = (dict.fromkeys(self.instance.playlists, "A deleted playlist") | names).items()
        if self.instance.pk:
            url_field = fields["new_url"]
            url_field.required = False
            url_field.help_text = f"It is at {self.instance.host}, and is not shown again. Leave empty to keep it."

    def clean(self) -> None:
        super().clean()
        data = self.cleaned_data
        webhook = self.instance
        if self.errors:
            return
        webhook.owner = data.get("owner") or webhook.owner
        webhook.format = data["format"]
        webhook.url = data["new_url"] or webhook.url
        if self._playlists.filter(pk__in=data["playlists"]).exclude(owner=webhook.owner).exists():
            self.add_error("playlists", f"Choose only playlists of {webhook.owner}.")
        try:
            subscribing.check_webhook(webhook)
        except UserError as error:
            self.add_error("new_url", error.message)
        data["format"] = webhook.format


@admin.register(Webhook)
class WebhookAdmin(TenantAdmin):
    view_role = Role.OWNER
    change_role = Role.OWNER
    audit_topic = Topic.WEBHOOKS
    unlogged_fields = {"new_url"}
    allowed_actions = {"add", "change"}
    form = WebhookForm
    tools = [SendTest, Pause, Resume, Skip, RenewSecret, Remove]
    fields = ["owner", "new_url", "name", "format", "playlists", "types"]
    list_display = ["__str__", "owner", "state"]
    list_filter = [("owner", TenantFilter)]
    list_select_related = ["owner__organization", "owner__app"]
    search_fields = ["name"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["owner"] if obj else []

    def state(self, webhook: Webhook) -> str:
        if webhook.why_paused:
            return f"Paused. {webhook.why_paused}"
        if webhook.failures:
            is_due = webhook.holder or webhook.held_until < database.clock()
            again = "now" if is_due else naturaltime(to_datetime(webhook.held_until))
            return f"Failing: {webhook.failures} in a row. It tries again {again}."
        if webhook.refusals == 1:
            return "Active, but Discord refused its last message."
        if webhook.refusals:
            return f"Active, but Discord refused its last {webhook.refusals} messages."
        return "Active."

    def links(self, request: HttpRequest, obj: Webhook) -> list[tuple[str, str]]:
        renamed = {} if obj.why_paused else {Resume.title: "Try again now"}
        return [(renamed.get(title, title), url) for title, url in super().links(request, obj)]

    def save_model(self, request: HttpRequest, obj: Webhook, form: Any, change: bool) -> None:
        if not change:
            subscribing.subscribe(obj)
            return
        super().save_model(request, obj, form, change)
        if "new_url" in form.changed_data:
            obj.save(update_fields=["url", "format"])
            if not obj.why_paused:
                subscribing.resume(obj)

    def added_message(self, obj: Webhook) -> str:
        return "The webhook gets what happens from now on. Send a test to see that it arrives."

    def panel(self, request: HttpRequest, obj: Webhook) -> dict[str, Any]:
        return {
            "lead_template": "admin/panels/webhook.html",
            "state": self.state(obj),
            "waiting": count_waiting(obj),
            "deliveries": obj.deliveries.order_by("-id"),
            "is_refreshing": obj.wants_test,
            "lacks_links": obj.format == Webhook.Format.DISCORD and not settings.PUBLIC_URL,
        }

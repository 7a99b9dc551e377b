"""`ratings.admin` registers this admin, and adds the tools that need a ledger."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils.html import format_html

from integrations import database
from integrations.admin.base import TenantAdmin, TenantFilter
from integrations.api.decoding import convert
from integrations.audit import Topic, actor_of, audit
from integrations.models import Role
from integrations.refusal import Refusal
from playlists.declarations import Description
from playlists.defining import check_model_rates_teams, check_playlist_limit, check_starts_from, define_playlist
from playlists.forms import MODEL_CHOICES, cleaned_rules, setting_fields
from playlists.models import Playlist, Visibility
from playlists.presets import PRESETS, with_preset
from playlists.rules import Rules, read_rules
from playlists.setting_groups import groups_of
from playlists.sharing import set_visibility

# The form fields that describe a playlist, with their names in `rating/define`.
DESCRIPTION = {"name": "name", "game": "game", "teams": "teams", "team_size": "teamSize"}
HELP_FOR_A_NEW_ONE = {
    "owner": "Playlists of the same app share their players.",
    "slug": "Programs use this short name for it, such as ranked5. It cannot be changed.",
    "game": "This is optional. It names the game, if the app has several.",
    "team_size": "This is the usual number of players on a side.",
}
NO_PRESET = "none"
WITHOUT_A_PRESET = "Plain Glicko-2 ratings, exactly as GameSpice Matchmaking works them out."
_LABEL = "<strong>{}</strong>. {}"


class PlaylistForm(forms.ModelForm):  # type: ignore[type-arg]
    declaration: dict[str, Any]
    visibility = forms.ChoiceField(
        label="Its pages are",
        widget=forms.RadioSelect,
        choices=[
            (Visibility.PRIVATE, "Private: for this organization's members"),
            (Visibility.UNLISTED, "Unlisted: for whoever has their address, which cannot be guessed"),
            (Visibility.PUBLISHED, "Published: for everybody, and on the front page"),
        ],
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["visibility"] = self.instance.visibility
        if "rankPoints" in self.fields:
            self.fields["rankPoints"].disabled = True
        for name, field in self.fields.items():
            sent_as = DESCRIPTION.get(name, name)
            if sent_as in self.instance.declared:
                warning = format_html(
                    "<strong>A lobby declares this as {}, and its next boot will overwrite a change.</strong>",
                    database.as_json(self.instance.declared[sent_as]),
                )
                field.help_text = format_html("{} {}", field.help_text, warning)

    def chosen_rules(self) -> Rules | None:
        return cleaned_rules(self, self.instance.rules.model)

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        data = self.cleaned_data
        adding = self.instance.pk is None
        rules = self.chosen_rules()
        if rules is None:
            return
        described = {sent_as: data[name] for name, sent_as in DESCRIPTION.items()}
        self.declaration = {"id": data.get("slug", self.instance.slug), **described, **rules.settings()}
        try:
            convert(self.declaration, Description)
            check_model_rates_teams(rules, data["teams"])
            if adding:
                check_playlist_limit(data["owner"].pk)
            else:
                check_starts_from(self.instance.owner_id, self.declaration)
        except Refusal as refusal:
            raise ValidationError(refusal.message) from None


class NewPlaylistForm(PlaylistForm):
    preset = forms.ChoiceField(
        label="It is for",
        required=False,
        widget=forms.RadioSelect,
        choices=[
            *((name, format_html(_LABEL, preset.purpose, preset.description)) for name, preset in PRESETS.items()),
            (NO_PRESET, format_html(_LABEL, "Something else", WITHOUT_A_PRESET)),
        ],
        help_text="This only chooses the first settings. After you save, you can change them under Settings.",
    )
    model = forms.ChoiceField(required=False, choices=[("", "The one that suits its purpose"), *MODEL_CHOICES])

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, help_text in HELP_FOR_A_NEW_ONE.items():
            self.fields[name].help_text = help_text

    def chosen_rules(self) -> Rules | None:
        if self.cleaned_data["preset"] == "team" and self.cleaned_data["team_size"] == 1:
            self.add_error("team_size", "Say how many players a team has. For one a side, choose “Ranked 1v1”.")
            return None
        chosen = {name: self.cleaned_data[name] for name in ("preset", "model") if self.cleaned_data[name]}
        if not chosen:
            self.add_error("preset", "Say what the playlist is for.")
            return None
        return read_rules(with_preset({name: value for name, value in chosen.items() if value != NO_PRESET}))


class PlaylistSettingsAdmin(TenantAdmin):
    view_role = Role.VIEWER
    change_role = Role.OWNER
    allowed_actions = {"add", "change"}
    actions = None
    list_filter = [("owner", TenantFilter), "published"]
    list_select_related = ["owner__organization", "owner__app", "rule_set"]
    search_fields = ["name", "slug"]

    def get_form(self, request: HttpRequest, obj: Playlist | None = None, change: bool = False, **kwargs: Any) -> Any:
        form = type("Form", (PlaylistForm,), setting_fields(obj.rules)) if obj else NewPlaylistForm
        return super().get_form(request, obj, change, form=form, **kwargs)

    def get_fieldsets(self, request: HttpRequest, obj: Playlist | None = None) -> Any:
        fields = ["owner", "slug", *DESCRIPTION, "visibility"]
        if obj is None:
            own_model = ("Choose the rating model yourself", {"fields": ["model"], "classes": ["collapse"]})
            return [(None, {"fields": ["preset", *fields]}), own_model]
        if not self.has_change_permission(request, obj):
            return [(None, {"fields": ["owner", "slug", *DESCRIPTION, "rating_model"]})]
        fieldsets: list[Any] = [(None, {"fields": ["name", "visibility"]})]
        for group in groups_of(obj.rules):
            classes = ["collapse"] if group.is_folded else []
            fieldsets.append((group.title, {"fields": group.settings, "classes": classes}))
        about = [name for name in fields if name not in ("name", "visibility")]
        return [
            *fieldsets,
            ("Its id, its game and its teams", {"fields": [*about, "rating_model"], "classes": ["collapse"]}),
        ]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["owner", "slug", "rating_model"] if obj else []

    def rating_model(self, playlist: Playlist) -> str:
        return playlist.rules.title

    def save_model(self, request: HttpRequest, obj: Playlist, form: PlaylistForm, change: bool) -> None:
        saved, _ = define_playlist(owner_id=obj.owner_id, fields=form.declaration, actor=actor_of(request))
        set_visibility(saved, form.cleaned_data["visibility"])
        obj.pk = saved.pk

    def audit_form(self, request: HttpRequest, form: Any, is_new: bool) -> None:
        """Log only who may read its pages, since `define_playlist` has logged the rest."""
        if "visibility" in form.changed_data:
            text = f"Made the pages of “{form.instance.name}” {form.cleaned_data['visibility']}."
            audit(form.instance, actor_of(request), Topic.SHARING, text)

    def added_message(self, obj: Playlist) -> str:
        return f"The playlist “{obj.name}” is added, and takes matches."

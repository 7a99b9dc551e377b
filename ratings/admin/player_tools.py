import json

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from integrations import database
from integrations.admin.base import admin_url
from integrations.admin.tools import Tool
from integrations.audit import actor_of
from integrations.models import Role
from integrations.times import DAY_SECONDS, SECOND
from playlists.lookup import playlists
from ratings.admin.tools import CorrectionTool, player_field
from ratings.corrections import kinds
from ratings.corrections.merging import keys_of, playlists_of
from ratings.ledger.roster import aliases_of
from ratings.lifecycle.erasing import erase, prepare_erasure
from ratings.lifecycle.personal_data import personal_data
from ratings.models import Correction, Player
from ratings.queries.history import struck_seats


class VoidMatches(CorrectionTool):
    """Give everybody the ratings they would have had if none of this player's matches had been filed."""

    role = Role.MODERATOR
    slug = "void"
    title = "Void their matches"
    kind = kinds.Void(kinds.PlayersMatches())

    @classmethod
    def playlist_ids(cls, target: Player) -> set[int]:
        return playlists_of(target.owner_id, [target.person_id])

    @classmethod
    def applies_to(cls, target: Player) -> bool:
        return bool(cls.playlist_ids(target))

    def prepare(self) -> None:
        choices = playlists().filter(pk__in=self.playlist_ids(self.target))
        everywhere = "Every playlist" if len(choices) != 1 else None
        self.fields["playlist"] = forms.ModelChoiceField(choices, empty_label=everywhere, required=False, label="On")

    def draft(self) -> Correction:
        return self.kind.draft(self.cleaned_data["playlist"] or self.target.owner, player=self.target)


class RestoreMatches(VoidMatches):
    """Undo the voiding of this player's matches. One that was also voided for another cause stays voided.

    A ban that still stands is such a cause.
    """

    role = Role.MODERATOR
    slug = "restore"
    title = "Restore their matches"
    kind = kinds.Restore(kinds.PlayersMatches())

    @classmethod
    def playlist_ids(cls, target: Player) -> set[int]:
        keys = keys_of(target.pk, aliases_of(target.owner_id))
        if not Correction.objects.filter(player__in=keys, kind__in=[kinds.Void.name, kinds.Ban.name]).exists():
            return set()
        return {
            playlist.pk
            for playlist in playlists().filter(owner=target.owner_id)
            if struck_seats(playlist, target.person).filter(revision__voided=True).exists()
        }


class BanForm(CorrectionTool):
    void_matches = forms.BooleanField(
        label="Void all of their matches so far, on every playlist", required=False, initial=True
    )
    days = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=3650,
        help_text="The ban ends by itself after this many days. Voided matches stay voided. Leave empty for no end.",
    )

    def draft_for(self, player: Player) -> Correction:
        days = self.cleaned_data["days"]
        until = database.clock() + days * DAY_SECONDS * SECOND if days else None
        return kinds.Ban(with_matches=self.cleaned_data["void_matches"], until=until).draft(player.owner, player=player)


class Ban(BanForm):
    """Take away this player's rank on every board. You can undo this.

    Your game is told of the ban, and has to keep them out itself. A match that is filed for them is still rated.
    """

    role = Role.MODERATOR
    slug = "ban"
    title = "Ban"

    @classmethod
    def applies_to(cls, target: Player) -> bool:
        return not target.banned and target.merged_into_id is None

    def draft(self) -> Correction:
        return self.draft_for(self.target)


class LiftBan(CorrectionTool):
    """Give this player their ranks back."""

    role = Role.MODERATOR
    slug = "lift-ban"
    title = "Lift the ban"
    restore_matches = forms.BooleanField(label="Restore any matches that the ban voided", required=False, initial=True)

    @classmethod
    def applies_to(cls, target: Player) -> bool:
        return target.banned and target.merged_into_id is None

    def draft(self) -> Correction:
        lift = kinds.LiftBan(with_matches=self.cleaned_data["restore_matches"])
        return lift.draft(self.target.owner, player=self.target)


class Merge(CorrectionTool):
    """Give this player's matches, on every playlist, to another player, whose name is kept.

    Their later matches go to that player too. A merge cannot be undone.
    """

    role = Role.MODERATOR
    slug = "merge"
    is_dangerous = True
    title = "Merge"

    @classmethod
    def applies_to(cls, target: Player) -> bool:
        return not target.erased and target.merged_into_id is None

    def prepare(self) -> None:
        self.fields["into"] = player_field(self.target.owner_id, may_add=False)

    def clean_into(self) -> Player:
        into: Player = self.cleaned_data["into"]
        if into.erased or into.person_id == self.target.pk:
            raise forms.ValidationError("Choose another player.")
        return into

    def draft(self) -> Correction:
        return kinds.Merge.into_key(self.target, self.cleaned_data["into"].key)


class ExportData(Tool):
    """Download all that is held on this player, as JSON, for an access request. It names no other player.

    Its last part lists the flags on them. Decide for yourself whether to pass that part on.
    """

    role = Role.OWNER
    slug = "export"
    title = "Export their data"
    button = "Download"

    def run(self) -> HttpResponse:
        text = json.dumps(personal_data(self.target, actor_of(self.request)), ensure_ascii=False, indent=1)
        disposition = f'attachment; filename="player-{self.target.pk}.json"'
        return HttpResponse(text, content_type="application/json", headers={"Content-Disposition": disposition})


class Erase(Tool):
    """Remove this player's key and name, and those merged with them, from everything that is stored.

    Their results stay, under a blank row, so no rating moves. An erasure cannot be undone.
    """

    role = Role.OWNER
    slug = "erase"
    is_dangerous = True
    title = "Erase"
    button = "Erase for good"
    reason = forms.CharField(max_length=500, required=False)

    @classmethod
    def applies_to(cls, target: Player) -> bool:
        return not target.erased

    def run(self) -> HttpResponse:
        erasure = prepare_erasure(self.target.owner, self.target.key)
        erase([erasure], actor=actor_of(self.request), reason=self.cleaned_data["reason"])
        messages.success(self.request, "The player is erased.")
        return redirect(admin_url(self.target))

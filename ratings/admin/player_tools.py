from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from integrations.admin.base import actor_of, admin_url
from integrations.admin.tools import Tool
from playlists.lookup import playlists
from ratings.admin.tools import CorrectionTool, player_field
from ratings.corrections import kinds
from ratings.corrections.merging import keys_of, playlists_of
from ratings.ledger.roster import aliases_of
from ratings.lifecycle.erasing import erase, prepare_erasure
from ratings.models import Correction, Player
from ratings.queries.history import struck_seats


class VoidMatches(CorrectionTool):
    """Give everybody the ratings they would have had if none of this player's matches had been filed."""

    slug, title, kind = "void", "Void their matches", kinds.Void()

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
    """Undo the voiding of this player's matches. One that was also voided for another reason stays voided."""

    slug, title, kind = "restore", "Restore their matches", kinds.Restore()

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


class Ban(CorrectionTool):
    """Take away this player's rank on every board, and void all of their matches so far on every playlist.

    A ban does not stop them from playing. Their later matches will still be rated, for them and for everybody else.

    To leave their matches standing, tick Banned on their page instead. Either can be undone.
    """

    slug, title = "ban", "Ban"

    @classmethod
    def applies_to(cls, target: Player) -> bool:
        return not target.banned and target.merged_into_id is None

    def draft(self) -> Correction:
        return kinds.Ban().draft(self.target.owner, player=self.target)


class LiftBan(CorrectionTool):
    """Give this player their ranks back, and restore the matches that were voided for them on every playlist.

    To leave those voided, untick Banned on their page instead.
    """

    slug, title = "lift-ban", "Lift the ban"

    @classmethod
    def applies_to(cls, target: Player) -> bool:
        return target.banned and target.merged_into_id is None

    def draft(self) -> Correction:
        return kinds.LiftBan().draft(self.target.owner, player=self.target)


class Merge(CorrectionTool):
    """Give this player's matches, on every playlist, to another player, whose name is kept.

    Their later matches go to that player too. A merge cannot be undone.
    """

    slug, title = "merge", "Merge"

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


class Erase(Tool):
    """Remove this player's key and name, and those merged with them, from everything that is stored.

    Their results stay, under a blank row, so no rating moves. An erasure cannot be undone.
    """

    slug, title, button = "erase", "Erase", "Erase for good"
    reason = forms.CharField(max_length=500, required=False)

    @classmethod
    def applies_to(cls, target: Player) -> bool:
        return not target.erased

    def run(self) -> HttpResponse:
        erasure = prepare_erasure(self.target.owner, self.target.key)
        erase([erasure], actor=actor_of(self.request), reason=self.cleaned_data["reason"])
        messages.success(self.request, "The player is erased.")
        return redirect(admin_url(self.target))

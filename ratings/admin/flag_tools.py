"""A moderator's actions on a flag. Applying any of their corrections but a ban confirms the flag."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import get_text_list

from integrations.admin.base import admin_url
from integrations.admin.tools import Tool
from integrations.audit import actor_of
from integrations.models import Role
from integrations.refusal import UserError
from playlists.rules.base import RATING_BOUND
from ratings.admin import match_text
from ratings.admin.player_tools import BanForm
from ratings.admin.tools import CorrectionTool, player_field
from ratings.analysis.fair_play.flag_text import people_in, summary
from ratings.analysis.fair_play.flags import resolve
from ratings.corrections import kinds
from ratings.corrections.requesting import request_preview
from ratings.ledger.entries import live_matches
from ratings.models import Correction, Entry, Flag, Player, Rating
from ratings.transfer.seeds.kinds import Seeding
from ratings.transfer.seeds.rows import SeedRow
from ratings.transfer.seeds.scales import Scale


def players_of(flag: Flag) -> list[Player]:
    return [player for player in people_in([flag])[0].everybody if not player.erased]


def _choice_of(players: list[Player], **options: Any) -> forms.ModelChoiceField:  # type: ignore[type-arg]
    rows = Player.objects.filter(id__in=[player.pk for player in players])
    return forms.ModelChoiceField(rows, **{"initial": players[0], "empty_label": None, **options})


class FlagCorrection(CorrectionTool):
    @property
    def intro(self) -> str:
        return f"{super().intro}\n\n{summary(self.target, people_in([self.target])[0])}"

    def draft_for_flag(self) -> Correction:
        raise NotImplementedError

    def draft(self) -> Correction:
        correction = self.draft_for_flag()
        correction.flag = self.target
        return correction


class VoidFlagged(FlagCorrection):
    """Give everybody the ratings that they would have had without this flag's matches. You can undo this."""

    role = Role.MODERATOR
    slug = "void"
    title = "Void these matches"

    @classmethod
    def applies_to(cls, target: Flag) -> bool:
        return live_matches(target.playlist.generation).filter(id__in=target.entry_ids).exists()

    def prepare(self) -> None:
        records = match_text.records_of(Entry.objects.filter(id__in=self.target.entry_ids).order_by("at"))
        choices = [
            (pk, format_html("{}, {}", match_text.line_of(record), match_text.played(record.entry)))
            for pk, record in records.items()
        ]
        self.fields["spared"] = forms.TypedMultipleChoiceField(
            label="Except for", choices=choices, coerce=int, required=False, widget=forms.CheckboxSelectMultiple
        )

    def draft_for_flag(self) -> Correction:
        flagged = kinds.FlaggedMatches.of(self.target, self.cleaned_data["spared"])
        if not flagged.matches:
            raise UserError("Every match is ticked as an exception, so there is nothing to void.")
        return kinds.Void(flagged).draft(self.target.playlist)


class BanFlagged(FlagCorrection, BanForm):
    """Take away a player's rank on every board. You can undo this on their page.

    The flag stays open, so that you can deal with its matches and its other players too.
    """

    role = Role.MODERATOR
    slug = "ban"
    title = "Ban"

    @classmethod
    def applies_to(cls, target: Flag) -> bool:
        return any(not player.banned for player in players_of(target))

    def prepare(self) -> None:
        players = [player for player in players_of(self.target) if not player.banned]
        self.fields = {"player": _choice_of(players), **self.fields}
        self.fields["void_matches"].initial = False

    def draft_for_flag(self) -> Correction:
        return self.draft_for(self.cleaned_data["player"])


class MergeFlagged(FlagCorrection):
    """If this is somebody's second account, give its matches to their first. A merge cannot be undone.

    Two accounts that have played in the same match cannot be merged.
    """

    role = Role.MODERATOR
    slug = "merge"
    title = "Merge"

    @classmethod
    def applies_to(cls, target: Flag) -> bool:
        return bool(players_of(target))

    def prepare(self) -> None:
        self.fields = {
            "player": _choice_of(players_of(self.target), label="Second account"),
            "into": player_field(self.target.playlist.owner_id, may_add=False, label="First account"),
            **self.fields,
        }

    def draft_for_flag(self) -> Correction:
        player, into = self.cleaned_data["player"], self.cleaned_data["into"]
        if into.erased or into.person_id == player.pk:
            raise UserError("Choose another player as the first account.")
        return kinds.Merge.into_key(player, into.key)


class SeedFlagged(FlagCorrection):
    """Give this newcomer a higher rating from now on, so that they meet stronger opponents. You can undo this."""

    role = Role.MODERATOR
    slug = "seed"
    title = "Seed higher"
    rating = forms.FloatField(min_value=-RATING_BOUND, max_value=RATING_BOUND)

    @classmethod
    def applies_to(cls, target: Flag) -> bool:
        return target.kind == Flag.Kind.UNDERRATED and bool(players_of(target))

    def prepare(self) -> None:
        players = players_of(self.target)
        played_like = round(self.target.figures["played_like"])
        self.fields = {"player": _choice_of(players), **self.fields}
        today = self._rating_of(players[0])
        field = self.fields["rating"]
        field.help_text = f"Their rating today is {today:.0f}, and their results suggest roughly {played_like}."
        if played_like > today:
            field.initial = played_like
        else:
            field.help_text += " So it has caught up by itself, and you may not need to do this."

    def _rating_of(self, player: Player) -> float:
        row = Rating.objects.as_of(self.target.playlist.generation).filter(player=player).first()
        return float(row.rating if row else self.target.playlist.rules.start)

    def draft_for_flag(self) -> Correction:
        if self.cleaned_data["rating"] <= self._rating_of(self.cleaned_data["player"]):
            raise UserError("That is no higher than their rating today.")
        row = SeedRow(player=self.cleaned_data["player"].key, rating=self.cleaned_data["rating"])
        draft, _ = Seeding.from_rows(
            self.target.playlist, [row], Scale(scale="as_is"), overwrite=True, is_dry_run=False
        )
        return draft


class Dismiss(Tool):
    """Take this flag out of the queue, because nothing wrong happened. It comes back only if the run goes on."""

    role = Role.MODERATOR
    slug = "dismiss"
    title = "Dismiss"
    state = Flag.State.DISMISSED
    reason = forms.CharField(max_length=500, required=False, widget=forms.TextInput(attrs={"size": 60}))

    @classmethod
    def applies_to(cls, target: Flag) -> bool:
        return target.state != cls.state

    def prepare(self) -> None:
        self.voided = kinds.FlaggedMatches.voided_for(self.target.playlist_id, self.target.pk)
        count = self.voided.still_voided(self.target.playlist) if self.voided else 0
        if count and self.state == Flag.State.DISMISSED:
            self.fields["restore"] = forms.BooleanField(
                label=f"Restore its {count} voided match{pluralize(count, 'es')}",
                required=False,
                initial=True,
                help_text="You see a preview first. The flag is dismissed when you apply it.",
            )

    @property
    def intro(self) -> str:
        banned = [str(player) for player in players_of(self.target) if player.banned]
        if not banned or self.state != Flag.State.DISMISSED:
            return super().intro
        return f"{super().intro}\n\nThis lifts no ban. To lift that of {get_text_list(banned, 'or')}, open their page."

    def run(self) -> HttpResponse:
        if self.voided and self.cleaned_data.get("restore"):
            draft = kinds.Restore(self.voided).draft(self.target.playlist, flag=self.target)
            request_preview(draft, actor=actor_of(self.request), reason=self.cleaned_data["reason"])
            return redirect(admin_url(draft))
        resolve(self.target, self.state, actor=actor_of(self.request), reason=self.cleaned_data["reason"])
        messages.success(self.request, f"The flag is {self.state}.")
        return redirect(f"{reverse('admin:ratings_flag_changelist')}?playlist={self.target.playlist_id}")


class Confirm(Dismiss):
    """Take this flag out of the queue as a real case, without changing any rating."""

    role = Role.MODERATOR
    slug = "confirm"
    title = "Confirm without a correction"
    button = "Confirm"
    state = Flag.State.CONFIRMED

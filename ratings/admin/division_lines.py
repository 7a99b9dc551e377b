from functools import cached_property
from math import fsum
from typing import Any

import msgspec
from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from integrations import database
from integrations.admin.base import admin_url
from integrations.admin.tools import Tool
from integrations.audit import actor_of
from integrations.models import Role
from integrations.refusal import Refusal
from playlists.defining import define_playlist
from playlists.forms import DivisionsField, NumbersByNameField
from playlists.rules import with_settings
from ratings.queries.boards import Board
from ratings.queries.division_shares import Shares, count_by_division, draw_lines, shares_of
from ratings.queries.points_level import level_to_keep, standings_of

USUAL_SHARES = Shares(
    [("Master", 0.02), ("Diamond", 0.08), ("Platinum", 0.2), ("Gold", 0.3), ("Silver", 0.25)], "Bronze"
)


class PercentsField(NumbersByNameField):
    widget = forms.Textarea(attrs={"rows": 7})
    example = "Master: 2%"

    def lines(self, numbers: dict[str, Any]) -> list[str]:
        return [f"{line}%" for line in super().lines(numbers)]

    def read_line(self, line: str, numbers: dict[str, Any]) -> None:
        super().read_line(line.removesuffix("%"), numbers)

    def validate(self, value: dict[str, float]) -> None:
        super().validate(value)
        if not all(percent >= 0 for percent in value.values()):
            raise forms.ValidationError("Each share must be a number from 0 to 100.")
        if fsum(value.values()) > 100.5:
            raise forms.ValidationError(
                f"These add up to {fsum(value.values()):g}%. Give each division only its own players, and not those "
                "of the divisions above it."
            )


class DrawLines(Tool):
    """Say what share of the ranked players each division should have, and get its threshold from today's board.

    The thresholds then stay where they are, so the shares drift as people play. Nobody's score moves.
    """

    role = Role.OWNER
    slug = "draw-lines"
    title = "Draw the divisions"
    button = "Preview"
    template = "admin/division_lines.html"
    shares = PercentsField(help_text='Enter one division on each line, the highest first, such as "Master: 2%".')
    rest = forms.CharField(
        label="Everybody else", max_length=32, required=False, help_text="Leave it empty to give them no division."
    )

    def prepare(self) -> None:
        # The preview's own button sends the thresholds that it showed, since the board moves meanwhile.
        if "thresholds" in self.data:
            self.fields = {"thresholds": DivisionsField()}
        elif not self.is_bound:
            with database.snapshot():
                today = shares_of(Board(self.target)) or USUAL_SHARES
            self.fields["shares"].initial = {name: round(100 * share, 1) for name, share in today.by_division}
            self.fields["rest"].initial = today.rest

    def relied_on(self) -> object:
        return self.target.rules.settings()["divisions"]

    def describe_change(self) -> str:
        return "The divisions were changed meanwhile."

    def clean(self) -> None:
        self.drawn: list[dict[str, Any]] = []
        if self.errors or "thresholds" in self.fields:
            return
        percents = self.cleaned_data["shares"]
        shares = Shares([(name, percent / 100) for name, percent in percents.items()], self.cleaned_data["rest"])
        with database.snapshot():
            board = Board(self.target)
            scores = list(board.ranked.values_list("score", flat=True))
            if not scores:
                raise forms.ValidationError("Nobody has a rank yet, so there is no board to draw the lines on.")
            divisions = draw_lines(shares, scores, board.rules)
            try:
                rules = with_settings(board.rules, {"divisions": msgspec.to_builtins(divisions)})
            except Refusal as refusal:
                raise forms.ValidationError(refusal.message) from None
            today, then = count_by_division(board, board.rules), count_by_division(board, rules)
        own = {division.name: division for division in board.rules.divisions}
        self.drawn = [
            {
                "division": division,
                "players": then[division],
                "share": then[division] / len(scores),
                "today": own.get(division.name),
                "players_today": today[own[division.name]] if division.name in own else None,
            }
            for division in reversed(divisions)
        ]

    @cached_property
    def drawn_as_text(self) -> str:
        return str(DivisionsField().prepare_value([msgspec.to_builtins(row["division"]) for row in self.drawn[::-1]]))

    def is_valid(self) -> bool:
        return super().is_valid() and "thresholds" in self.fields

    def run(self) -> HttpResponse:
        fields = {"id": self.target.slug, "divisions": self.cleaned_data["thresholds"]}
        fields |= level_to_keep(self.target.rules, standings_of(self.target), database.clock())
        define_playlist(owner_id=self.target.owner_id, fields=fields, actor=actor_of(self.request))
        messages.success(self.request, "The divisions have their new thresholds. Nobody's score has moved.")
        return redirect(admin_url(self.target))

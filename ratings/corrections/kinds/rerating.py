from typing import Any, Self

from msgspec.structs import replace

from playlists.defining import check_model_rates_teams
from playlists.rule_text import differences
from playlists.rules import Rules, read_rules, with_settings
from ratings.corrections.kinds.base import CorrectionKind, playlist_of
from ratings.corrections.outcomes import Outcome
from ratings.corrections.previews import Preview
from ratings.corrections.summaries import groups_after
from ratings.corrections.workspace import Workspace
from ratings.ledger.replay import Replay
from ratings.models import Correction
from ratings.queries.boards import Board
from ratings.queries.division_shares import draw_lines, shares_of
from ratings.queries.groups import Group
from ratings.queries.points_level import level_to_keep


class Rerate(CorrectionKind):
    """Replay the whole history as if these had always been the rules."""

    name = Correction.Kind.RERATE
    announcement = reason_in_the_log = "Every match was rated again under new rules"
    previews_the_board = True

    rules: Rules
    # Keep today's divisions, and move them so that each has the share of the players that it has today.
    keeps_shares: bool = False

    @classmethod
    def read(cls, correction: Correction) -> Self:
        return cls(read_rules(correction.arguments), correction.arguments.get("keepsShares", False))

    def arguments(self) -> dict[str, Any]:
        return self.rules.settings() | {"keepsShares": self.keeps_shares}

    def earlier_job(self, correction: Correction) -> None:
        check_model_rates_teams(self.rules, playlist_of(correction).teams)

    def plan(self, correction: Correction, workspace: Workspace) -> None:
        assert correction.playlist
        # A lobby may have declared more teams since the request.
        check_model_rates_teams(self.rules, correction.playlist.teams)
        rules = self._with_todays_shares(correction, workspace) if self.keeps_shares else self.rules
        workspace.replace_rules(correction.playlist.pk, [(rules, correction.at)], correction)

    def preview(self, correction: Correction, preview: Preview) -> Outcome:
        today = playlist_of(correction).rules
        outcome = super().preview(correction, preview)
        for summary in outcome.playlists:
            summary.settings = differences(today, preview.plan_for(correction).ledger.rule_book.latest)
            summary.is_of_another_model = self.rules.model != today.model
        return outcome

    def describe(self, correction: Correction) -> str:
        return f"The whole history, under {self.rules.title}"

    def _with_todays_shares(self, correction: Correction, workspace: Workspace) -> Rules:
        """The new scores are known only after a replay, so this takes one more. Divisions change no score."""
        playlist = playlist_of(correction)
        shares = shares_of(Board(playlist))
        if shares is None:
            return self.rules
        replay = Replay(workspace.plan_for(correction).ledger.with_rules(self.rules), correction.at)
        replay.run(through=correction.at, progress=lambda fraction: workspace.progress(0))
        groups = groups_after(playlist, replay, replay.standings)
        scores = [replay.standings[player].score for player, group in groups.items() if group == Group.RANKED]
        if not scores:
            return self.rules
        rules = with_settings(self.rules, level_to_keep(self.rules, replay.standings.values(), correction.at))
        return replace(rules, divisions=draw_lines(shares, scores, rules))

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.formats import date_format

from integrations.admin.base import admin_url, shown_time
from integrations.admin.tools import Tool
from integrations.models import Role
from integrations.times import SECOND, to_datetime
from ratings.admin.evaluation import evaluation_panel
from ratings.admin.small_charts import Chart, bar_chart, line_chart
from ratings.analysis.fair_play.findings import FEWEST_MATCHES
from ratings.analysis.fair_play.health import Checkup, Health
from ratings.analysis.fair_play.wins import name_of
from ratings.analysis.tuning.jobs import evaluation_with_better_rules, evaluations_of
from ratings.jobs.queue import enqueue
from ratings.models import Job

HEADINGS = {
    "newcomers": "Newcomers, in their first ten matches",
    "role": "By role",
    "map": "By map",
    "party": "By a side's largest party, in the matches that had one",
    "character": "By character, in the matches in which not every side picked it",
}


class HealthPage(Tool):
    slug = "health"
    title = "Health"
    button = "Review the whole history now"
    template = "admin/health.html"

    @classmethod
    def role_for(cls, target: Any, is_sending: bool) -> Role:
        return Role.MODERATOR if is_sending else Role.VIEWER

    def waiting_review(self) -> Job | None:
        reviews = Job.objects.filter(owner=self.target.owner_id, kind=Job.Kind.REVIEW, finished_at=None)
        return reviews.filter(arguments__playlist=self.target.pk, arguments__whole=True).first()

    def run(self) -> HttpResponse:
        if not self.waiting_review():
            enqueue(Job.Kind.REVIEW, owner_id=self.target.owner_id, playlist=self.target.pk, whole=True)
        return redirect(admin_url(self.target, self.slug))

    def report(self) -> dict[str, Any]:
        checkup = Checkup(self.target)
        split_by = self.request.GET.get("splitBy")
        if split_by not in checkup.by_tag:
            split_by = None
        health = checkup.health(split_by)
        evaluation = evaluations_of(self.target).first()
        with_better_rules = evaluation_with_better_rules(self.target)
        # A group's rows for the values of a tag stand together.
        order = {name_of(row): index for index, row in enumerate(checkup.wins)}
        rows = sorted(((name_of(row), row) for row in health.wins), key=lambda named: order.get(named[0], len(order)))
        wins = {by: [(name, row) for name, row in rows if row.by == by] for by in HEADINGS}
        return {
            "health": health,
            "findings": [(finding, finding.url(self.target)) for finding in checkup.findings],
            "split_by": split_by,
            "reviewed": health.reviewed_at and shown_time(to_datetime(health.reviewed_at * SECOND)),
            "since": health.since is not None and _day(health.since),
            "is_too_early": health.matches < FEWEST_MATCHES,
            "open_flags": self.target.flags.open().count(),
            "charts": self._charts(health) if health.weeks else [],
            "wins": [(by, HEADINGS[by], rows) for by, rows in wins.items() if rows],
            "evaluation": evaluation,
            "better": with_better_rules and evaluation_panel(with_better_rules),
            "learned": evaluation_panel(evaluation) if evaluation and evaluation.result else None,
        }

    def _charts(self, health: Health) -> list[Chart]:
        weeks = health.weeks
        days = [_day(week.start) for week in health.weeks]
        bands = [f"{100 * row.from_chance:.0f}–{row.from_chance + 0.1:.0%}" for row in health.evenness]
        players: dict[str, Any] = {
            "known already": [max(0, week.active_players - week.new_players) for week in weeks],
            "new": [week.new_players for week in weeks],
        }
        leavers = [week.with_leaver / week.matches for week in weeks]
        by_chance = [row.matches for row in health.evenness]
        charts = [
            bar_chart("Matches by their favourite's chance, by hindsight", bands, {"matches": by_chance}),
            bar_chart("Lopsided matches each week", days, {"share": [week.lopsided or 0 for week in weeks]}, ".0%"),
            bar_chart("Players each week", days, players),
            line_chart("The mean rating of each week's players", days, [week.mean_rating for week in weeks]),
            bar_chart("Matches with a leaver each week", days, {"share": leavers}, ".0%"),
        ]
        lowest_first = sorted(self.target.rules.divisions, key=lambda division: division.start)
        shares: dict[str, Any] = {
            division.name: [week.divisions.get(division.name, 0) / week.active_players for week in weeks]
            for division in lowest_first
        }
        return [*charts, bar_chart("Each week's players by division", days, shares, ".0%")] if shares else charts


def _day(seconds: int) -> str:
    return date_format(to_datetime(seconds * SECOND), "j M Y")

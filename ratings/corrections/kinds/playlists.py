from integrations import database
from integrations.refusal import Refusal
from playlists.models import BEGINNING_OF_TIME
from ratings.corrections.kinds.base import CorrectionKind, playlist_of
from ratings.corrections.workspace import Workspace
from ratings.ledger.applying import NEW_CLOSE
from ratings.ledger.open_season import overdue_boundary
from ratings.models import Correction, Entry, Job, Season
from ratings.queries.season_results import final_season

Kind = Correction.Kind


class CloseSeason(CorrectionKind):
    name = Kind.CLOSE
    has_its_own_event = True

    # A close that came with an imported history has no number.
    season: int | None = None

    def earlier_job(self, correction: Correction) -> Job | None:
        assert self.season
        generation = playlist_of(correction).generation
        closes = Correction.objects.requested().filter(playlist=correction.playlist_id, kind=self.name)
        open_season = generation.season + closes.waiting().count()
        if self.season > open_season:
            message = f"Season {self.season} has not begun; the open season is {open_season}."
            raise Refusal(409, "season_not_open", message)
        if self.season < open_season and (same := closes.filter(arguments__season=self.season).order_by("job").last()):
            return same.job
        if self.season < open_season or overdue_boundary(generation, database.clock()):
            raise Refusal(409, "season_closed", f"Season {self.season} has already ended.")
        return None

    def plan(self, correction: Correction, workspace: Workspace) -> None:
        plan = workspace.plan_for(correction)
        plan.append(correction, Entry.Kind.CLOSE, database.as_json(NEW_CLOSE))
        plan.closes_a_season = True

    def describe(self, correction: Correction) -> str:
        return f"Season {self.season}" if self.season else "The playlist"


class Finalize(CorrectionKind):
    """Freeze a closed season's results. No rating moves, and `ratings.corrections.finalizing` does the work."""

    name = Kind.FINALIZE
    job_kind = Job.Kind.FINALIZE

    season: int
    # When that season had closed, as far as the request knew. A correction that is applied first can renumber seasons.
    closed_at: int | None = None

    def earlier_job(self, correction: Correction) -> Job | None:
        playlist = playlist_of(correction)
        requested = Correction.objects.requested().filter(playlist=playlist)
        if same := requested.filter(kind=self.name, arguments__season=self.season).first():
            return same.job
        if final_season(playlist, self.season):
            raise Refusal(409, "already_done", f"Season {self.season} was imported with its final results.")
        if self.season >= playlist.generation.season + requested.waiting().filter(kind=Kind.CLOSE).count():
            raise self.not_closed()
        return None

    def on_request(self, correction: Correction) -> None:
        closed = Season.objects.as_of(playlist_of(correction).generation).filter(number=self.season)
        self.closed_at = self.closed_at or closed.values_list("closed_at", flat=True).first()
        correction.arguments = self.arguments()

    def plan(self, correction: Correction, workspace: Workspace) -> None:
        """Leave the workspace empty, so that a dry run shows that nobody moves."""

    def not_closed(self) -> Refusal:
        return Refusal(409, "season_not_closed", f"Season {self.season} has not been closed, so it cannot be final.")

    def describe(self, correction: Correction) -> str:
        return f"Season {self.season}"


class CalendarClose(CorrectionKind):
    name = Kind.CALENDAR
    has_its_own_event = True

    def plan(self, correction: Correction, workspace: Workspace) -> None:
        # An empty plan is enough, because any replay applies every boundary that has passed.
        workspace.plan_for(correction).closes_a_season = True


class Recompute(CorrectionKind):
    name = Kind.RECOMPUTE

    def plan(self, correction: Correction, workspace: Workspace) -> None:
        plan = workspace.plan_for(correction)
        plan.reach_back_to(BEGINNING_OF_TIME)
        plan.reasons.add(self.name)

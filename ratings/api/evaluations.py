from typing import Annotated

import msgspec
from msgspec import Meta

from integrations.api.endpoint import operation
from integrations.api.wire import Answer, Body, PlaylistId, Shape
from playlists.declarations import Declaration
from ratings.analysis.tuning.jobs import evaluations_of, request_evaluation
from ratings.api.examples import PLAYLIST
from ratings.api.moderation import Accepted, CorrectionView
from ratings.api.shapes import PlaylistQuery
from ratings.models import Job


class EvaluateRequest(Body):
    playlist: PlaylistId


class EvaluateView(CorrectionView):
    """Ask whether other rules would forecast a playlist's matches better.

    It changes nothing. When the `job` is done, `rating/evaluation` has the report.
    """

    @operation(example=PLAYLIST, status=202, once=True)
    def post(self, body: EvaluateRequest) -> Accepted:
        return Accepted(request_evaluation(self.playlist(body.playlist)).pk)


class TriedRules(Shape):
    rules: Annotated[Declaration, Meta(description="The model and its fitted settings, as `rating/define` takes them.")]
    log_loss: Annotated[float, Meta(description="Lower is better. It is null if no match could be scored.")] | None
    is_winner: Annotated[bool, Meta(description="The advice is to switch to these rules.")]


class Evaluation(Shape):
    job: int
    at: int
    matches: int
    scored: int
    log_loss: Annotated[float, Meta(description="This is of the rules that the playlist had.")] | None
    verdict: str
    learned: list[str]
    alternatives: list[TriedRules]


class LatestEvaluation(Answer):
    evaluation: Annotated[Evaluation, Meta(description="This is null if none has been done.")] | None


class EvaluationView(CorrectionView):
    """Read a playlist's latest evaluation."""

    @operation(example=PLAYLIST)
    def get(self, query: PlaylistQuery) -> LatestEvaluation:
        playlist = self.playlist(query.playlist)
        job = evaluations_of(playlist).filter(state=Job.State.DONE).first()
        if not (job and job.finished_at and job.result):
            return LatestEvaluation(None)
        report = job.result
        alternatives = [
            TriedRules(
                msgspec.convert({"id": playlist.slug, "model": tried["model"], **tried["settings"]}, Declaration),
                tried["logLoss"]["calibrated"],
                tried["rules"] == report["winner"],
            )
            for tried in report["alternatives"]
        ]
        figures = report["matches"], report["scored"], report["logLoss"]["calibrated"]
        at = int(job.finished_at.timestamp())
        return LatestEvaluation(
            Evaluation(job.pk, at, *figures, report["verdict"], report.get("learned", []), alternatives)
        )

"""The page of one correction: the preview of a draft, or what it changed."""

from typing import Any

import msgspec
from django.db.models import F, OuterRef, Q, QuerySet, Subquery, TextField, Value
from django.db.models.functions import Coalesce
from django.http import HttpRequest

from integrations import database
from integrations.admin.base import admin_url, shown_time
from integrations.tenancy import has_role
from integrations.times import to_datetime
from ratings.admin import match_text
from ratings.admin.amendments import changed_fields
from ratings.admin.correction_tools import (
    Apply,
    rereading_of,
)
from ratings.admin.season_board import season_board
from ratings.analysis.fair_play.cases import loose_ends
from ratings.corrections import kinds
from ratings.corrections.kinds.newcomers import WithNewcomers
from ratings.corrections.outcomes import Outcome
from ratings.corrections.requesting import why_outdated
from ratings.models import Correction, Entry, Flag, Job, Player, Revision
from ratings.models.hidden_keys import hides_keys
from ratings.queries.moves import applied_together
from ratings.transfer.imports.outcomes import ImportOutcome, MatchList, UndoOutcome

MATCHES_LISTED = 20
UNDO_HEADINGS = {
    "void": "These matches are removed",
    "restore": "These matches come back",
    "amend": "These matches go back to their earlier result",
}


def correction_panel(request: HttpRequest, obj: Correction) -> dict[str, Any]:
    is_draft = obj.job is None
    kind = kinds.kind_of(obj)
    previewed = kind.outcome_type.of(obj.preview)
    applied = _outcome(obj)
    outdated = is_draft and why_outdated(obj)
    may_apply = has_role(request, Apply.role_for(obj, is_sending=True), obj)
    if hides_keys(obj.owner_id) and kind.outcome_type is not Outcome and not obj.flag_id:
        # What a file held may name players by their keys.
        previewed = previewed.without_the_file()
    latest = kind.outcome_type.of(obj.job) if obj.job and not obj.came_with_an_import else previewed
    report = latest.report if isinstance(latest, ImportOutcome) else None
    with database.snapshot():
        concerned = list(_changed_matches(obj)[:MATCHES_LISTED])
        if is_draft and obj.entry and obj.entry.kind == Entry.Kind.MATCH:
            concerned = [obj.entry]
        records = match_text.records_of(concerned).values()
    return {
        **_particulars(obj, kind),
        "title": f"{obj}: a preview" if is_draft else str(obj),
        "lead_template": "admin/panels/headline.html",
        "panel_template": "admin/panels/correction.html",
        "headline": match_text.concerns(obj),
        "job": obj.job or obj.preview,
        "is_draft": is_draft,
        "effect": _effect(obj, kind),
        "outdated": outdated,
        "may_apply": may_apply,
        "summaries": _with_players(previewed, obj),
        "changes": _with_players(applied, obj),
        "shared_with": applied.jobs - 1,
        "matches": [
            (record.entry, match_text.line_of(record), match_text.played(record.entry), record.voided)
            for record in records
        ],
        "match_lists": _match_lists(previewed),
        "findings": latest,
        "lines": latest.in_words(is_done=not is_draft),
        "reading": rereading_of(request, obj) if may_apply else None,
        "import_summary": report and report.summary(is_done=not is_draft),
        "left_out": report.reasons if report and not is_draft and not hides_keys(obj.owner_id) else None,
        "apply_url": admin_url(obj, Apply.slug) if is_draft and Apply.applies_to(obj) and not outdated else None,
    }


def _effect(correction: Correction, kind: kinds.CorrectionKind) -> str:
    """Say what a correction does besides moving ratings."""
    is_done = correction.job is not None and correction.job.state == Job.State.DONE
    if isinstance(kind, kinds.Finalize) and is_done:
        return f"Season {kind.season} is now final."
    if isinstance(kind, kinds.Ban):
        end = f"until {shown_time(to_datetime(kind.until))}" if kind.until else "until somebody lifts the ban"
        return f"This takes away their rank on every board, {end}."
    if isinstance(kind, kinds.Restore) and correction.flag_id:
        return "This also dismisses the flag."
    return ""


def _particulars(correction: Correction, kind: kinds.CorrectionKind) -> dict[str, Any]:
    """Return what the page shows of only one kind of correction."""
    is_draft = correction.job is None
    if isinstance(kind, kinds.CloseSeason) and is_draft and kind.season and correction.playlist_id:
        return {"board": season_board(correction.playlist_id, kind.season)}
    with database.snapshot():
        if isinstance(kind, kinds.Amend) and correction.entry:
            return {"changed_fields": changed_fields(correction, *match_text.records_of([correction.entry]).values())}
        if isinstance(kind, kinds.Ban) and correction.flag and correction.flag.state == Flag.State.OPEN:
            banning = [correction.player.person_id] if is_draft and correction.player else []
            return {"ends": loose_ends(correction.flag, banning, with_matches=kind.with_matches)}
    return {}


def _changed_matches(correction: Correction) -> QuerySet[Entry]:
    """Return the matches that read differently after a correction, with the newest first.

    A ban also revises a match that was already voided, to note a second cause. That is not a change.
    """
    is_earlier = Q(added__lt=OuterRef("added")) | Q(added=OuterRef("added"), id__lt=OuterRef("id"))
    earlier = Revision.objects.filter(is_earlier, entry=OuterRef("entry")).order_by("-added", "-id")
    changes = (
        Revision.objects.filter(correction=correction)
        .exclude(action=Revision.REORDER)
        .alias(
            was_voided=Coalesce(Subquery(earlier.values("voided")[:1]), False),
            body_before=Coalesce(Subquery(earlier.values("body")[:1]), Value(""), output_field=TextField()),
        )
        .exclude(voided=F("was_voided"), body=F("body_before"), moved_from=None)
    )
    return Entry.objects.filter(pk__in=changes.values("entry"), kind=Entry.Kind.MATCH).order_by("-at")


def _match_lists(previewed: Outcome) -> list[MatchList]:
    if isinstance(previewed, ImportOutcome):
        return previewed.match_lists
    lists = []
    undone = previewed.undone if isinstance(previewed, UndoOutcome) else {}
    # PostgreSQL does not keep the order of a JSON object's keys.
    for action in filter(undone.__contains__, UNDO_HEADINGS):
        listed = undone[action]
        with database.snapshot():
            records = match_text.records_of(Entry.objects.filter(id__in=listed.first).order_by("at", "id")).values()
        lines = [(match_text.line_of_result(record.result), match_text.played(record.entry)) for record in records]
        lists.append(MatchList(UNDO_HEADINGS[action], list(lines), listed.count - len(lines)))
    return lists


def _outcome(correction: Correction) -> Outcome:
    """Return what a correction changed. Those that waited together share a summary, kept with their last job."""
    job = correction.job
    if job is None or job.state != Job.State.DONE or correction.came_with_an_import:
        return Outcome()
    return Outcome.of(applied_together(job).last())


def _with_players(outcome: Outcome, correction: Correction) -> list[dict[str, Any]]:
    """Return the summaries for the template, with each player in place of their id."""
    players: dict[int, Any] = Player.objects.in_bulk(
        [pk for summary in outcome.playlists for pk in summary.player_ids()]
    )
    if isinstance(kind := kinds.kind_of(correction), WithNewcomers):
        players |= kind.newcomer_labels()
    players |= {player: f"{name} (new)" for player, name in outcome.newcomers.items()}
    summaries: list[dict[str, Any]] = msgspec.to_builtins(outcome.playlists)
    for summary in summaries:
        for row in (*summary["movers"], *summary["leaders"]):
            row["player"] = players[row["player"]]
    return summaries

"""Copy a closed season's board to its final results. They show all at once, when the last is written."""

from django.db.models import F, QuerySet

from integrations import database
from integrations.refusal import UserError
from playlists.lookup import playlists
from ratings.corrections.kinds import Finalize, announce_corrections
from ratings.jobs.leases import Lease
from ratings.ledger.storage import delete_final_seasons, write_final_results
from ratings.models import Correction, FinalSeason, Season
from ratings.models.ledger import WAITING
from ratings.queries.boards import Board
from ratings.queries.final_differences import compare
from ratings.queries.season_results import CurrentResults, final_season


def finalize(lease: Lease) -> None:
    """The job queues with the owner's corrections, so the board cannot change while it is read."""
    correction = Correction.objects.get(job=lease.jobs[0])
    assert correction.playlist_id
    playlist = playlists().filter(pk=correction.playlist_id).first()
    asked = Finalize.read(correction)
    number = asked.season
    if playlist is None or final_season(playlist, number):
        return
    board = Board(playlist, number)
    if board.closed is None:
        raise asked.not_closed()
    if asked.closed_at not in (None, board.closed.closed_at):
        raise UserError(
            f"A correction has renumbered the seasons, so season {number} is no longer the one that was meant. "
            "Nothing was made final. Look at the seasons, and ask again."
        )
    previous = Season.objects.as_of(playlist.generation).filter(number=number - 1).first()
    # An earlier attempt may have been interrupted.
    delete_final_seasons(playlist.final_seasons.filter(added=WAITING))
    with database.write():
        lease.check()
        season = FinalSeason.objects.create(
            playlist=playlist,
            number=number,
            previous_close=previous.closed_at if previous else None,
            opened_at=board.closed.opened_at,
            closed_at=board.closed.closed_at,
            at=correction.at,
            actor=correction.actor,
            added=WAITING,
            corrections_compared=0,
        )
    for results in CurrentResults(board).all():
        database.check_disk_space()
        with database.write():
            lease.check()
            write_final_results(season, results)
        season.players += len(results)
        lease.report(season.players / board.total)
        database.let_others_write()
    with database.owner_transaction(playlist.owner_id, exclusive=True):
        lease.check()
        season.added = playlist.generation_id
        season.save(force_update=True)
        announce_corrections([correction])
        lease.finish()


def finals_to_compare() -> QuerySet[FinalSeason]:
    finals: QuerySet[FinalSeason] = FinalSeason.objects.published()
    return finals.exclude(corrections_compared=F("corrections_since"))


def compare_finals(lease: Lease) -> None:
    """Note which of a playlist's final seasons would now have other results."""
    playlist_id = lease.jobs[0].arguments["playlist"]
    for pk in database.ids_of(finals_to_compare().filter(playlist=playlist_id)):
        with database.snapshot():
            playlist, final = playlists().filter(pk=playlist_id).first(), FinalSeason.objects.filter(pk=pk).first()
            if playlist is None or final is None:
                continue
            found = compare(playlist, final)
        with database.write():
            lease.check()
            FinalSeason.objects.filter(pk=pk).update(
                differences=found.digest,
                differing=found.differing,
                in_another_division=found.in_another_division,
                first_differing=[row.player.pk for row in found.first],
                corrections_compared=final.corrections_since,
            )

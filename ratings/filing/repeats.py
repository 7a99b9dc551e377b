"""Notice that a typed match may be on record already, as it is when both opponents record it."""

from integrations import database
from integrations.times import SECOND, microseconds
from playlists.lookup import playlists
from playlists.models import Playlist
from ratings.engines.base import Result
from ratings.filing.sameness import outcome
from ratings.models import Correction, Entry, Player
from ratings.models.ledger import WAITING
from ratings.queries.history import match_changes_of
from ratings.queries.matches import MatchRecord, match_records

# Long enough to reach from a club night to the next morning, but not to the same hour of the next day.
REPEAT_HOURS = 18
# A player on a busy game server may have many matches in that time.
MOST_COMPARED = 100


def possible_repeat(
    playlist: Playlist, result: Result, played_at: float | None, follows: int | None
) -> MatchRecord | None:
    """Return the latest match of about that time that had the same sides, if it still counts.

    The winner and the scores are not compared, since two people may give them differently. `follows` is the id of an
    entry that this match is known to be a rematch of, which also rules out those that were recorded before it.
    """
    with database.snapshot():
        players = Player.objects.in_bulk(result.players())
        if len(players) < len(result.players()):
            # A newcomer has no earlier match.
            return None
        typed = outcome(result, players)
        at = database.clock() if played_at is None else microseconds(played_at)
        for match in _matches_around(playlist.pk, players[result.players()[0]].person_id, at):
            earlier = outcome(match.result, match.players)
            if earlier.keys() == typed.keys() and not is_undone(match):
                return None if match.entry.pk == follows else match
    return None


def is_undone(match: MatchRecord) -> bool:
    """Return whether the match is voided, or will be as soon as a waiting job has run."""
    voids = Correction.objects.filter(entry=match.entry, kind=Correction.Kind.VOID, job__isnull=False)
    return match.voided or voids.filter(job__finished_at=None).exists()


def _matches_around(playlist_id: int, person_id: int, at: int) -> list[MatchRecord]:
    """Return one player's matches near a time, and any that wait to be rated, with the last recorded first."""
    # A correction may have been published since the caller read the playlist.
    playlist = playlists().get(pk=playlist_id)
    margin = REPEAT_HOURS * 3600 * SECOND
    span = (at - margin, at + margin)
    rated = (
        match_changes_of(playlist, person_id).filter(at__range=span).order_by("-at").values_list("entry_id", flat=True)
    )
    late = Correction.objects.filter(playlist=playlist, kind=Correction.Kind.LATE, entry__added=WAITING)
    waiting = late.filter(entry__at__range=span).order_by("-id").values_list("entry", flat=True)
    entries = Entry.objects.filter(pk__in=[*rated[:MOST_COMPARED], *waiting[:MOST_COMPARED]])
    return match_records(playlist, list(entries.order_by("-id")))

"""Answer a matchId that is sent again. The same result is a duplicate, and a different one is a conflict."""

import msgspec

from integrations import database
from integrations.refusal import Refusal, unavailable
from playlists.lookup import find_playlist
from ratings.filing.answers import Filed, answer, current_standings
from ratings.filing.sameness import same_result
from ratings.filing.submissions import Submission
from ratings.ledger.entries import entries_on_record
from ratings.ledger.match_ids import masked
from ratings.ledger.results import decode_result
from ratings.ledger.roster import look_up
from ratings.models import Change, Correction, Player
from ratings.models.ledger import WAITING
from ratings.queries.history import changes_by


def answer_resend(owner_id: int, submission: Submission) -> Filed:
    """Return the players' current ratings and what the match changed, or raise a 409 if the result differs."""
    with database.snapshot():
        playlist = find_playlist(owner_id, submission.playlist)
        match_ids = [submission.match_id, masked(submission.match_id)]
        entry = entries_on_record(playlist.generation).filter(match_id__in=match_ids).first()
        if entry is None:
            # The import that holds this id may yet fail, and a "duplicate" would lose the match for good.
            raise unavailable("An import that holds this matchId is under way. Try again shortly.", "import_pending")
        roster = look_up(owner_id, submission.player_keys())
        people = {key: roster.person(key) for key in roster.ids}
        filed = decode_result(entry.body)
        if not same_result(filed, people_by_id(filed.players()), submission, people):
            raise Refusal(409, "match_conflict", "This matchId was already filed with a different result or score.")

        by_player = changes_by(playlist, {entry: people.values()})[entry.pk]
        changes = {key: by_player[person] for key, person in people.items() if person in by_player}
        unrated = {key for key, change in changes.items() if change.kind == Change.Kind.UNRATED}
        standings = current_standings(playlist, {key: person for key, person in people.items() if key not in unrated})
        late = Correction.objects.filter(entry=entry, kind=Correction.Kind.LATE)
        job = late.values_list("job", flat=True).get() if entry.added == WAITING else None
    first_answer = answer(playlist.rules, playlist.generation.season, standings, changes, roster.public_ids, job)
    return msgspec.structs.replace(first_answer, duplicate=True)


def people_by_id(ids: list[int]) -> dict[int, int]:
    """Map each player's id to the id of the person that they are after merges. Erased players are left out."""
    rows = Player.objects.filter(id__in=ids, key__isnull=False).values_list("id", "merged_into")
    return {id: merged_into or id for id, merged_into in rows}

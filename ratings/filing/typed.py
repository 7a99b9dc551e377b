"""A match as somebody typed it in: among picked players, and newcomers who are so far only a name."""

import secrets
from collections.abc import Sequence
from typing import NamedTuple

from integrations import database
from integrations.models import Owner
from integrations.player_keys import key_minter
from integrations.refusal import Refusal
from playlists.models import Playlist
from ratings.engines.base import Result
from ratings.filing.submissions import Participant, Submission
from ratings.filing.submitting import file_match
from ratings.ledger.results import with_aliases
from ratings.ledger.roster import enrol, player_by_key, write_names
from ratings.models import Entry, Player, Recording, RecordingLink
from ratings.models.names import as_account


class TypedMatch(NamedTuple):
    # The first newcomer is player -1, and so on down.
    result: Result
    newcomers: list[str]
    played_at: float | None


class Ticket(NamedTuple):
    """One showing of a form, and what was sent from it."""

    form: str
    content: str

    @property
    def match_id(self) -> str:
        return f"typed-{self.form}-{self.content}"


def enrol_newcomers(owner: Owner, names: Sequence[str]) -> dict[int, int]:
    """From the ids that stood in for them to their own. The caller holds the owner's lock exclusively."""
    ids = {}
    for number, name in enumerate(names, 1):
        # The key that a spreadsheet gives the same name, unless a namesake has it.
        key = key_minter(owner.key_scope)(as_account(name))
        key = secrets.token_urlsafe(16) if player_by_key(owner.pk, key) else key
        roster = enrol(owner.pk, [key])
        write_names(roster, {key: name})
        ids[-number] = roster.ids[key]
    return ids


def recorded_with(playlist: Playlist, ticket: Ticket) -> Entry | None:
    return Entry.objects.filter(playlist=playlist, match_id=ticket.match_id).first()


def record_match(
    playlist: Playlist, typed: TypedMatch, ticket: Ticket, *, actor: str, link: RecordingLink | None = None
) -> Entry:
    """A form records one match, however often it is sent. Only staff can date one far back."""
    with database.owner_transaction(playlist.owner_id, exclusive=True):
        if earlier := recorded_with(playlist, ticket):
            return earlier
        from_this_form = (Ticket(ticket.form, "").match_id, Ticket(ticket.form, "~").match_id)
        if Entry.objects.filter(playlist=playlist, match_id__range=from_this_form).exists():
            message = (
                "This form has already recorded another result, which stands. If this is a second match, record it now."
            )
            raise Refusal(409, "form_used", message)
        result = with_aliases(typed.result, enrol_newcomers(playlist.owner, typed.newcomers))
        players = Player.objects.in_bulk(result.players())
        submission = Submission(
            playlist=playlist.slug,
            match_id=ticket.match_id,
            sides=[
                [Participant(players[seat.player].handle, seat.participation, seat.leaver) for seat in side]
                for side in result.sides
            ],
            placements=result.placements,
            scores=result.scores,
            played_at=typed.played_at,
        )
        file_match(owner_id=playlist.owner_id, submission=submission, actor=actor, any_age=link is None)
        entry: Entry = Entry.objects.get(playlist=playlist, match_id=ticket.match_id)
        Recording.objects.create(entry=entry, playlist=playlist, link=link, actor=actor)
        return entry

"""Record a match that somebody typed into a form. Its players are existing ones, or newcomers with only a name."""

import secrets
from collections.abc import Sequence
from typing import NamedTuple

from integrations import database
from integrations.models import Owner
from integrations.player_keys import key_minter
from integrations.refusal import Refusal
from playlists.lookup import playlists
from playlists.models import Playlist
from ratings.engines.base import Result
from ratings.filing.repeats import is_undone, possible_repeat
from ratings.filing.storing import Filer
from ratings.filing.submissions import Submission
from ratings.filing.submitting import file_match
from ratings.ledger.results import with_aliases
from ratings.ledger.roster import enrol, player_by_key, write_names
from ratings.models import Entry, Player, Recording, RecordingLink
from ratings.models.names import normalized_name
from ratings.queries.matches import MatchRecord, match_record
from ratings.queries.picking import Candidates, LadderCandidates


class Newcomer(NamedTuple):
    name: str
    # The form offered this many players with a similar name, and the user said that they are other people.
    lookalikes_seen: int = 0

    def may_be_among(self, candidates: Candidates) -> bool:
        """Return whether somebody with a name like this one has not been asked about, such as one added just now."""
        return len(candidates.lookalikes(self.name)) > self.lookalikes_seen


class ManualMatch(NamedTuple):
    # Newcomers have no id yet, so the result calls them -1, -2 and so on.
    result: Result
    newcomers: list[Newcomer]
    played_at: float | None
    # The id of the earlier entry, if the user said that this match is a rematch.
    follows: int | None = None


class FormToken(NamedTuple):
    """One display of a form, and the content that was sent from it."""

    form: str
    content: str

    @property
    def match_id(self) -> str:
        return f"typed-{self.form}-{self.content}"


def enrol_newcomers(owner: Owner, newcomers: Sequence[Newcomer], candidates: Candidates) -> dict[int, int]:
    """Create a player for each newcomer, and return a map from the temporary ids to the real ones.

    `candidates` are the players that the form offered. The caller holds the owner's lock exclusively.
    """
    for newcomer in newcomers:
        if newcomer.may_be_among(candidates):
            message = (
                f"A player who may be “{newcomer.name}” has been added since this was typed in. "
                "Type it in again, and say whether that is the same person."
            )
            raise Refusal(409, "name_taken", message)
    ids = {}
    for number, newcomer in enumerate(newcomers, 1):
        # Use the key that a spreadsheet import gives this name, unless another player has it.
        key = key_minter(owner.key_scope)(normalized_name(newcomer.name))
        if player_by_key(owner.pk, key):
            key = secrets.token_urlsafe(16)
        roster = enrol(owner.pk, [key])
        write_names(roster, {key: newcomer.name})
        ids[-number] = roster.ids[key]
    return ids


def current_match(entry: Entry) -> MatchRecord:
    with database.snapshot():
        return match_record(playlists().get(pk=entry.playlist_id), Entry.objects.get(pk=entry.pk))


def recorded_with(playlist: Playlist, form_token: FormToken) -> Entry | None:
    """Return the match that this form has already recorded with the same content, unless it was undone."""
    entry: Entry | None = Entry.objects.filter(playlist=playlist, match_id=form_token.match_id).first()
    return None if entry is None or is_undone(current_match(entry)) else entry


def record_match(
    playlist: Playlist, typed: ManualMatch, form_token: FormToken, *, actor: str, link: RecordingLink | None = None
) -> Entry:
    """Record a typed match once, however often its form is sent. Only staff can give it a date far in the past.

    The form has already asked about namesakes and repeats. They are checked again here, under the owner's lock,
    because another phone may have recorded a match since.
    """
    with database.owner_transaction(playlist.owner_id, exclusive=True):
        if earlier := recorded_with(playlist, form_token):
            return earlier
        _check_form_is_unused(playlist, form_token, typed.follows)
        if possible_repeat(playlist, typed.result, typed.played_at, typed.follows):
            raise Refusal(409, "possible_repeat", "Somebody has just recorded a match with these players.")
        candidates = LadderCandidates(playlist) if link else Candidates(playlist.owner_id)
        result = with_aliases(typed.result, enrol_newcomers(playlist.owner, typed.newcomers, candidates))
        players = Player.objects.in_bulk(result.players())
        submission = Submission.of(
            result, players, playlist=playlist.slug, match_id=form_token.match_id, played_at=typed.played_at
        )
        file_match(Filer(playlist.owner_id, actor, any_age=link is None), submission)
        entry: Entry = Entry.objects.get(playlist=playlist, match_id=form_token.match_id)
        Recording.objects.create(entry=entry, playlist=playlist, link=link, actor=actor)
        return entry


def _check_form_is_unused(playlist: Playlist, form_token: FormToken, follows: int | None) -> None:
    """Refuse a form that was sent before, as after the Back button, where the sender's intent is not clear."""
    from_this_form = (FormToken(form_token.form, "").match_id, FormToken(form_token.form, "~").match_id)
    for entry in Entry.objects.filter(playlist=playlist, match_id__range=from_this_form):
        if entry.match_id == form_token.match_id:
            message = "This result was recorded and then undone. To record it again, press Record."
            raise Refusal(409, "form_used", message)
        if entry.pk != follows and not is_undone(current_match(entry)):
            message = (
                "This form has already recorded another result, which stands. If this is a second match, press Record."
            )
            raise Refusal(409, "form_used", message)

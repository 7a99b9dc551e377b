"""Run a club night. Several phones may act at once, so each change is made under the owner's lock."""

from collections.abc import Collection

import msgspec

from integrations import database
from integrations.refusal import UserError
from ratings.analysis.forecasts.predicting import read_entrants
from ratings.analysis.matchmaking.rounds import pair_up, who_sits_out
from ratings.ledger.entries import latest_entry_id
from ratings.models import Night, RecordingLink
from ratings.models.nights import Round
from ratings.queries.nights import tonight_of

MOST_PRESENT = 64
MOST_ROUNDS = 60


def change_night(
    link: RecordingLink, *, coming: Collection[int], going: Collection[int], tables: int | None, side_size: int | None
) -> None:
    """Start a night if none is under way. A setting of None stays as it is."""
    with database.owner_transaction(link.playlist.owner_id, exclusive=True):
        night = Night.objects.under_way().filter(link=link).first() or Night(
            link=link, playlist=link.playlist, after_entry=latest_entry_id(), tables=1, side_size=1
        )
        staying = [player for player in night.present if player not in going]
        night.present = list(dict.fromkeys([*staying, *coming]))
        if len(night.present) > MOST_PRESENT:
            raise UserError(f"A night has at most {MOST_PRESENT} players.")
        night.tables = tables or night.tables
        night.side_size = side_size or night.side_size
        night.save()


def draw_round(link: RecordingLink, draws_seen: int, *, again: bool) -> bool:
    """Draw the next round, or this one again.

    If another phone has drawn since `draws_seen`, its round stands, and this returns False.
    """
    with database.owner_transaction(link.playlist.owner_id, exclusive=True):
        tonight = tonight_of(link)
        if tonight is None or tonight.night.draws != draws_seen:
            return False
        night = tonight.night
        playlist = link.playlist
        if again and not tonight.can_be_drawn_again:
            raise UserError("This round already has a result, so it cannot be drawn again.")
        earlier = tonight.rounds[:-1] if again else tonight.rounds
        if len(earlier) >= MOST_ROUNDS:
            raise UserError(f"A night has at most {MOST_ROUNDS} rounds. End this one, and start another.")
        table_size = 2 * night.side_size
        places = table_size * min(night.tables, len(tonight.present) // table_size)
        if not places:
            raise UserError(f"A match needs {table_size} players. Tick who is here.")
        resting = who_sits_out([person.pk for person in tonight.present], places, earlier)
        playing = [person for person in tonight.present if person.pk not in resting]
        entrants = read_entrants(playlist.owner_id, playlist.slug, [person.handle for person in playing])
        matches = pair_up(entrants, [person.pk for person in playing], night.side_size, tonight.meetings(len(earlier)))
        night.stored_rounds = msgspec.to_builtins([*earlier, Round(latest_entry_id(), matches, resting)])
        night.draws += 1
        night.save()
    return True

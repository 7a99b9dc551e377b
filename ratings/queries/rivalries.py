"""These queries count a player's results against and with other players. A match counts only if it rated both."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from django.db.models import Exists, OuterRef, QuerySet

from integrations.database import in_batches
from playlists.models import Playlist
from ratings.engines.base import DRAW, LOSS, WIN
from ratings.ledger.results import decode_result, with_aliases
from ratings.ledger.revisions import latest_revision
from ratings.ledger.roster import aliases_of
from ratings.ledger.rule_book import RuleBook
from ratings.models import Change, Entry
from ratings.queries.boards import Record
from ratings.queries.history import changes_of

Records = dict[int, Record]


def head_to_head(playlist: Playlist, person_id: int, other_id: int) -> tuple[Record, Record]:
    """Return the player's record against the other player, and their record on the same side."""
    theirs = changes_of(playlist, other_id).filter(at=OuterRef("at"), entry_id=OuterRef("entry_id"))
    shared = _games(playlist, person_id).filter(Exists(theirs))
    against, together = _records(playlist, person_id, shared.values_list("entry_id", "kind"))
    return against.get(other_id, Record()), together.get(other_id, Record())


def rivals_and_partners(playlist: Playlist, person_id: int, games: int) -> tuple[Records, Records]:
    """Return the player's records against and with each other player, over their latest `games` games."""
    latest = _games(playlist, person_id).order_by("-at", "-entry_id")
    return _records(playlist, person_id, latest.values_list("entry_id", "kind")[:games])


def _games(playlist: Playlist, person_id: int) -> QuerySet[Change]:
    return changes_of(playlist, person_id).filter(kind__in=[WIN, LOSS, DRAW])


def _records(playlist: Playlist, person_id: int, games: Iterable[tuple[int, str]]) -> tuple[Records, Records]:
    aliases, rule_book = aliases_of(playlist.owner_id), RuleBook.of(playlist.generation)
    against = defaultdict[int, Counter[str]](Counter)
    together = defaultdict[int, Counter[str]](Counter)
    for outcomes in map(dict, in_batches(games)):
        latest_body = latest_revision("body", playlist.generation_id)
        entries = Entry.objects.filter(pk__in=outcomes).annotate(amended=latest_body)
        for pk, body, amended, rule_set_id in entries.values_list("id", "body", "amended", "rule_set"):
            result = with_aliases(decode_result(amended or body), aliases)
            _, engine = rule_book.applied_to(rule_set_id)
            # A leaver finishes behind all who stayed.
            finishes = {
                seat.player: (index, (engine.forfeits(seat), result.placements[index]))
                for index, side in enumerate(result.sides)
                for seat in side
                if engine.rates(seat)
            }
            own_side, own_finish = finishes.pop(person_id)
            for player, (side, finish) in finishes.items():
                if side == own_side:
                    together[player][outcomes[pk]] += 1
                elif own_finish == finish:
                    against[player][DRAW] += 1
                else:
                    against[player][WIN if own_finish < finish else LOSS] += 1
    return _as_records(against), _as_records(together)


def _as_records(outcomes: Mapping[int, Counter[str]]) -> Records:
    return {player: Record(tally.total(), tally[WIN], tally[LOSS], tally[DRAW]) for player, tally in outcomes.items()}

"""A player's results against and with other players. A match counts only if it rated both."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from integrations.database import Statement, in_batches
from playlists.models import Playlist
from ratings.engines.base import DRAW, LOSS, WIN
from ratings.ledger.results import decode_result, with_aliases
from ratings.ledger.revisions import latest_revision
from ratings.ledger.roster import aliases_of
from ratings.ledger.rule_book import RuleBook
from ratings.models import Entry
from ratings.models.versions import history_parameters, unless_replayed_sql
from ratings.queries.boards import Record
from ratings.queries.history import changes_of

Records = dict[int, Record]
Tallies = defaultdict[int, Counter[str]]

# Each match that rated both players: its id, their two outcomes, and whether either was a leaver.
_SHARED_GAMES = Statement(
    f"""
    SELECT own.entry_id, own.kind, other.kind, own.figures || other.figures LIKE '%"leaverRule":true%'
    FROM ratings_change other CROSS JOIN ratings_change own
    WHERE other.player_id = $5 AND other.kind IN ('W', 'L', 'D') AND {unless_replayed_sql("other")}
        AND own.player_id = $4 AND own.kind IN ('W', 'L', 'D') AND {unless_replayed_sql("own")}
        AND own.at = other.at AND own.entry_id = other.entry_id
    """,
    by_index=True,
)


def head_to_head(playlist: Playlist, person_id: int, other_id: int) -> tuple[Record, Record]:
    """Return the player's record against the other player, and their record on the same side."""
    seen_by = history_parameters(playlist.generation)
    against = Counter[str]()
    together = Counter[str]()
    unclear = []
    # Only one side can win. So the outcomes alone explain a match, unless both players lost or drew, or one left.
    for entry_id, own, theirs, has_a_leaver in _SHARED_GAMES(*seen_by, person_id, other_id):
        both_lost_or_drew = own == theirs and own != WIN
        if has_a_leaver or both_lost_or_drew:
            unclear.append((entry_id, own))
        elif own == theirs:
            together[WIN] += 1
        else:
            against[LOSS if own == LOSS else WIN] += 1
    more_against, more_together = _read_matches(playlist, person_id, unclear, only=other_id)
    return _as_record(against + more_against[other_id]), _as_record(together + more_together[other_id])


def rivals_and_partners(playlist: Playlist, person_id: int, games: int) -> tuple[Records, Records]:
    """Return the player's records against and with each other player, over their latest `games` games."""
    latest = changes_of(playlist, person_id).filter(kind__in=[WIN, LOSS, DRAW]).order_by("-at", "-entry_id")
    against, together = _read_matches(playlist, person_id, latest.values_list("entry_id", "kind")[:games])
    return _as_records(against), _as_records(together)


def _read_matches(
    playlist: Playlist, person_id: int, games: Iterable[tuple[int, str]], only: int | None = None
) -> tuple[Tallies, Tallies]:
    """Count the player's outcomes against and with each other player in these games, or `only` one of them."""
    aliases = aliases_of(playlist.owner_id)
    rule_book = RuleBook.of(playlist.generation)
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
                if (only is None or seat.player in (person_id, only)) and engine.rates(seat)
            }
            own_side, own_finish = finishes.pop(person_id)
            for player, (side, finish) in finishes.items():
                if side == own_side:
                    together[player][outcomes[pk]] += 1
                elif own_finish == finish:
                    against[player][DRAW] += 1
                else:
                    against[player][WIN if own_finish < finish else LOSS] += 1
    return against, together


def _as_records(tallies: Tallies) -> Records:
    return {player: _as_record(tally) for player, tally in tallies.items()}


def _as_record(tally: Counter[str]) -> Record:
    return Record(tally.total(), tally[WIN], tally[LOSS], tally[DRAW])

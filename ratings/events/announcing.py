"""The events that a filing or a correction causes. They are written in its own transaction."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from integrations import database
from playlists.lookup import playlists
from playlists.rules import Rules
from ratings.engines import AnyEngine
from ratings.engines.base import Result
from ratings.events.facts import (
    Fact,
    MatchRated,
    Milestone,
    Move,
    SeasonClosed,
    as_row,
    write_events,
)
from ratings.ledger.applying import UNRATED
from ratings.ledger.placement import games_to_place
from ratings.ledger.results import with_aliases
from ratings.models import Entry, Event
from ratings.models.standings import ChangeRow
from ratings.queries.boards import Board
from ratings.queries.matches import MatchRecord, match_records

PODIUM = 3


def of_a_filing(engine: AnyEngine, result: Result, changes: Sequence[ChangeRow]) -> list[Fact]:
    rated = [change for change in changes if change.kind != UNRATED]
    milestones = list(_milestones(engine, rated))
    return [_match_rated(engine.rules, changes[0].entry_id, result, rated, milestones, is_late=False), *milestones]


def announce_late_results(entries: Iterable[Entry]) -> None:
    now = database.clock()
    by_playlist = defaultdict(list)
    for entry in entries:
        by_playlist[entry.playlist_id].append(entry)
    for playlist in playlists().filter(pk__in=by_playlist):
        for batch in database.in_batches(by_playlist[playlist.pk], 100):
            facts = map(_late_result, match_records(playlist, batch))
            write_events([as_row(fact, playlist.owner_id, playlist.pk, now) for fact in facts])


def announce_seasons(playlist_id: int, numbers: Sequence[int]) -> None:
    for number in numbers:
        # The playlist may be waiting to be deleted.
        if playlist := playlists().filter(pk=playlist_id).first():
            top = Board(playlist, number).page(0, PODIUM)
            podium = [
                (place.rank, place.row.player_id, place.row.rating, place.row.score) for place in top if place.rank
            ]
            write_events([as_row(SeasonClosed(number, podium), playlist.owner_id, playlist.pk, database.clock())])


def _late_result(record: MatchRecord) -> MatchRated:
    result = with_aliases(record.result, {pk: player.person_id for pk, player in record.players.items()})
    rated = [part.change for side in record.sides for part in side if part.change and part.rated]
    return _match_rated(record.rule_set.rules, record.entry.pk, result, rated, [], is_late=True)


def _match_rated(
    rules: Rules, entry: int, result: Result, rated: Sequence[ChangeRow], milestones: list[Milestone], *, is_late: bool
) -> MatchRated:
    moves: dict[int, Move] = {row.player_id: (row.player_id, row.rating_before, row.rating) for row in rated}
    sides = [[moves.get(seat.player) or (seat.player, None, None) for seat in side] for side in result.sides]
    partial = [seat for side in result.sides for seat in side if seat.leaver or seat.participation < 1]
    shares = [(seat.player, seat.participation, seat.leaver) for seat in partial]
    details = result if result.has_details else None
    points = [(row.player_id, row.score_before, row.score) for row in rated] if rules.rank_points else None
    return MatchRated(entry, sides, result.placements, result.scores, milestones, is_late, shares, details, points)


def _milestones(engine: AnyEngine, rated: Sequence[ChangeRow]) -> Iterator[Milestone]:
    rules = engine.rules
    for row in rated:
        needed = games_to_place(rules, row, row.season, before_the_last=True)
        if needed == 1:
            division = rules.division(row.score)
            yield Milestone(Event.Type.PLACED.value, row.player_id, row.entry_id, None, division, is_up=True)
        elif rules.divisions and not needed:
            was, now = rules.division(row.score_before, row.held_before), rules.division(row.score, row.held)
            if was != now:
                yield Milestone(
                    Event.Type.DIVISION.value, row.player_id, row.entry_id, was, now, row.score > row.score_before
                )

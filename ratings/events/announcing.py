"""Which events a filing or a correction causes. Its caller writes them in the same transaction."""

from collections.abc import Iterable, Iterator, Sequence

from integrations import database
from playlists.lookup import playlists
from playlists.models import Playlist
from ratings.engines import AnyEngine
from ratings.engines.base import Result
from ratings.events.facts import (
    CorrectionApplied,
    Fact,
    MatchRated,
    Milestone,
    Move,
    SeasonClosed,
    as_row,
    write_events,
)
from ratings.ledger.applying import UNRATED, ChangeRow
from ratings.ledger.results import with_aliases
from ratings.models import Change, Correction, Entry, Event
from ratings.queries.boards import Board
from ratings.queries.matches import match_records

PODIUM = 3
# These have events of their own.
NOT_CORRECTIONS = (Correction.Kind.LATE, Correction.Kind.CLOSE, Correction.Kind.CALENDAR)


def of_a_filing(engine: AnyEngine, result: Result, changes: Sequence[ChangeRow]) -> list[Fact]:
    rated = [change for change in changes if change.kind != UNRATED]
    milestones = list(_milestones(engine, rated))
    return [_match_rated(changes[0].entry_id, result, rated, milestones, is_late=False), *milestones]


def announce_corrections(corrections: Iterable[Correction]) -> None:
    """Once they are published. The caller holds the owner's lock exclusively."""
    now, rows, late = database.clock(), [], dict[int, list[Entry]]()
    for each in corrections:
        if each.kind == Correction.Kind.LATE and each.playlist_id and each.entry:
            late.setdefault(each.playlist_id, []).append(each.entry)
        elif each.kind not in NOT_CORRECTIONS and each.job_id:
            fact = CorrectionApplied(each.kind, each.job_id, each.entry_id, each.player_id)
            rows.append(as_row(fact, each.owner_id, each.playlist_id, now))
    write_events(
        [
            as_row(fact, playlist.owner_id, playlist.pk, now)
            for playlist in playlists().filter(pk__in=late)
            for fact in _late_results(playlist, late[playlist.pk])
        ]
        + rows
    )


def announce_seasons(playlist_id: int, numbers: Sequence[int]) -> None:
    for playlist in playlists().filter(pk=playlist_id) if numbers else ():
        for number in numbers:
            top = Board(playlist, number).page(0, PODIUM)
            podium = [(each.rank, each.row.player_id, each.row.rating, each.row.score) for each in top if each.rank]
            write_events([as_row(SeasonClosed(number, podium), playlist.owner_id, playlist.pk, database.clock())])


def _late_results(playlist: Playlist, entries: list[Entry]) -> Iterator[MatchRated]:
    for some in database.in_batches(entries, 100):
        for record in match_records(playlist, some):
            result = with_aliases(record.result, {pk: each.person_id for pk, each in record.players.items()})
            rated = [part.change for side in record.sides for part in side if part.change and part.rated]
            yield _match_rated(record.entry.pk, result, rated, [], is_late=True)


def _match_rated(
    entry: int, result: Result, rated: Sequence[Change | ChangeRow], milestones: list[Milestone], *, is_late: bool
) -> MatchRated:
    moves: dict[int, Move] = {each.player_id: (each.player_id, each.rating_before, each.rating) for each in rated}
    sides = [[moves.get(seat.player) or (seat.player, None, None) for seat in side] for side in result.sides]
    return MatchRated(entry, sides, result.placements, result.scores, milestones, is_late, _partial(result))


def _partial(result: Result) -> list[tuple[int, float, bool]]:
    seats = (seat for side in result.sides for seat in side if seat.leaver or seat.participation < 1)
    return [(seat.player, seat.participation, seat.leaver) for seat in seats]


def _milestones(engine: AnyEngine, rated: Sequence[ChangeRow]) -> Iterator[Milestone]:
    rules = engine.rules
    for each in rated:
        if each.games == rules.placement_games:
            division = rules.division(engine.score(each.rating, each.deviation))
            yield Milestone(Event.Type.PLACED.value, each.player_id, each.entry_id, None, division, is_up=True)
        elif rules.divisions and each.games > rules.placement_games:
            before = engine.score(each.rating_before, each.deviation_before)
            after = engine.score(each.rating, each.deviation)
            if (was := rules.division(before)) != (now := rules.division(after)):
                yield Milestone(Event.Type.DIVISION.value, each.player_id, each.entry_id, was, now, after > before)

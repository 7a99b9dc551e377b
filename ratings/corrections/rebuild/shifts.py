"""Note whom a rebuild moves: for its record, for the API, and so that their page can say why."""

from collections.abc import Collection, Iterator

from msgspec import Struct

from integrations.database import OneOf, RowWriter
from ratings.corrections.moves import Move, moves_of, write_moves
from ratings.corrections.plans import Plan
from ratings.ledger.applying import Standings
from ratings.models import Correction, Rating, RatingMove, Shift
from ratings.queries.points import shown_change

ADDING_MATCHES = {Correction.Kind.IMPORT, Correction.Kind.LATE}


class _ShiftRow(Struct, gc=False):
    playlist_id: int
    added: int
    player_id: int
    at: int
    before: float
    after: float
    cause: str


_write_shifts = RowWriter(Shift, _ShiftRow)


class Shifts:
    def __init__(self, plan: Plan, job_id: int) -> None:
        self._plan = plan
        self._job_id = job_id
        self._rules = plan.ledger.rule_book.latest
        # Each player who moves, with the rating or the score that they had.
        self.moved: dict[int, float | None] = {}

    def headlines(self, standings: Standings) -> Iterator[tuple[int, float | None, float | None]]:
        number = "score" if self._plan.follows_the_score else "rating"
        for player in sorted(self.moved):
            after = getattr(standings[player], number) if player in standings else None
            yield player, self.moved[player], after

    def note(self, players: Collection[int], standings: Standings, at: int) -> None:
        """Note how these players moved. This replaces an earlier note from before the replay met their latest match."""
        moves = list(moves_of(self._plan, players, standings))
        if self._plan.reasons == {Correction.Kind.LATE}:
            # Hundreds of ratings may move by a fraction of a point, and late results are common.
            moves = list(filter(_shows, moves))
        if noted_before := [player for player in players if player in self.moved]:
            playlist_id = self._plan.published.playlist_id
            RatingMove.objects.filter(job_id=self._job_id, playlist=playlist_id, player__in=noted_before).delete()
            for player in noted_before:
                del self.moved[player]
        for move in moves:
            move.job_id = self._job_id
            self.moved[move.player_id], _ = move.numbers(by_score=self._plan.follows_the_score)
        write_moves(moves)
        if self._plan.reasons:
            self._note_for_pages(players, moves, standings, at)

    def _note_for_pages(self, players: Collection[int], moves: list[Move], standings: Standings, at: int) -> None:
        causes = self._plan.reasons
        generation = self._plan.ledger.generation
        cause = str(min(causes)) if len(causes) == 1 else ""
        in_generation = {"playlist_id": generation.playlist_id, "added": generation.pk}
        shifts = []
        for move in moves:
            before, after = move.numbers(by_score=self._rules.rank_points)
            if before is not None and after is not None and shown_change(before, after):
                shifts.append(
                    _ShiftRow(**in_generation, player_id=move.player_id, at=at, before=before, after=after, cause=cause)
                )
        if causes <= ADDING_MATCHES:
            # A new latest match explains the move by itself.
            published = Rating.objects.as_of(self._plan.published).filter(player__in=[row.player_id for row in shifts])
            last_played = dict(published.values_list("player", "last_played"))
            shifts = [row for row in shifts if standings[row.player_id].last_played <= last_played[row.player_id]]
        Shift.objects.filter(OneOf("player", players), **in_generation).delete()
        _write_shifts(shifts)


def _shows(move: Move) -> bool:
    numbers = [(move.before, move.after), (move.score_before, move.score)]
    shows = any(old is None or new is None or shown_change(old, new) for old, new in numbers)
    return shows or move.division != move.division_before

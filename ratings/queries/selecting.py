from functools import cached_property

from django.db.models import F, Min, Q

from integrations.database import in_batches
from integrations.refusal import invalid
from playlists.rules.base import Division
from ratings.ledger.rank_points import FEWEST_POINTS
from ratings.queries.boards import Board, Place
from ratings.queries.search import search_board


class Selection:
    """A search lists the closest names first. A division alone keeps the board's order."""

    def __init__(self, board: Board, search: str, division: str) -> None:
        self._board = board
        self._division = division
        self._condition = in_division(board, division) if division else Q()
        self._found: list[int] | None = None
        self.is_cut = False
        if search:
            self._found, self.is_cut = search_board(board, search)
            if division:
                rows = board.rows.filter(self._condition).values_list("player", flat=True)
                members = {player for batch in in_batches(self._found) for player in rows.filter(player__in=batch)}
                self._found = [player for player in self._found if player in members]

    @cached_property
    def total(self) -> int:
        if self._found is not None:
            return len(self._found)
        board = self._board
        name = f"division:{board.playlist.rule_set_id}:{self._division.encode().hex()}"
        return board.cached_scan(name, board.rows.filter(self._condition).count, lambda total: total)

    def page(self, offset: int, limit: int) -> list[Place]:
        if self._found is None:
            return self._board.page_where(self._condition, offset, limit)
        people = self._found[offset : offset + limit]
        return sorted(self._board.places_of(people), key=lambda place: people.index(place.row.player_id))


def in_division(board: Board, name: str) -> Q:
    """Return the condition under which `Rules.division` gives this name for a row."""
    divisions = sorted(board.rules.divisions, key=lambda division: division.start)
    conditions = [
        _has_reached(board, division) & (_is_below(above) if above else Q())
        for division, above in zip(divisions, [*divisions[1:], None], strict=False)
        if division.name == name
    ]
    if not conditions:
        names = ", ".join(division.name for division in reversed(divisions))
        raise invalid("division", f"must be one of {names}" if names else "cannot be used, as this board has none")
    return Q(*conditions, _connector=Q.OR)


def _has_reached(board: Board, division: Division) -> Q:
    # A player who has no rank points yet has no division either.
    reached = Q(score__gte=max(division.start, FEWEST_POINTS) if board.rules.rank_points else division.start)
    is_held = Q(held__gte=division.start)
    # Adding 0 keeps the database from looking for the minimum along the whole board's index.
    lowest_held = board.rows.filter(is_held).aggregate(lowest=Min(F("score") + 0))["lowest"]
    if lowest_held is None:
        return reached
    # The first condition lets the database start from the board's index.
    return Q(score__gte=min(lowest_held, division.start)) & (reached | is_held)


def _is_below(division: Division) -> Q:
    return Q(score__lt=division.start) & ~Q(held__gte=division.start)

from hashlib import sha256
from typing import NamedTuple

from playlists.models import Playlist
from ratings.models import FinalResult, FinalSeason, Player
from ratings.queries.boards import Board
from ratings.queries.season_results import CurrentResults, FinalResults

# Only the top of a larger season is compared, so that the comparison stays quick.
MOST_COMPARED = 5000
# Later differences are only counted, so their rows are not looked for further down the board.
MOST_LISTED = 100


class Difference(NamedTuple):
    player: Player
    # One of these is None if the player is on only one of the two boards.
    final: FinalResult | None
    now: FinalResult | None

    @property
    def changes_the_division(self) -> bool:
        return (self.final.division if self.final else "") != (self.now.division if self.now else "")


class Comparison(NamedTuple):
    differing: int
    in_another_division: int
    first: list[Difference]
    digest: str


def compare(playlist: Playlist, final: FinalSeason) -> Comparison:
    """Find the players whose rank or divisions would now differ."""
    current = CurrentResults(Board(playlist, final.number))
    found = _differences(final, FinalResults(final).page(0, MOST_COMPARED), current, current.page(0, MOST_COMPARED))
    rewards = [(row.player.pk, row.now and _rewards(row.now)) for row in found]
    digest = sha256(repr(rewards).encode()).hexdigest()[:16] if found else ""
    return Comparison(len(found), sum(row.changes_the_division for row in found), found[:MOST_LISTED], digest)


def latest_comparison(playlist: Playlist, final: FinalSeason) -> Comparison:
    """Use what the job has stored, unless a correction has come since. Then only the listed players are read."""
    if not final.is_compared:
        return compare(playlist, final)
    people = final.first_differing
    current = CurrentResults(Board(playlist, final.number))
    final_rows = [row for row in FinalResults(final).of_people(people) if row.position < MOST_COMPARED]
    found = _differences(final, final_rows, current, current.of_people(people))
    return Comparison(final.differing, final.in_another_division, found[:MOST_LISTED], final.differences)


def _differences(
    final: FinalSeason, final_rows: list[FinalResult], current: CurrentResults, current_rows: list[FinalResult]
) -> list[Difference]:
    now = {row.player_id: row for row in current_rows}
    differences: list[Difference] = []
    for row in final_rows:
        person = row.player.person
        other = now.pop(person.pk, None)
        if other is None and current.total > MOST_COMPARED and len(differences) < MOST_LISTED:
            other = current.of(person)
        if other is None or _rewards(row) != _rewards(other):
            differences.append(Difference(person, row, other))
    if final.players <= MOST_COMPARED:
        differences += [Difference(row.player, None, row) for row in now.values()]
    return differences


def _rewards(row: FinalResult) -> tuple[int | None, str, str]:
    return row.rank, row.division, row.best_division

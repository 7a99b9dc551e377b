from hashlib import sha256
from typing import NamedTuple

from playlists.models import Playlist
from ratings.models import FinalResult, FinalSeason, Player
from ratings.queries.boards import Board
from ratings.queries.season_results import CurrentResults, FinalResults

# Only the top of a larger season is compared, so that its page stays quick.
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


def final_differences(playlist: Playlist, final: FinalSeason) -> list[Difference]:
    """Return the players whose rank or divisions would now differ."""
    current = CurrentResults(Board(playlist, final.number))
    now = {row.player_id: row for row in current.page(0, MOST_COMPARED)}
    differences: list[Difference] = []
    for row in FinalResults(final).page(0, MOST_COMPARED):
        person = row.player.person
        other = now.pop(person.pk, None)
        if other is None and current.total > MOST_COMPARED and len(differences) < MOST_LISTED:
            other = current.of(person)
        if other is None or _rewards(row) != _rewards(other):
            differences.append(Difference(person, row, other))
    if final.players <= MOST_COMPARED:
        differences += [Difference(row.player, None, row) for row in now.values()]
    return differences


def digest_of(differences: list[Difference]) -> str:
    rewards = [(row.player.pk, row.now and _rewards(row.now)) for row in differences]
    return sha256(repr(rewards).encode()).hexdigest()[:16] if differences else ""


def _rewards(row: FinalResult) -> tuple[int | None, str, str]:
    return row.rank, row.division, row.best_division

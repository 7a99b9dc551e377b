"""How things stood before an instant, read from the published history, so that a replay can start there."""

from collections.abc import Collection, Iterator, Sequence

from integrations.database import as_json, ids_of, in_batches
from playlists.models import Generation
from ratings.engines.squish import Reset
from ratings.ledger import sql
from ratings.ledger.open_season import OpenSeason
from ratings.models import Change, Rating, Season
from ratings.models.derived import FIRST_GAME_OF_A_SEASON
from ratings.models.standings import Standing
from ratings.models.versions import history_parameters


class Checkpoint:
    def __init__(self, published: Generation, before: int) -> None:
        self.before = before
        self.season = OpenSeason(published, before)
        self._published = published

    def standings(self, players: Collection[int]) -> Iterator[Standing]:
        parameters = (*history_parameters(self._published), self.before)
        for batch in in_batches(sorted(players)):
            yield from (Standing(*row) for row in sql.READ_CHECKPOINTS(*parameters, as_json(batch)))

    def players_of_the_season(self) -> set[int]:
        """Return every player who had been rated in the open season. A few others may be included."""
        firsts = Change.objects.as_of(self._published).filter(FIRST_GAME_OF_A_SEASON, season=self.season.number)
        return set(firsts.filter(at__lt=self.before).values_list("player", flat=True))

    def players_reset_since(self) -> set[int]:
        """Return the players whom a later close reset. A replay that drops the reset would not meet them otherwise."""
        later = Season.objects.as_of(self._published).filter(number__gte=self.season.number)
        if later.filter(reset=Reset.SOFT).exists():
            return set(self.all_players())
        squishes = later.filter(reset=Reset.SQUISH)
        return {player for season in squishes for player in season.board.values_list("player", flat=True)}

    def all_players(self) -> Sequence[int]:
        """Return every player who had a standing. Those who got one later are included."""
        return ids_of(Rating.objects.as_of(self._published), "player")

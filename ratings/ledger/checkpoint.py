"""How things stood just before an instant, read from the published history, for a replay to start from."""

from collections.abc import Collection, Iterator

from integrations.database import as_json, in_batches
from playlists.models import Generation
from ratings.engines.squish import Reset
from ratings.ledger import sql
from ratings.ledger.applying import Standing
from ratings.ledger.open_season import OpenSeason
from ratings.models import Change, Season
from ratings.models.derived import FIRST_GAME_OF_A_SEASON


class Checkpoint:
    def __init__(self, published: Generation, before: int) -> None:
        self.before = before
        self.season = OpenSeason(published, before)
        self._published = published

    def standings(self, players: Collection[int]) -> Iterator[Standing]:
        """Of those who had one. The caller works their scores out."""
        generation = self._published
        where = (generation.playlist_id, generation.pk, generation.replayed_from, self.before)
        for some in in_batches(sorted(players)):
            yield from (Standing(*row) for row in sql.READ_CHECKPOINTS(*where, as_json(some)))

    def players_of_the_season(self) -> set[int]:
        """Everybody who had been rated in it, and perhaps a few more."""
        firsts = Change.objects.as_of(self._published).filter(FIRST_GAME_OF_A_SEASON, season=self.season.number)
        return set(firsts.filter(at__lt=self.before).values_list("player", flat=True))

    def players_reset_since(self) -> set[int]:
        """A replay may not reset them again, and then meets them nowhere."""
        squishes = Season.objects.as_of(self._published).filter(number__gte=self.season.number, reset=Reset.SQUISH)
        return {player for season in squishes for player in season.board.values_list("player", flat=True)}

"""Writing one playlist's next generation beside live traffic."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Any, TypeVar

from msgspec.structs import astuple

from integrations import database
from playlists.models import DAWN, Generation, Playlist
from ratings.jobs.leases import Lease
from ratings.ledger import storage
from ratings.ledger.applying import ChangeRow, Standing
from ratings.ledger.reading import Ledger, revisions_of
from ratings.ledger.replay import Progress, Replay, Sink, no_progress
from ratings.ledger.results import decode_result
from ratings.ledger.rule_book import RuleBook
from ratings.ledger.watermark import advance_watermark
from ratings.models import ClearedRating, Rating, Season

# Rows are gathered and sorted by player first, so that a chunk touches few pages of the history's index.
GATHERED_ROWS = 60_000

Row = TypeVar("Row")


def write_paced(lease: Lease, writer: Callable[[Sequence[Row]], object], rows: Sequence[Row]) -> None:
    for start in range(0, len(rows), database.CHUNK_ROWS):
        with database.write():
            writer(rows[start : start + database.CHUNK_ROWS])
            lease.check()
        database.let_others_write()


class Build(Sink):
    def __init__(self, lease: Lease, playlist: Playlist, generation: Generation, aliases: Mapping[int, int]) -> None:
        self.lease = lease
        self.playlist = playlist
        self.generation = generation
        self._replay = Replay(Ledger(generation, aliases), horizon=advance_watermark(playlist), sink=self)
        self._replayed_through = DAWN
        self._changes: list[ChangeRow] = []
        self._archive: list[storage.ArchivedStanding] = []
        self._seasons: list[Season] = []
        self._unsaved_players: set[int] = set()

    def catch_up(self, progress: Progress = no_progress) -> int:
        """Replay and store what has been filed since the last call. Returns how many entries that was."""
        through = advance_watermark(self.playlist)
        # A lobby may have changed the rules meanwhile.
        self._replay.ledger.rule_book = RuleBook.of(self.generation)
        count = self._replay.run(self._replayed_through, through, progress)
        self._replayed_through = through
        self._flush()
        standings = self._replay.standings
        unsaved = [standings[player] for player in sorted(self._unsaved_players) if player in standings]
        write_paced(self.lease, storage.write_standings, unsaved)
        self._unsaved_players.clear()
        return count

    def note_cleared_ratings(self) -> None:
        """Remember who had a rating, or was in a corrected match, and now has none."""
        old = Rating.objects.filter(generation=self.playlist.generation_id).values_list("player", flat=True)
        players = {player for player in old.iterator() if player not in self._replay.standings}
        for body in revisions_of(self.generation).values_list("entry__body", flat=True).iterator():
            players.update(decode_result(body).players())
        people = {self._replay.ledger.aliases.get(player, player) for player in players}
        cleared = [
            ClearedRating(playlist=self.playlist, player_id=person)
            for person in people
            if person not in self._replay.standings
        ]
        write_paced(self.lease, lambda rows: ClearedRating.objects.bulk_create(rows, ignore_conflicts=True), cleared)

    def publish(self) -> None:
        """The caller holds the owner's lock exclusively."""
        self.catch_up()
        self.generation.horizon = self._replay.horizon
        self.generation.season = self._replay.season
        self.generation.save()
        latest_rules = self._replay.ledger.rule_book.rule_sets[-1]
        Playlist.objects.filter(pk=self.playlist.pk).update(generation=self.generation, rule_set=latest_rules)

    def add_changes(self, changes: list[ChangeRow]) -> None:
        self._changes += changes
        if len(self._changes) >= GATHERED_ROWS:
            self._flush()

    def add_season(self, season: Season, board: Iterable[Standing]) -> None:
        self._seasons.append(season)
        for standing in board:
            fields: tuple[Any, ...] = (*astuple(standing), season.number)
            self._archive.append(storage.ArchivedStanding(*fields))
            self._unsaved_players.add(standing.player_id)
            if len(self._archive) >= GATHERED_ROWS:
                self._flush()

    def _flush(self) -> None:
        by_player = attrgetter("player_id")
        self._unsaved_players.update(map(by_player, self._changes))
        write_paced(self.lease, storage.write_changes, sorted(self._changes, key=by_player))
        write_paced(self.lease, storage.write_archive, self._archive)
        write_paced(self.lease, Season.objects.bulk_create, self._seasons)
        self._changes, self._archive, self._seasons = [], [], []

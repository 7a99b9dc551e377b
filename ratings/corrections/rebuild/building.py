"""Write the end of one playlist's history again, as its next generation, while filing goes on."""

from collections import deque
from collections.abc import Collection, Sequence
from operator import attrgetter

from django.db.models import Q
from msgspec import Struct

from integrations import database
from integrations.database import OneOf, RowWriter, in_batches
from playlists.models import BEGINNING_OF_TIME, Playlist
from ratings.corrections.outcomes import Summary
from ratings.corrections.plans import Plan
from ratings.corrections.rebuild.shifts import Shifts
from ratings.corrections.rebuild.staging import Stage
from ratings.corrections.summaries import summarize
from ratings.ledger import storage
from ratings.ledger.open_season import overdue_boundary
from ratings.ledger.replay import Progress, Sink, no_progress
from ratings.ledger.revisions import write_revisions
from ratings.ledger.rule_book import RuleBook
from ratings.ledger.watermark import advance_watermark
from ratings.models import Change, ClearedRating, Correction, Entry, Rating, Review, RewrittenPlayer, Season
from ratings.models.finals import note_a_correction
from ratings.models.standings import ChangeRow, Standing

# Rows are gathered and sorted by player first, so that a chunk touches few pages of the history's index.
GATHERED_ROWS = 100_000


class _RewrittenRow(Struct, gc=False):
    generation_id: int
    player_id: int


_write_rewritten = RowWriter(RewrittenPlayer, _RewrittenRow)


class Build(Sink):
    def __init__(self, stage: Stage, plan: Plan) -> None:
        self._stage = stage
        self._plan = plan
        self.generation = plan.ledger.generation
        self._playlist = self.generation.playlist
        if stage.merged:
            plan.reasons.add(Correction.Kind.MERGE)
        self._stage.write(write_revisions, plan.revisions)
        self._stage.write(Entry.objects.bulk_create, plan.new_entries)

        now = advance_watermark(self._playlist)
        self._replay = plan.replay(now=now, merged=stage.merged, sink=self)
        self._replayed = 0
        self._overdue = overdue_boundary(plan.published, now)
        # The seasons that end now. Others are only replayed or imported, and are not announced.
        self.seasons_ended: list[int] = []
        self._shifts = Shifts(plan, stage.lease.jobs[-1].pk)
        self._changes: list[ChangeRow] = []
        self._queued: deque[list[ChangeRow]] = deque()
        self._archive: list[Standing] = []
        self._seasons: list[Season] = []
        self._noted_players: set[int] = set()
        self._displaced = {stage.aliases.get(player, player) for player in plan.displaced}
        self._unsaved_players = set(self._displaced)
        if plan.earliest == BEGINNING_OF_TIME:
            # Include players whom the ledger does not list, so that a recompute mends any damage.
            for model in (Rating, Change):
                self._unsaved_players.update(
                    model.objects.as_of(plan.published).values_list("player", flat=True).distinct()
                )

    def catch_up(self, progress: Progress = no_progress) -> int:
        """Replay and store what has been filed since the last call. Return how many entries that was."""
        through = advance_watermark(self._playlist)
        # A lobby may have changed the rules meanwhile.
        self._plan.ledger.rule_book = RuleBook.of(self.generation)
        count = self._replay.run(through, progress)
        self._replayed += count
        # Until the merge is published, filings go on writing under the old keys.
        self._unsaved_players |= self._stage.merged
        self._queue_gathered()
        self._write_queued()
        self._save_standings(sorted(self._unsaved_players), through)
        self._unsaved_players.clear()
        return count

    def publish(self) -> None:
        """Make this generation the playlist's current one. The caller holds the owner's lock exclusively."""
        self.catch_up()
        plan = self._plan
        generation = self.generation
        storage.place_entries(plan.placed.values())
        generation.horizon = self._replay.horizon
        generation.season = self._replay.season
        generation.replayed_from = plan.earliest
        corrected = self._replayed if plan.earliest == BEGINNING_OF_TIME else plan.size
        generation.corrected = plan.published.corrected + corrected
        generation.save()
        Playlist.objects.filter(pk=self._playlist.pk).update(
            generation=generation, rule_set=plan.ledger.rule_book.rule_sets[-1], needs_replay=False
        )
        unaware = Q(changed_from=None) | Q(changed_from__gt=plan.earliest)
        Review.objects.filter(unaware, playlist=self._playlist).update(changed_from=plan.earliest)
        note_a_correction(playlist=self._playlist, closed_at__gte=plan.earliest)

    @property
    def moved(self) -> Collection[int]:
        return self._shifts.moved.keys()

    def summary(self) -> Summary:
        return summarize(self._playlist, self._plan, self._shifts.headlines(self._replay.standings))

    def add_changes(self, changes: list[ChangeRow]) -> None:
        self._changes += changes
        if len(self._changes) + len(self._archive) >= GATHERED_ROWS:
            self._queue_gathered()
        elif self._queued and len(self._changes) + len(self._queued) * database.CHUNK_ROWS >= GATHERED_ROWS:
            # One chunk is written for each chunk gathered. Others can write while we compute, so no pause is needed.
            self._stage.write_chunk(storage.write_changes, self._queued.popleft())

    def add_season(self, season: Season, board: Sequence[Standing]) -> None:
        self._seasons.append(season)
        if season.closed_at == self._overdue or any(season.entry_id == entry.pk for entry in self._plan.new_entries):
            self.seasons_ended.append(season.number)
        self._archive += board

    def _write_queued(self) -> None:
        while self._queued:
            self._stage.write(storage.write_changes, self._queued.popleft())

    def _queue_gathered(self) -> None:
        """Queue the gathered rows. Their players and seasons go in first, so a sweep finds them after a crash."""
        self._write_queued()
        by_player = attrgetter("player_id")
        self._unsaved_players.update(map(by_player, self._changes))
        new_players = sorted(self._unsaved_players - self._noted_players)
        self._noted_players.update(new_players)
        self._stage.write(_write_rewritten, [_RewrittenRow(self.generation.pk, player) for player in new_players])
        self._queued.extend(in_batches(sorted(self._changes, key=by_player), database.CHUNK_ROWS))
        self._stage.write(Season.objects.bulk_create, self._seasons)
        self._stage.write(storage.write_archive, self._archive)
        self._changes = []
        self._archive = []
        self._seasons = []

    def _save_standings(self, players: list[int], at: int) -> None:
        standings = self._replay.standings
        published = Rating.objects.as_of(self._plan.published)
        # A lobby never forgets a rating, so those who are left without one are remembered.
        cleared = {player for player in players if player in self._displaced} - standings.keys()
        for batch in in_batches(players):
            # The lock keeps filings out. One that held some of these rows could deadlock by waiting for the others.
            with database.owner_transaction(self._stage.owner_id, exclusive=True):
                self._stage.lease.check()
                published.filter(OneOf("player", batch), retired=None).update(retired=self.generation.pk)
            with database.write():
                self._stage.lease.check()
                self._shifts.note(batch, standings, at)
            database.let_others_write()
            unrated = [player for player in batch if player not in standings and player not in self._stage.aliases]
            cleared.update(published.filter(player__in=unrated).values_list("player", flat=True))
        self._stage.write(storage.write_standings, [standings[player] for player in players if player in standings])
        self._stage.write(
            lambda rows: ClearedRating.objects.bulk_create(rows, ignore_conflicts=True),
            [ClearedRating(playlist=self._playlist, player_id=player) for player in sorted(cleared)],
        )

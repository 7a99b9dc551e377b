"""Follow a server's maps through reports that may be lost, repeated or out of order.

Each map is filed once. A server can reuse a label, so the report's content decides which map it belongs to.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from integrations import database
from integrations.database import as_json
from integrations.models import Credential
from integrations.refusal import Refusal
from playlists.models import Playlist
from ratings.connectors.matchzy.progress import Progress
from ratings.connectors.matchzy.reports import Ended, Report, Round, Scores, leads_to
from ratings.filing.storing import Filer
from ratings.filing.submitting import file_match
from ratings.models import Entry, GameMap

State = GameMap.State

WAIT_FOR_LAST_ROUND = timedelta(seconds=15)
# A map that is being played reports a round at least this often.
LONGEST_ROUND = timedelta(minutes=4)
LEFT_AFTER = timedelta(hours=1)
# Some servers retry for hours.
REPEATS_WITHIN = EXPIRES_AFTER = timedelta(hours=24)
KEPT_FOR = timedelta(days=7)
# Maps for each credential.
MOST_OPEN = 8
MOST_KEPT = 200

MOVED_ON = "Its server has begun it again, or has moved on to another map. It counts only if its result still comes."
GONE_SILENT = "Its server has gone silent. It counts only if its result still comes."
NEVER_ENDED = "No result came for it. It was stopped or restarted, or its result was sent while Ladderkeep was down."
NO_LAST_ROUND = "It was given up, or its last round never came, so nobody counts as a leaver."
MAY_BE_FILED = "These reports may belong to a map that is already filed under the same number, so they were not rated."


class _Map:
    def __init__(self, row: GameMap) -> None:
        self.row = row
        self.progress = Progress.of(row)

    def save(self) -> None:
        if self.progress.result:
            self.row.score = "{}–{}".format(*self.progress.result)
        elif self.progress.latest:
            self.row.score = "{}–{}".format(*self.progress.latest.scores)
        self.row.state = State.ENDED if self.progress.result else State.LIVE
        self.row.heard_at = timezone.now()
        self.row.progress = as_json(self.progress)
        self.row.why = ""
        self.row.save()
        if self.progress.is_complete:
            self.settle()

    def save_progress(self) -> None:
        GameMap.objects.filter(pk=self.row.pk).update(progress=as_json(self.progress))

    def settle(self) -> None:
        """File the map from the reports received so far, or close it as unrated."""
        row = self.row
        playlist = row.playlist
        if not self.progress.result:
            return self._close(NEVER_ENDED)
        self.progress.drop_stray_rounds()
        try:
            submission = self.progress.as_submission(playlist.slug, row.match_id)
        except ValueError as error:
            return self._close(str(error))
        filed_before = _recent_maps(playlist, row.credential_id, row.label).exclude(entry=None)
        if not all(self.progress.is_surely_not(Progress.of(other)) for other in filed_before):
            return self._close(MAY_BE_FILED)
        try:
            actor = f"credential {row.credential_id}"
            filed = file_match(Filer(playlist.owner_id, actor, any_age=True), submission)
        except Refusal as refusal:
            if refusal.status >= 500:
                raise
            return self._close(refusal.message)
        row.entry = Entry.objects.get(playlist=playlist, match_id=row.match_id)
        if filed.unrated:
            return self._close(filed.unrated)
        return self._close("" if self.progress.is_complete else NO_LAST_ROUND, State.FILED)

    def _close(self, why: str, state: str = State.UNRATED) -> None:
        """Forget the players, and keep only what recognizes a late repeat."""
        rounds = self.progress.rounds
        self.progress.rounds = {number: Round(played.scores, ([], [])) for number, played in rounds.items()}
        self.row.state = state
        self.row.why = why[:300]
        self.row.progress = as_json(self.progress)
        self.row.save()


class _MapsWithLabel:
    """Apply a report to the right one of a server's recent maps with one label. They are kept newest first."""

    def __init__(self, playlist: Playlist, credential_id: int, label: str) -> None:
        self._playlist = playlist
        self._credential_id = credential_id
        self._label = label
        self.all = [_Map(row) for row in _recent_maps(playlist, credential_id, label)]
        self.open = [game for game in self.all if game.row.is_open]

    def start(self) -> None:
        """Handle a map's start. Under a known label it may be a repeat, so only a first round will make a new map."""
        if not self.all:
            game = self._new()
            game.save()
            self._mark_others_left(game)
        elif self.open and self.open[0].progress.rounds and not self.open[0].progress.result:
            self.open[0].progress.may_have_restarted = True
            self.open[0].save_progress()

    def play(self, new_round: Round) -> None:
        digest = new_round.digest
        if any(digest in game.progress.digests for game in self.all):
            return
        # A map may be waiting for this last round although the next one has begun.
        game = next((game for game in self.open if game.progress.result == new_round.scores), None)
        if game is None and self.open and self.open[0].progress.continues_with(new_round):
            game = self.open[0]
        if game is None and self._comes_after_its_map(new_round):
            self.all[0].progress.note_digest(new_round)
            self.all[0].save_progress()
            return
        game = game or self._new()
        for early in self.all:
            # This map's result came long before its rounds, and was closed because it had no players.
            if not early.row.is_open and not early.progress.rounds and early.progress.result == new_round.scores:
                game.progress.result = new_round.scores
                early.row.delete()
        is_still_playing = game.progress.result is None
        game.progress.add(new_round)
        game.save()
        if is_still_playing:
            self._mark_others_left(game)

    def end(self, scores: Scores) -> None:
        """Give a result to the open map that it fits best, and ignore it if it is a repeat."""
        if any(game.progress.result == scores for game in self.open):
            return
        is_repeat = any(game.progress.result == scores for game in self.all)
        unfinished = [game for game in self.open if not game.progress.result or game.progress.is_result_doubtful]
        reached = [game for game in unfinished if game.progress.has_reached(scores)]
        nearly_over = [game for game in unfinished if game.progress.is_nearly_over_at(scores)]
        may_be_a_forfeit = min(scores) == 0
        if reached or nearly_over:
            game = (reached or nearly_over)[0]
            is_doubtful = is_repeat
        elif is_repeat and not (may_be_a_forfeit and unfinished):
            return
        elif unfinished:
            game = unfinished[0]
            latest = game.progress.latest
            fits = may_be_a_forfeit or latest is None or leads_to(latest.scores, scores)
            is_doubtful = is_repeat or not fits or len(unfinished) > 1
        else:
            game = self._new()
            is_doubtful = False
        game.progress.result = scores
        game.progress.is_result_doubtful = is_doubtful
        if game.progress.rounds and game.row.heard_at < timezone.now() - LONGEST_ROUND:
            # The result is late, and other maps may have been played since.
            game.progress.played_at = game.row.heard_at.timestamp()
        game.save()

    def _comes_after_its_map(self, new_round: Round) -> bool:
        if self.open or not self.all:
            return False
        last = self.all[0].progress
        if not last.result or not last.rounds or new_round.number in last.rounds:
            return False
        return leads_to(new_round.scores, last.result)

    def _mark_others_left(self, current: _Map) -> None:
        """Mark the server's other live maps as left. They stay open, because a result can be hours late."""
        others = GameMap.objects.filter(credential=self._credential_id, state=State.LIVE).exclude(pk=current.row.pk)
        others.update(state=State.LEFT, why=MOVED_ON)

    def _new(self) -> _Map:
        rows = GameMap.objects.filter(credential=self._credential_id).order_by("-heard_at")
        for row in rows.filter(state__in=GameMap.OPEN)[MOST_OPEN - 1 :]:
            _Map(row).settle()
        rows.filter(id__in=list(rows.exclude(state__in=GameMap.OPEN).values_list("id", flat=True)[MOST_KEPT:])).delete()
        row = GameMap(playlist=self._playlist, credential_id=self._credential_id, label=self._label, progress="{}")
        return _Map(row)


def take_report(playlist: Playlist, credential_id: int, report: Report) -> None:
    with _one_at_a_time(playlist.owner_id, credential_id):
        maps = _MapsWithLabel(playlist, credential_id, report.label)
        match report.event:
            case Round() as played:
                maps.play(played)
            case Ended(scores):
                maps.end(scores)
            case _:
                maps.start()


def settle_overdue_maps() -> None:
    """File the maps whose last round has not come, and give up on those that have gone silent."""
    now = timezone.now()
    silent = GameMap.objects.filter(state=State.LIVE, heard_at__lt=now - LEFT_AFTER)
    if silent.exists():
        with database.write():
            silent.update(state=State.LEFT, why=GONE_SILENT)
    is_overdue = Q(state=State.ENDED, heard_at__lt=now - WAIT_FOR_LAST_ROUND)
    is_overdue |= Q(state__in=GameMap.OPEN, heard_at__lt=now - EXPIRES_AFTER)
    overdue = GameMap.objects.filter(is_overdue, playlist__being_deleted=False).order_by("heard_at")
    for pk, owner_id, credential_id in list(overdue.values_list("id", "playlist__owner", "credential")):
        with _one_at_a_time(owner_id, credential_id):
            for game in map(_Map, overdue.filter(pk=pk)):
                if not game.progress.is_result_doubtful or game.row.heard_at < now - LONGEST_ROUND:
                    game.settle()


def prune_maps() -> None:
    database.delete_in_chunks(
        GameMap.objects.exclude(state__in=GameMap.OPEN).filter(heard_at__lt=timezone.now() - KEPT_FOR)
    )


def _recent_maps(playlist: Playlist, credential_id: int, label: str) -> QuerySet[GameMap]:
    rows = GameMap.objects.filter(playlist=playlist, credential=credential_id, label=label)
    return rows.filter(heard_at__gt=timezone.now() - REPEATS_WITHIN).order_by("-id")


@contextmanager
def _one_at_a_time(owner_id: int, credential_id: int) -> Iterator[None]:
    """Open a transaction that locks the credential's row, so that a server's reports never overlap."""
    with database.owner_transaction(owner_id, exclusive=False):
        list(Credential.objects.select_for_update(no_key=True).filter(pk=credential_id).values_list("id"))
        yield

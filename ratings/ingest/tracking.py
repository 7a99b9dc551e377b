"""Following a server's maps through reports that may be lost, doubled or out of order, and filing each once.

A label can be used again for another map, so it only narrows the search. A report's content says which map it is of.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

import msgspec
from django.db.models import Q
from django.utils import timezone

from integrations import database
from integrations.database import as_json
from integrations.models import Credential
from integrations.refusal import Refusal
from playlists.models import Playlist
from ratings.filing.submitting import file_match
from ratings.ingest.reports import MAX_ROUNDS, Ended, Progress, Report, Round, Scores, leads_to
from ratings.models import Entry, GameMap

State = GameMap.State
WAIT_FOR_LAST_ROUND = timedelta(seconds=15)
# Some servers retry for hours.
REPEATS_WITHIN = EXPIRES_AFTER = timedelta(hours=24)
KEPT_FOR = timedelta(days=7)
# For each credential.
MOST_OPEN, MOST_KEPT = 8, 200
# A result that repeats an earlier map's is believed only of a map that is within so many rounds of it.
NEARLY_OVER = 3
BEGUN_ANEW = (
    "Its server has begun this map again, or another under its number. It counts only if its result still comes."
)
NEVER_ENDED = "No result came for it. It was stopped or restarted, or its result was sent while Ladderkeep was down."


class _Map:
    def __init__(self, row: GameMap) -> None:
        self.row, self.progress = row, msgspec.json.decode(row.progress, type=Progress)

    def save(self) -> None:
        row, progress = self.row, self.progress
        if scores := progress.result or (progress.latest and progress.latest.scores):
            row.score = "{}–{}".format(*scores)
        row.state, row.heard_at = State.ENDED if progress.result else State.LIVE, timezone.now()
        row.progress, row.why = as_json(progress), ""
        row.save()
        if progress.is_complete:
            self.file()

    def file(self) -> None:
        row, playlist = self.row, self.row.playlist
        try:
            submission = self.progress.as_submission(playlist.slug, row.match_id)
        except ValueError as error:
            return self.close(str(error))
        try:
            actor = f"credential {row.credential_id}"
            filed = file_match(owner_id=playlist.owner_id, submission=submission, actor=actor, any_age=False)
        except Refusal as refusal:
            if refusal.status >= 500:
                raise
            return self.close(refusal.message)
        row.entry = Entry.objects.get(playlist=playlist, match_id=row.match_id)
        partial = "Its last round never came, so nobody counts as a leaver." * (not self.progress.is_complete)
        return self.close(filed.unrated or partial, State.UNRATED if filed.unrated else State.FILED)

    def close(self, why: str, state: str = State.UNRATED) -> None:
        """Keeps only what recognizes a late repeat."""
        self.progress.rounds = {number: Round(each.scores, ([], [])) for number, each in self.progress.rounds.items()}
        self.row.state, self.row.why, self.row.progress = state, why[:300], as_json(self.progress)
        self.row.save()

    def continues_with(self, news: Round) -> bool:
        progress = self.progress
        if progress.result and not (leads_to(news.scores, progress.result) or self._is_next(news)):
            return False
        if not progress.rounds:
            return True
        nearest = progress.rounds[min(progress.rounds, key=lambda number: abs(number - news.number))]
        if 2 * len(nearest.keys & news.keys) < min(len(nearest.keys), len(news.keys)):
            return False
        # A round that comes again was restored, unless the map has begun anew.
        return news.number not in progress.rounds or not (
            news.number == 1 or progress.may_have_restarted or progress.result
        )

    def add(self, news: Round) -> None:
        progress = self.progress
        if news.number in progress.rounds:
            progress.rounds = {number: each for number, each in progress.rounds.items() if number < news.number}
        if news.number > max(progress.rounds, default=0):
            progress.may_have_restarted = False
        if progress.result and not leads_to(news.scores, progress.result):
            # Play goes on, so that result was an earlier map's.
            progress.result = None
        progress.rounds[news.number] = news
        progress.digests = [*progress.digests, news.digest][-2 * MAX_ROUNDS :]
        self.save()

    def _is_next(self, news: Round) -> bool:
        return self.progress.latest is not None and leads_to(self.progress.latest.scores, news.scores)


class _Namesakes:
    """A server's recent maps under one label, newest first."""

    def __init__(self, playlist: Playlist, credential_id: int, label: str) -> None:
        self._identity: dict[str, Any] = {"playlist": playlist, "credential_id": credential_id, "label": label}
        rows = GameMap.objects.filter(**self._identity, heard_at__gt=timezone.now() - REPEATS_WITHIN).order_by("-id")
        self.all = list(map(_Map, rows))
        self.open = [each for each in self.all if each.row.is_open]
        self.over = [each for each in self.all if not each.row.is_open]

    def start(self) -> None:
        if not self.open or self.open[0].progress.result:
            # Unless the result has overtaken it.
            if not (self.open and not self.open[0].progress.rounds):
                self._new().save()
        elif self.open[0].progress.rounds:
            self.open[0].progress.may_have_restarted = True
            self.open[0].save()

    def play(self, news: Round) -> None:
        digest = news.digest
        if any(digest in each.progress.digests for each in self.all):
            return
        # The last round of one that is waiting for it, though the next map may have begun.
        waiting = (each for each in self.open if each.progress.result == news.scores)
        found = next(waiting, None) or next((each for each in self.open[:1] if each.continues_with(news)), None)
        if found is None and self._comes_after_its_map(news):
            return
        if found is None:
            # They stay open, since a result can be hours late.
            superseded = [each.row.pk for each in self.open if not each.progress.result]
            GameMap.objects.filter(pk__in=superseded).update(state=State.REPLACED, why=BEGUN_ANEW)
            found = self._new()
        for early in (each for each in self.over if each.progress.result == news.scores and not each.progress.rounds):
            found.progress.result = news.scores
            early.row.delete()
        found.add(news)

    def end(self, scores: Scores) -> None:
        is_repeat = any(each.progress.result == scores for each in self.all)
        live = [each for each in self.open if not each.progress.result]
        found = next(
            (each for each in live if any(one.scores == scores for one in each.progress.rounds.values())), None
        )
        if found is None:
            latest = live[0].progress.latest if live else None
            is_close = latest and leads_to(latest.scores, scores) and sum(scores) - latest.number <= NEARLY_OVER
            if is_repeat and not is_close:
                return
            found = live[0] if live and (latest is None or leads_to(latest.scores, scores) or is_close) else None
        found = found or self._new()
        found.progress.result = scores
        found.save()

    def _comes_after_its_map(self, news: Round) -> bool:
        last = self.all[0].progress if self.all and not self.open else None
        return bool(
            last
            and last.result
            and last.rounds
            and news.number not in last.rounds
            and leads_to(news.scores, last.result)
        )

    def _new(self) -> _Map:
        rows = GameMap.objects.filter(credential=self._identity["credential_id"]).order_by("-heard_at")
        for row in rows.filter(state__in=GameMap.OPEN)[MOST_OPEN - 1 :]:
            _settle(_Map(row))
        rows.filter(id__in=list(rows.exclude(state__in=GameMap.OPEN).values_list("id", flat=True)[MOST_KEPT:])).delete()
        return _Map(GameMap(**self._identity, progress="{}"))


def take_report(playlist: Playlist, credential_id: int, report: Report) -> None:
    with _one_at_a_time(playlist.owner_id, credential_id):
        maps = _Namesakes(playlist, credential_id, report.label)
        match report.news:
            case Round() as played:
                maps.play(played)
            case Ended(scores):
                maps.end(scores)
            case _:
                maps.start()


def settle_overdue_maps() -> None:
    """File those whose last round has not come, and give up on those that have gone silent."""
    now = timezone.now()
    is_overdue = Q(state=State.ENDED, heard_at__lt=now - WAIT_FOR_LAST_ROUND)
    is_overdue |= Q(state__in=GameMap.OPEN, heard_at__lt=now - EXPIRES_AFTER)
    overdue = GameMap.objects.filter(is_overdue, playlist__being_deleted=False).order_by("heard_at")
    for pk, owner_id, credential_id in list(overdue.values_list("id", "playlist__owner", "credential")):
        with _one_at_a_time(owner_id, credential_id):
            for row in overdue.filter(pk=pk):
                _settle(_Map(row))


def prune_maps() -> None:
    database.delete_in_chunks(
        GameMap.objects.exclude(state__in=GameMap.OPEN).filter(heard_at__lt=timezone.now() - KEPT_FOR)
    )


def _settle(game: _Map) -> None:
    if game.progress.result:
        game.file()
    else:
        game.close(NEVER_ENDED)


@contextmanager
def _one_at_a_time(owner_id: int, credential_id: int) -> Iterator[None]:
    with database.owner_transaction(owner_id, exclusive=False):
        list(Credential.objects.select_for_update(no_key=True).filter(pk=credential_id).values_list("id"))
        yield

"""This module notes whose rating a rebuild moves, for its record and so that their page can say why."""

from collections.abc import Collection, Iterable, Iterator

from ratings.corrections.plans import Plan
from ratings.corrections.summaries import Move
from ratings.ledger.applying import Standings
from ratings.models import Correction, Rating, Shift
from ratings.queries.points import shown_change

ADDING_MATCHES = {Correction.Kind.IMPORT, Correction.Kind.LATE}


class Shifts:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._before: dict[int, float] = {}

    def moves(self, players: Iterable[int], standings: Standings) -> Iterator[Move]:
        """Yield the moves of players who have been noted."""
        for player in players:
            now = standings.get(player)
            yield player, self._before.get(player), now.rating if now else None

    def note(self, players: Collection[int], standings: Standings, at: int) -> None:
        """Note how these players moved. This replaces an earlier note from before the replay met their latest match."""
        causes, generation = self._plan.reasons, self._plan.ledger.generation
        cause = str(min(causes)) if len(causes) == 1 else ""
        published = Rating.objects.as_of(self._plan.published).filter(player__in=players)
        before = {player: rest for player, *rest in published.values_list("player", "rating", "last_played")}
        in_generation = {"playlist_id": generation.playlist_id, "added": generation.pk}
        rows = []
        for player in players:
            (rating, last_played), now = before.get(player, (None, 0)), standings.get(player)
            if rating is not None:
                self._before[player] = rating
            if rating is None or now is None or not shown_change(rating, now.rating):
                continue
            # A new latest match explains the move by itself.
            if causes <= ADDING_MATCHES and now.last_played > last_played:
                continue
            rows.append(Shift(**in_generation, player_id=player, at=at, before=rating, after=now.rating, cause=cause))
        if causes:
            Shift.objects.filter(**in_generation, player__in=players).delete()
            Shift.objects.bulk_create(rows)

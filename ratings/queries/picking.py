"""The players whom a form may offer, to staff or to the holder of a recording link."""

from collections import Counter
from difflib import get_close_matches
from typing import NamedTuple

from django.db.models import QuerySet

from integrations.models import Owner
from playlists.models import Playlist
from ratings.models import Player, Rating
from ratings.models.derived import BY_ACTIVITY
from ratings.models.names import fold
from ratings.models.times import SECOND, to_datetime
from ratings.queries.boards import Board
from ratings.queries.naming import label_if_shown
from ratings.queries.search import named_exactly, search_board, search_players

OFFERED = 8
# A misspelling is looked for among so many of the latest players.
MOST_COMPARED = 1000
LIKENESS = 0.75


class Option(NamedTuple):
    id: str
    name: str
    # What tells namesakes apart.
    detail: str


class Candidates:
    """All of an owner's players, by name or key."""

    def __init__(self, owner_id: int) -> None:
        self.owner_id = owner_id
        self.players = Player.objects.filter(owner=owner_id)
        self.ratings = Rating.objects.published().filter(playlist__in=Playlist.objects.filter(owner=owner_id))

    def name_of(self, player: Player) -> str:
        return str(player.person)

    def picked(self, public_id: str, typed: str) -> Player | None:
        return self.players.select_related("merged_into").filter(public_id=public_id).first()

    def called(self, typed: str) -> list[Player]:
        by_key = self.players.filter(key=typed).values_list("id", flat=True)
        return self._people([*named_exactly([self.owner_id], typed), *by_key])

    def like(self, typed: str) -> list[Player]:
        found = self._people(search_players(Owner.objects.filter(pk=self.owner_id), typed)[: 4 * OFFERED])
        return found or self._misspelled_as(typed, self.players)

    def options(self, players: list[Player]) -> list[Option]:
        games, details = Counter[int](), {}
        for row in self.ratings.filter(player__in=players, games__gt=0).order_by("last_played"):
            count = games[row.player_id] = games[row.player_id] + row.games
            day = to_datetime(row.last_played * SECOND)
            details[row.player_id] = (
                f"{count} game{'s' * (count != 1)}, the last on {day:%-d %b %Y}, rated {row.rating:.0f}"
            )
        return [Option(each.public_id, self.name_of(each), details.get(each.pk, "no games yet")) for each in players]

    def _misspelled_as(self, typed: str, among: QuerySet[Player]) -> list[Player]:
        latest = [each for each in among.exclude(search_name="").order_by("-id")[:MOST_COMPARED] if each.public_name]
        close = get_close_matches(fold(typed), {each.search_name for each in latest}, OFFERED, LIKENESS)
        return self._people([each.pk for name in close for each in latest if each.search_name == name])

    def _people(self, ids: list[int]) -> list[Player]:
        found = self.players.filter(key__isnull=False).select_related("merged_into").in_bulk(ids)
        people = (found[each].person for each in ids if each in found)
        return list(dict.fromkeys(people))[:OFFERED]


class LadderCandidates(Candidates):
    """Those whom one playlist's pages name. Anybody else is offered only to somebody who types their whole name."""

    def __init__(self, playlist: Playlist) -> None:
        super().__init__(playlist.owner_id)
        self.playlist = playlist
        self.ratings = Rating.objects.as_of(playlist.generation)

    def name_of(self, player: Player) -> str:
        return label_if_shown(player.person)

    def picked(self, public_id: str, typed: str) -> Player | None:
        player = super().picked(public_id, typed)
        if player is None or player.erased or player.merged_into_id:
            return None
        is_shown = not player.hidden and self.ratings.filter(player=player).exists()
        return player if is_shown or fold(typed) == fold(self.name_of(player)) else None

    def called(self, typed: str) -> list[Player]:
        return [
            each
            for each in self._people(named_exactly([self.owner_id], typed))
            if fold(each.public_name) == fold(typed)
        ]

    def like(self, typed: str) -> list[Player]:
        lately = self.ratings.filter(BY_ACTIVITY, player__hidden=False).order_by("-last_played")
        if not typed:
            return self._people(list(lately.values_list("player", flat=True)[:OFFERED]))
        found = search_board(Board(self.playlist), typed).players[:OFFERED]
        people = self._people([*(each.pk for each in self.called(typed)), *found])
        return people or self._misspelled_as(typed, self.players.filter(id__in=lately.values("player")[:MOST_COMPARED]))

"""The players whom a form may offer, to staff or to the holder of a recording link."""

from typing import NamedTuple

from django.db.models import Max, Sum

from integrations.models import Owner
from playlists.models import Playlist
from ratings.models import Player, Rating
from ratings.models.derived import BY_ACTIVITY
from ratings.models.names import fold
from ratings.models.times import SECOND, to_datetime
from ratings.queries.boards import Board
from ratings.queries.search import LABEL_DIGITS, named_exactly, search_board, search_players

OFFERED = 8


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
        return str(player.merged_into or player)

    def picked(self, public_id: str, typed: str) -> Player | None:
        return self.players.select_related("merged_into").filter(public_id=public_id).first()

    def called(self, typed: str) -> list[Player]:
        by_key = self.players.filter(key=typed).values_list("id", flat=True)
        return self._people([*named_exactly([self.owner_id], typed), *by_key])

    def like(self, typed: str) -> list[Player]:
        return self._people(search_players(Owner.objects.filter(pk=self.owner_id), typed)[: 4 * OFFERED])

    def options(self, players: list[Player]) -> list[Option]:
        played = (
            self.ratings.filter(player__in=players).values_list("player").annotate(Sum("games"), Max("last_played"))
        )
        details = {
            player: f"{games} game{'s' * (games != 1)}, the last on {to_datetime(last * SECOND):%-d %b %Y}"
            for player, games, last in played
            if games
        }
        return [Option(each.public_id, self.name_of(each), details.get(each.pk, "no games yet")) for each in players]

    def _people(self, ids: list[int]) -> list[Player]:
        found = self.players.filter(key__isnull=False).select_related("merged_into").in_bulk(ids)
        people = (found[each].merged_into or found[each] for each in ids if each in found)
        return list(dict.fromkeys(people))[:OFFERED]


class LadderCandidates(Candidates):
    """Those whom one playlist's pages name. Anybody else is offered only to somebody who types their whole name."""

    def __init__(self, playlist: Playlist) -> None:
        super().__init__(playlist.owner_id)
        self.playlist = playlist
        self.ratings = Rating.objects.as_of(playlist.generation)

    def name_of(self, player: Player) -> str:
        person = player.merged_into or player
        return person.public_name or f"Player {person.public_id[:LABEL_DIGITS]}"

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
        if not typed:
            lately = self.ratings.filter(BY_ACTIVITY, player__hidden=False).order_by("-last_played")
            return self._people(list(lately.values_list("player", flat=True)[:OFFERED]))
        found = search_board(Board(self.playlist), typed).players[:OFFERED]
        return self._people([*(each.pk for each in self.called(typed)), *found])

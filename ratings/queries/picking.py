from collections import Counter
from difflib import get_close_matches
from typing import NamedTuple

from django.db.models import QuerySet

from integrations.models import Owner
from integrations.times import SECOND, to_datetime
from playlists.models import Playlist
from ratings.models import Player, Rating
from ratings.models.derived import BY_ACTIVITY
from ratings.models.names import is_same_name, search_form
from ratings.queries.boards import Board
from ratings.queries.points import whole_points
from ratings.queries.search import named_alike, search_board, search_players

OFFERED = 8
# A misspelled name is compared with this many of the most recent players.
MOST_COMPARED = 1000
MIN_SIMILARITY = 0.75


class CandidatePlayer(NamedTuple):
    id: str
    name: str
    # Helps to tell apart players who have the same name.
    detail: str


class Candidates:
    """Staff may choose any of an owner's players, by name or by key."""

    def __init__(self, owner_id: int) -> None:
        self.owner_id = owner_id
        self.players = Player.objects.filter(owner=owner_id)
        self.ratings = Rating.objects.published().filter(playlist__in=Playlist.objects.filter(owner=owner_id))

    def name_of(self, player: Player) -> str:
        return str(player.person)

    def picked(self, public_id: str, typed: str) -> Player | None:
        """Return the player whom the user chose from a list, or None if this form may not offer them."""
        return self.players.select_related("merged_into").filter(public_id=public_id).first()

    def called(self, typed: str) -> list[Player]:
        """Return the people who have this name or key. If there is only one, a form need not ask."""
        by_key = self.players.filter(key=typed).values_list("id", flat=True)
        by_name = [player.pk for player in named_alike([self.owner_id], typed) if is_same_name(player.name, typed)]
        return self._people([*by_name, *by_key])

    def lookalikes(self, typed: str) -> list[Player]:
        """Return the people who have this name, or one that may be another way to write it."""
        return list(dict.fromkeys(player.person for player in named_alike([self.owner_id], typed)))

    def suggested(self, typed: str) -> list[Player]:
        lookalikes = self.lookalikes(typed)
        others = [player for player in self._search(typed) if player not in lookalikes]
        people = (lookalikes + others)[: max(OFFERED, len(lookalikes))]
        return people or self._misspelled_as(typed)

    def options(self, players: list[Player]) -> list[CandidatePlayer]:
        games = Counter[int]()
        details = {}
        for row in self.ratings.filter(player__in=players, games__gt=0).order_by("last_played"):
            games[row.player_id] += row.games
            day = to_datetime(row.last_played * SECOND)
            played = "1 game" if games[row.player_id] == 1 else f"{games[row.player_id]} games"
            details[row.player_id] = f"{played}, the last on {day:%-d %b %Y}{self._level_of(row)}"
        options = []
        for player in players:
            detail = details.get(player.pk, "no rated games")
            if player.banned:
                detail = f"banned, {detail}"
            options.append(CandidatePlayer(player.public_id, self.name_of(player), detail))
        return options

    def _level_of(self, row: Rating) -> str:
        return f", rated {whole_points(row.rating)}"

    def _search(self, typed: str) -> list[Player]:
        return self._people(search_players(Owner.objects.filter(pk=self.owner_id), typed)[: 4 * OFFERED])

    def _compared_for_spelling(self) -> QuerySet[Player]:
        return self.players

    def _misspelled_as(self, typed: str) -> list[Player]:
        named = self._compared_for_spelling().exclude(search_name="")
        latest = [player for player in named.order_by("-id")[:MOST_COMPARED] if player.public_name]
        names = {player.search_name for player in latest}
        close = get_close_matches(search_form(typed), names, OFFERED, MIN_SIMILARITY)
        return self._people([player.pk for name in close for player in latest if player.search_name == name])[:OFFERED]

    def _people(self, ids: list[int]) -> list[Player]:
        players = self.players.filter(key__isnull=False).select_related("merged_into").in_bulk(ids)
        return list(dict.fromkeys(players[pk].person for pk in ids if pk in players))


class LadderCandidates(Candidates):
    """A link offers the players on one playlist's pages. To get anybody else, a user must type the whole name."""

    def __init__(self, playlist: Playlist) -> None:
        super().__init__(playlist.owner_id)
        self.playlist = playlist
        self.ratings = Rating.objects.as_of(playlist.generation)

    def name_of(self, player: Player) -> str:
        return player.person.label_if_shown

    def picked(self, public_id: str, typed: str) -> Player | None:
        player = super().picked(public_id, typed)
        if player is None or player.erased or player.merged_into_id:
            return None
        is_shown = not player.hidden and self.ratings.filter(player=player).exists()
        return player if is_shown or search_form(typed) == search_form(self.name_of(player)) else None

    def called(self, typed: str) -> list[Player]:
        return [player for player in self.lookalikes(typed) if is_same_name(player.public_name, typed)]

    def lookalikes(self, typed: str) -> list[Player]:
        return [player for player in super().lookalikes(typed) if search_form(player.public_name) == search_form(typed)]

    def _level_of(self, row: Rating) -> str:
        if not self.playlist.rules.rank_points:
            return super()._level_of(row)
        return f", {whole_points(row.score)} points" if row.score else ""

    def latest_to_play(self, most: int) -> list[Player]:
        return self._people(list(self._latest_first().values_list("player", flat=True)[:most]))

    def _search(self, typed: str) -> list[Player]:
        if not typed:
            return self.latest_to_play(OFFERED)
        return self._people(search_board(Board(self.playlist), typed).players[:OFFERED])

    def _compared_for_spelling(self) -> QuerySet[Player]:
        return self.players.filter(id__in=self._latest_first().values("player")[:MOST_COMPARED])

    def _latest_first(self) -> QuerySet[Rating]:
        ratings: QuerySet[Rating] = self.ratings.filter(BY_ACTIVITY, player__hidden=False)
        return ratings.order_by("-last_played")

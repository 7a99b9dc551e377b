from typing import Annotated

import msgspec
from django.urls import reverse
from msgspec import Meta

from integrations import database
from integrations.addresses import public_url
from integrations.api.decoding import FieldProblem
from integrations.api.endpoint import Endpoint, operation
from integrations.api.wire import Answer, PlayerKey, PublicId, Shape, player_keys, text
from integrations.models import Scope
from playlists.lookup import find_playlist, playlists
from playlists.models import Playlist, Visibility
from ratings.api.examples import ANN, PLAYLIST
from ratings.api.shapes import Hidden, Limit, Offset, PlayerQuery, PlaylistQuery, SeasonNumber
from ratings.ledger.placement import GamesToPlace
from ratings.ledger.roster import look_up, player_by_key
from ratings.queries.boards import Board, Place, Record, places_across
from ratings.queries.naming import is_listed
from ratings.queries.selecting import Selection


class BoardQuery(PlaylistQuery):
    season: SeasonNumber | None = None
    offset: Offset = 0
    limit: Limit = 50
    player: PlayerKey | None = None
    around: PlayerKey | None = None
    players: Annotated[str, Meta(description="Give up to 100 keys, separated by commas.")] | None = None
    search: Annotated[str, text(64), Meta(description="This finds players by name, the closest first.")] = ""
    division: Annotated[str, text(32), Meta(description="This lists only the players of one division.")] = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        if [bool(self.offset), bool(self.around), self.players is not None].count(True) > 1:
            raise FieldProblem("offset", "cannot be combined with around or players, and those two cannot be combined")
        self.search = self.search.strip()
        if (self.search or self.division) and (self.around or self.players is not None):
            raise FieldProblem("search" if self.search else "division", "cannot be combined with around or players")


class BoardLine(Shape):
    rank: int | None
    player: Annotated[str, Meta(description="This is null for an erased player.")] | None
    public_id: PublicId | None
    name: str | None
    hidden: Hidden
    score: float
    rating: float
    deviation: float
    games: int
    wins: int
    losses: int
    draws: int
    division: str | None
    provisional: bool
    games_to_place: GamesToPlace
    inactive: bool
    banned: bool
    at_peak: bool
    season: Annotated[Record, Meta(description="This is the player's record in this board's season.")]


class Leaderboard(Answer):
    season: int
    total: int
    offset: Annotated[int, Meta(description="This many rows of the board come before the page.")] | None
    own: BoardLine | None = msgspec.field(name="self")
    rows: list[BoardLine]
    page: Annotated[str, Meta(description="This is the ladder's address, unless it is private.")] | None


class LeaderboardView(Endpoint):
    """Read a page of the board, or of a past season's.

    It is ordered by `score`: the rank points, or else the rating, less twice the deviation under the default model.
    A player who is `provisional`, `inactive` or `banned` has no `rank`. `player` asks for that player's own row as
    `self`.

    In place of an `offset`, `around` centres the page on a player, and `players` asks for just those rows, such as
    somebody's friends, with their ranks on the whole board. With `search` or `division`, `total` and `offset` count
    only the rows that are found.
    """

    required_scope = Scope.RATING_READ

    @operation(example={**PLAYLIST, "player": ANN})
    def get(self, query: BoardQuery) -> Leaderboard:
        listed = [] if query.players is None else player_keys("players", query.players)
        own_key = query.player or query.around
        sent = [*listed, *filter(None, [query.around, query.player])]
        with database.snapshot():
            board = Board(find_playlist(self.caller.owner_id, query.playlist), query.season)
            shown = Selection(board, query.search, query.division) if query.search or query.division else board
            roster = look_up(self.caller.owner_id, sent)
            people = {key: roster.person(key) for key in sent if key in roster.ids}
            offset: int | None = None
            if query.players is not None:
                places = board.places_of([people[key] for key in listed if key in people])
            elif query.around:
                offset, places = board.around(people.get(query.around, 0), query.limit)
            else:
                offset = query.offset
                places = shown.page(query.offset, query.limit)
            own = None
            if own_key in people:
                on_the_page = (place for place in places if place.row.player_id == people[own_key])
                own = next(on_the_page, None) or board.place_of(people[own_key])
            # A row that was asked for by key is answered under that key, even if the key has been merged into another.
            as_sent = {people[key]: key for key in (*listed, query.around) if key in people}
            rows = [_line(place, as_sent.get(place.row.player_id)) for place in places]
            own_line = _line(own, own_key) if own else None
            return Leaderboard(board.number, shown.total, offset, own_line, rows, self._page_of(board.playlist))

    def _page_of(self, playlist: Playlist) -> str | None:
        if playlist.visibility == Visibility.PRIVATE:
            return None
        return public_url(self.request._request, reverse("pages:board", args=[playlist.address]))


class Profile(Answer):
    public_id: PublicId | None
    playlists: dict[str, BoardLine]


class ProfileView(Endpoint):
    """Read a player's row on every playlist that they have played."""

    required_scope = Scope.RATING_READ

    @operation(example={"player": ANN})
    def get(self, query: PlayerQuery) -> Profile:
        with database.snapshot():
            player = player_by_key(self.caller.owner_id, query.player)
            places = places_across(playlists().filter(owner=self.caller.owner_id), player.person_id) if player else ()
            lines = {playlist.slug: _line(place, query.player) for playlist, place in places}
            return Profile(player.person.public_id if player and is_listed(player.person) else None, lines)


def _line(place: Place, key_as_sent: str | None) -> BoardLine:
    row = place.row
    return BoardLine(
        rank=place.rank,
        player=key_as_sent or row.player.key,
        public_id=row.player.public_id if is_listed(row.player) else None,
        name=row.player.name_for_callers,
        hidden=row.player.hidden,
        score=row.score,
        rating=row.rating,
        deviation=row.deviation,
        games=row.games,
        wins=row.wins,
        losses=row.losses,
        draws=row.draws,
        division=place.division,
        provisional=place.provisional,
        games_to_place=place.games_to_place,
        inactive=place.inactive,
        banned=row.player.banned,
        at_peak=place.at_peak,
        season=place.season,
    )

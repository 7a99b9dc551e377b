from typing import Annotated

from msgspec import Meta

from integrations.api.endpoint import Endpoint, operation
from integrations.api.wire import Answer, Body, PlayerKey, WriteAnswer, player_key, player_keys
from integrations.models import Scope
from ratings.api.examples import ANN, ANNS_OLD_KEY, BO, CY, PLAYLIST
from ratings.api.shapes import Banned, PlaylistQuery
from ratings.filing.submissions import Name
from ratings.ledger.roster import set_names
from ratings.queries.current import PlayerRating, current_ratings


class PlayersQuery(PlaylistQuery):
    players: Annotated[str, Meta(description="Give up to 100 keys, separated by commas.")]


class Ratings(Answer):
    ratings: dict[str, PlayerRating]
    banned: Banned


class PlayersView(Endpoint):
    """Read up to 100 players' ratings.

    Each rating is as it was after that player's latest change. A player without a rating is left out, unless they
    would not start from 1500. Then their start is given, with `games` 0.
    """

    required_scope = Scope.RATING_READ

    @operation(example={**PLAYLIST, "players": f"{ANN},{BO}"})
    def get(self, query: PlayersQuery) -> Ratings:
        keys = player_keys("players", query.players)
        return Ratings(*current_ratings(owner_id=self.caller.owner_id, playlist=query.playlist, keys=keys))


class NamesRequest(Body):
    names: Annotated[dict[PlayerKey, Name], Meta(max_length=100)]

    def __post_init__(self) -> None:
        self.names = {player_key("names", key): name.strip() for key, name in self.names.items()}


class Renamed(WriteAnswer):
    updated: int


class NamesView(Endpoint):
    """Set display names.

    An empty string clears a name. `updated` counts the names that changed.
    """

    required_scope = Scope.RATING_WRITE

    @operation(example={"names": {ANNS_OLD_KEY: "Ann", CY: "Cy"}}, once=True)
    def post(self, body: NamesRequest) -> Renamed:
        return Renamed(set_names(owner_id=self.caller.owner_id, names=body.names))

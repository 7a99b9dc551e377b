"""What a lobby calls around each match."""

from typing import Annotated

from msgspec import Meta

from integrations.api import nonces
from integrations.api.endpoint import Call, endpoint
from integrations.api.wire import Answer, Body, PlayerKey, WriteAnswer, player_key, player_keys
from integrations.models import Scope
from ratings.api.shapes import PlaylistQuery
from ratings.filing.submissions import Name, Submission
from ratings.filing.submitting import Filed, file_match
from ratings.ledger.roster import set_names
from ratings.queries.current import PlayerRating, current_ratings


@endpoint("rating/submit", Scope.RATING_WRITE)
def submit(call: Call, body: Submission) -> Filed:
    """File one finished match. The same result under the same matchId is a duplicate, and another is a 409."""
    return file_match(owner_id=call.caller.owner_id, submission=body, ticket=call.ticket)


class PlayersQuery(PlaylistQuery):
    players: Annotated[str, Meta(description="Up to 100 keys, separated by commas.")]


class Ratings(Answer):
    ratings: dict[str, PlayerRating]


@endpoint("rating/players", Scope.RATING_READ)
def players(call: Call, query: PlayersQuery) -> Ratings:
    """Read ratings as stored, not aged."""
    keys = player_keys("players", query.players)
    return Ratings(current_ratings(owner_id=call.caller.owner_id, playlist=query.playlist, keys=keys))


class NamesRequest(Body):
    names: Annotated[dict[PlayerKey, Name], Meta(max_length=100)]

    def __post_init__(self) -> None:
        self.names = {player_key("names", key): name.strip() for key, name in self.names.items()}


class Renamed(WriteAnswer):
    updated: int


@endpoint("player/names", Scope.RATING_WRITE)
def names(call: Call, body: NamesRequest) -> Renamed:
    """Set display names. An empty one clears the name, and `updated` counts those that changed."""
    owner_id = call.caller.owner_id
    return nonces.once(call.ticket, Renamed, lambda: Renamed(set_names(owner_id=owner_id, names=body.names)))

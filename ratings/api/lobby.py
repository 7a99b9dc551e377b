"""The routes that a lobby calls before and after each match."""

from typing import Annotated

from msgspec import UNSET, Meta

from integrations.api.endpoint import Endpoint, operation
from integrations.api.unknown_fields import ignored_fields
from integrations.api.wire import Answer, Body, PlayerKey, WriteAnswer, player_key, player_keys
from integrations.models import Scope
from ratings.api.examples import ANN, ANNS_OLD_KEY, BO, CY, PLAYLIST, RESULT
from ratings.api.shapes import Banned, PlaylistQuery
from ratings.filing.answers import Filed
from ratings.filing.submissions import Name, Submission
from ratings.filing.submitting import file_match
from ratings.ledger.roster import set_names
from ratings.queries.current import PlayerRating, current_ratings


class SubmitView(Endpoint):
    """File one finished match.

    The lower placement wins. Sending it again is safe: the same result under the same `matchId` changes nothing and
    is answered with `"duplicate": true`. Another result under that id is a 409.

    To file a result late, give its `playedAt`: up to 7 days ago, or earlier with `RATING_MODERATE`. If later
    matches have to be rated again for it, the answer has a `job`, which this credential can follow.
    """

    required_scope = Scope.RATING_WRITE

    @operation(example=RESULT)
    def post(self, body: Submission) -> Filed:
        caller = self.caller
        any_age = Scope.RATING_MODERATE in caller.scopes
        filed = file_match(
            owner_id=caller.owner_id, submission=body, actor=caller.actor, any_age=any_age, nonce=self.nonce
        )
        filed.ignored = ignored_fields(self.request.data, body) or UNSET
        return filed


class PlayersQuery(PlaylistQuery):
    players: Annotated[str, Meta(description="Give up to 100 keys, separated by commas.")]


class Ratings(Answer):
    ratings: dict[str, PlayerRating]
    banned: Banned


class PlayersView(Endpoint):
    """Read up to 100 players' ratings.

    Each rating is as it was after that player's latest change. A player without a rating is left out.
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

from typing import Annotated

from msgspec import UNSET, Meta, UnsetType

from integrations.api.endpoint import Endpoint, operation
from integrations.api.refusal_log import record_refusal
from integrations.api.unknown_fields import MOST_LISTED, ignored_fields
from integrations.api.wire import Answer, Body, Ignored, Query, Shape, WriteAnswer
from integrations.models import Scope
from integrations.refusal import Refusal
from playlists.api.shapes import ListedPlaylist, as_listed
from playlists.declarations import Declaration, declared_fields
from playlists.defining import define_playlists
from playlists.lookup import playlists


class DefineRequest(Body):
    playlists: Annotated[list[Declaration], Meta(max_length=25)]


class RefusedPlaylist(Shape):
    id: str
    reason: str


class DefineAnswer(WriteAnswer):
    created: int
    updated: int
    refused: list[RefusedPlaylist] | UnsetType = UNSET
    ignored: Ignored | UnsetType = UNSET


class DefineView(Endpoint):
    """Create or update playlists.

    Send it at every start. A field that is left out or null takes its default in a new playlist, and otherwise keeps
    its value. **Schema** lists the settings. The example lowers `placementGames`, so that one match earns a rank.
    """

    required_scope = Scope.RATING_WRITE

    @operation(example={"playlists": [{"id": "example", "name": "Example duels", "placementGames": 1}]}, once=True)
    def post(self, body: DefineRequest) -> DefineAnswer:
        outcome = define_playlists(
            owner_id=self.caller.owner_id,
            declarations=[declared_fields(declaration) for declaration in body.playlists],
            actor=self.caller.actor,
        )
        # DotMatchmaker ignores `refused`, so each refusal is also logged where an admin will see it.
        for slug, reason in outcome.refused:
            record_refusal(self.request._request, Refusal(200, "playlist_refused", f'Playlist "{slug}": {reason}'))
        refused = [RefusedPlaylist(*refusal) for refusal in outcome.refused]
        ignored = ignored_fields(self.request.data, body) + outcome.ignored
        return DefineAnswer(outcome.created, outcome.updated, refused or UNSET, ignored[:MOST_LISTED] or UNSET)


class Playlists(Answer):
    playlists: list[ListedPlaylist]


class PlaylistsView(Endpoint):
    """List playlists with their current rules."""

    required_scope = Scope.RATING_READ

    @operation(example={})
    def get(self, query: Query) -> Playlists:
        return Playlists([as_listed(row) for row in playlists().filter(owner=self.caller.owner_id).order_by("id")])

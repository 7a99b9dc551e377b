from typing import Annotated

from msgspec import Meta

from integrations.api.endpoint import Endpoint, operation
from integrations.api.wire import Answer, Body, PlaylistId
from integrations.models import Scope
from integrations.player_keys import key_minter
from playlists.lookup import find_playlist
from ratings.api.examples import PLAYLIST
from ratings.connectors.matchzy.adapter import read_event
from ratings.connectors.matchzy.tracking import take_report


class MatchZyEvent(Body, kw_only=True):
    playlist: PlaylistId
    event: Annotated[str, Meta(description="Only `going_live`, `round_end` and `map_result` are read.")]


class MatchZyView(Endpoint):
    """Take an event from a Counter-Strike server that runs MatchZy.

    A finished map is filed once, with its scores, names and stats. Give each game server a credential of its own.
    """

    required_scope = Scope.RATING_WRITE

    @operation(example={**PLAYLIST, "event": "series_start", "matchid": 1})
    def post(self, body: MatchZyEvent) -> Answer:
        playlist = find_playlist(self.caller.owner_id, body.playlist)
        if report := read_event(self.request.data, key_minter(playlist.owner.key_scope)):
            take_report(playlist, self.caller.credential_id, report)
        return Answer()

from typing import Annotated, Any

from msgspec import UNSET, Meta, UnsetType

from integrations.api import nonces
from integrations.api.endpoint import Call, endpoint
from integrations.api.wire import Answer, Body, Query, Shape, WriteAnswer
from integrations.models import Scope
from integrations.refusal import Refusal
from playlists.declarations import Declaration, declared_fields
from playlists.defining import define_playlists
from playlists.lookup import playlists
from playlists.models import Playlist


class DefineRequest(Body):
    playlists: Annotated[list[Declaration], Meta(max_length=25)]


class RefusedPlaylist(Shape):
    id: str
    reason: str


class DefineAnswer(WriteAnswer):
    created: int
    updated: int
    refused: list[RefusedPlaylist] | UnsetType = UNSET


@endpoint("rating/define", Scope.RATING_WRITE)
def define(call: Call, body: DefineRequest) -> DefineAnswer:
    """Create or update playlists. An omitted field takes its default on creation, and keeps its value after."""

    def apply() -> DefineAnswer:
        outcome = define_playlists(
            owner_id=call.caller.owner_id,
            declarations=[declared_fields(declaration) for declaration in body.playlists],
            actor=call.caller.actor,
        )
        # DotMatchmaker ignores `refused`, so the admin is the only one who will hear of it.
        for slug, reason in outcome.refused:
            call.log_refusal(Refusal(200, "playlist_refused", f'Playlist "{slug}": {reason}'))
        refused = [RefusedPlaylist(*refusal) for refusal in outcome.refused]
        return DefineAnswer(outcome.created, outcome.updated, refused or UNSET)

    return nonces.once(call.ticket, DefineAnswer, apply)


class Playlists(Answer):
    playlists: Annotated[
        list[dict[str, Any]], Meta(description="Each as `rating/define` takes it, with its `rulesVersion`.")
    ]


@endpoint("rating/playlists", Scope.RATING_READ)
def list_playlists(call: Call, query: Query) -> Playlists:
    """List playlists with their current rules."""
    return Playlists([_spelled_out(each) for each in playlists().filter(owner=call.caller.owner_id).order_by("id")])


def _spelled_out(playlist: Playlist) -> dict[str, Any]:
    return {
        "id": playlist.slug,
        "name": playlist.name,
        "game": playlist.game,
        "teams": playlist.teams,
        "teamSize": playlist.team_size,
        **playlist.rules.settings(),
        "seasonBand": playlist.rules.band,
        "rulesVersion": playlist.rule_set.version,
    }


urls = [define, list_playlists]

"""`rating/playlists` lists each playlist in the shape of its model, which is built from that model's settings."""

from functools import reduce
from operator import or_
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from integrations.api.wire import Shape
from playlists.models import Playlist
from playlists.rules import MODELS, Rules


class BasePlaylist(Shape, tag_field="model"):
    id: str
    name: str
    game: str
    teams: int
    team_size: int
    rules_version: int


def _shape_for(rules: type[Rules]) -> type[msgspec.Struct]:
    settings = [
        (field.name, Annotated[field.type, Meta(description=rules.help_for(field.encode_name))])
        for field in msgspec.structs.fields(rules)
    ]
    name = rules.__name__.removesuffix("Rules") + "Playlist"
    return msgspec.defstruct(name, settings, bases=(BasePlaylist,), tag=rules.model)


_SHAPES = {model: _shape_for(rules) for model, rules in MODELS.items()}
ListedPlaylist: Any = reduce(or_, _SHAPES.values())


def as_listed(playlist: Playlist) -> msgspec.Struct:
    rules = playlist.rules
    head = playlist.slug, playlist.name, playlist.game, playlist.teams, playlist.team_size, playlist.rule_set.version
    return _SHAPES[rules.model](*head, **msgspec.structs.asdict(rules) | {"season_band": rules.band})

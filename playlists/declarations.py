"""The wire shape of a declaration, built from the models' own settings so that each is defined once."""

from typing import Annotated, Any

import msgspec
from msgspec import UNSET, Meta, UnsetType

from integrations.api.wire import PlaylistId, Shape, text
from playlists.rules import MODELS, ModelName


class Description(Shape, kw_only=True):
    id: PlaylistId
    name: Annotated[str, text(120)] | UnsetType = UNSET
    game: Annotated[str, text(64)] | UnsetType = UNSET
    teams: Annotated[int, Meta(ge=2, le=64)] | UnsetType = UNSET
    team_size: Annotated[int, Meta(ge=1, le=64)] | UnsetType = UNSET
    model: ModelName | UnsetType = UNSET

    def __post_init__(self) -> None:
        self.id = self.id.strip()


def _settings() -> list[tuple[str, Any, Any]]:
    types: dict[str, Any] = {}
    for rules in MODELS.values():
        for field in msgspec.structs.fields(rules):
            # Where models bound one name differently, the playlist's own model judges it later.
            types[field.name] = field.type if types.get(field.name, field.type) == field.type else float
    return [(name, kind | UnsetType, UNSET) for name, kind in types.items()]


Declaration: Any = msgspec.defstruct("Declaration", _settings(), bases=(Description,), kw_only=True)


def declared_fields(declaration: Description) -> dict[str, Any]:
    """Just what was sent, as JSON spells it."""
    fields: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(declaration))
    return fields

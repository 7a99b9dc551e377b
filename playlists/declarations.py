"""A declaration is one playlist in `rating/define`. Its shape is built from the settings of the rating models."""

from collections import defaultdict
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from integrations.api.wire import PlaylistId, Shape, text
from playlists.presets import PresetName
from playlists.rules import MODELS, ModelName


class Description(Shape, kw_only=True):
    id: PlaylistId
    name: Annotated[str, text(120)] | None = None
    game: Annotated[str, text(64)] | None = None
    teams: Annotated[int, Meta(ge=2, le=64)] | None = None
    team_size: Annotated[int, Meta(ge=1, le=64)] | None = None
    model: ModelName | None = None
    preset: Annotated[PresetName, Meta(description="A new playlist starts from these settings.")] | None = None

    def __post_init__(self) -> None:
        self.id = self.id.strip()


def _settings() -> list[tuple[str, Any, Any]]:
    types: dict[str, Any] = {}
    for rules in MODELS.values():
        for field in msgspec.structs.fields(rules):
            # If two models give one setting different bounds, accept any number. The playlist's model checks it later.
            if types.setdefault(field.name, field.type) != field.type:
                types[field.name] = float
    return [(name, Annotated[kind | None, Meta(description=_describe(name))], None) for name, kind in types.items()]


def _describe(name: str) -> str:
    defaults: dict[str, list[str]] = defaultdict(list)
    for model, rules in MODELS.items():
        for field in msgspec.structs.fields(rules):
            if field.name == name:
                help_text = rules.help_for(field.encode_name)
                defaults[msgspec.json.encode(getattr(rules(), name)).decode()].append(model)
    clauses = []
    for value, models in defaults.items():
        clauses.append(f"`{value}`" if len(models) == len(MODELS) else f"`{value}` for {', '.join(models)}")
    return f"{help_text} By default {'; '.join(clauses)}."


Declaration: Any = msgspec.defstruct("Declaration", _settings(), bases=(Description,), kw_only=True, omit_defaults=True)


def declared_fields(declaration: Description) -> dict[str, Any]:
    """Return the fields that were sent and are not null, under their JSON names."""
    fields: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(declaration))
    return {name: value for name, value in fields.items() if value is not None}

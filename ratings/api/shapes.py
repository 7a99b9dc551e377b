from typing import Annotated

from msgspec import Meta

from integrations.api.wire import Body, PlaylistId, Query


class PlaylistQuery(Query, kw_only=True):
    playlist: PlaylistId

    def __post_init__(self) -> None:
        self.playlist = self.playlist.strip()


class PlaylistBody(Body, kw_only=True):
    playlist: PlaylistId

    def __post_init__(self) -> None:
        self.playlist = self.playlist.strip()


Limit = Annotated[int, Meta(ge=1, le=100)]

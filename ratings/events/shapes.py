from typing import Annotated

from msgspec import UNSET, Meta, UnsetType, field

from integrations.api.wire import Shape
from ratings.models import Event

MatchIdOrNull = Annotated[str, Meta(description="This is null if the match is no longer on record.")] | None


class NamedPlayer(Shape):
    player: str
    name: str | None
    hidden: bool


class RatedPlayer(NamedPlayer):
    before: Annotated[float, Meta(description="This is a rating, and null if the player was not rated.")] | None
    after: float | None
    score_before: Annotated[float, Meta(description="These are rank points, if there are any.")] | UnsetType = UNSET
    score: float | UnsetType = UNSET
    party: int | UnsetType = UNSET
    character: str | UnsetType = UNSET
    stats: dict[str, float] | UnsetType = UNSET


class MatchData(Shape):
    match_id: MatchIdOrNull
    sides: list[list[RatedPlayer]]
    placements: list[int]
    scores: list[float] | None
    late: bool
    played_at: Annotated[int, Meta(description="A late result has this Unix time.")] | UnsetType = UNSET
    sets: list[list[float]] | UnsetType = UNSET
    map: str | UnsetType = UNSET
    roles: list[str] | UnsetType = UNSET
    tags: dict[str, str] | UnsetType = UNSET


class DivisionData(NamedPlayer):
    division_before: str | None = field(name="from")
    division: str | None = field(name="to")
    match_id: MatchIdOrNull


class UnbanData(NamedPlayer):
    job: int


class BanData(UnbanData):
    until: Annotated[int, Meta(description="This is null for a ban that has no end.")] | None


class CorrectionData(Shape):
    kind: str
    job: int
    moved: Annotated[int, Meta(description="This many players' ratings, points or divisions changed.")] | None
    changed_from: Annotated[int, Meta(description="Matches from this Unix time on may have changed.")] | None
    match_id: str | UnsetType = UNSET
    player: str | UnsetType = UNSET


class PodiumPlace(NamedPlayer):
    rank: int
    rating: float
    score: float


class SeasonData(Shape):
    number: int
    podium: list[PodiumPlace]


class SettingChange(Shape):
    setting: str
    before: Annotated[
        str, Meta(description="This is the value in words. `rating/playlists` has the new one as JSON.")
    ] = field(name="from")
    after: str = field(name="to")


class TuningData(Shape):
    rules_version: int
    changes: list[SettingChange]
    reason: str


class BaseEvent(Shape, tag_field="type"):
    id: Annotated[str, Meta(description="This is also a cursor, for the events after this one.")]
    at: int
    playlist: Annotated[str, Meta(description="This is null if the event concerns every playlist.")] | None


class MatchRatedEvent(BaseEvent, tag=Event.Type.MATCH.value):
    data: MatchData


class PlayerPlacedEvent(BaseEvent, tag=Event.Type.PLACED.value):
    data: DivisionData


class DivisionChangedEvent(BaseEvent, tag=Event.Type.DIVISION.value):
    data: DivisionData


class PlayerBannedEvent(BaseEvent, tag=Event.Type.BANNED.value):
    data: BanData


class PlayerUnbannedEvent(BaseEvent, tag=Event.Type.UNBANNED.value):
    data: UnbanData


class CorrectionAppliedEvent(BaseEvent, tag=Event.Type.CORRECTION.value):
    data: CorrectionData


class SeasonClosedEvent(BaseEvent, tag=Event.Type.SEASON.value):
    data: SeasonData


class RulesTunedEvent(BaseEvent, tag=Event.Type.TUNED.value):
    data: TuningData


FeedEvent = (
    MatchRatedEvent
    | PlayerPlacedEvent
    | DivisionChangedEvent
    | PlayerBannedEvent
    | PlayerUnbannedEvent
    | CorrectionAppliedEvent
    | SeasonClosedEvent
    | RulesTunedEvent
)

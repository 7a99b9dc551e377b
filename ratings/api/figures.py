"""Only for the schema. The engines store a rating change's figures as they are sent."""

from msgspec import UNSET, UnsetType

from integrations.api.wire import Shape


class Figures(Shape):
    """The model computed the change from these. Which of them there are depends on the model and the match."""

    expectation: float | UnsetType = UNSET
    participation: float | UnsetType = UNSET
    leaver_rule: bool | UnsetType = UNSET
    points_expectation: float | UnsetType = UNSET
    leaver_relief: bool | UnsetType = UNSET
    guards: list[str] | UnsetType = UNSET
    deviation: float | UnsetType = UNSET
    experience: float | UnsetType = UNSET
    margin_bonus: float | UnsetType = UNSET
    role_advantage: float | UnsetType = UNSET
    party_advantage: float | UnsetType = UNSET
    stat_bonus: float | UnsetType = UNSET
    lead: float | UnsetType = UNSET
    expected_lead: float | UnsetType = UNSET
    k: float | UnsetType = UNSET
    settling: bool | UnsetType = UNSET
    performance: float | UnsetType = UNSET
    performance_bonus: float | UnsetType = UNSET
    margin: float | UnsetType = UNSET
    sizes: list[float] | UnsetType = UNSET
    unrated: str | UnsetType = UNSET

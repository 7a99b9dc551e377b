from typing import Annotated

from msgspec import Meta

from playlists.rules.base import Rules


class AdaptiveTeamRules(Rules, frozen=True, kw_only=True):
    model = "adaptive_team"
    title, suits = "Adaptive", "the best forecasts, once Evaluate has fitted it to your matches"
    max_sides = 64
    help = {
        "startDeviation": "This is a newcomer's uncertainty. Nobody's uncertainty grows beyond it.",
        "driftPerDay": "Each day without a match adds this much uncertainty. It is the squares that are added.",
        "driftPerMatch": "Each match adds this much uncertainty. It is the squares that are added.",
        "experience": "This gives points for practice. A player's first 100 games add about three times this, whatever "
        "the results. Leave it at 0 unless an evaluation finds that players improve.",
        "sizeAdvantage": "A side with twice as many players has its odds multiplied by 2 to this power.",
        "fieldDamping": "With many sides, each rival counts as a whole match at 0, and all count as one match at 1.",
        "marginWeight": "This sets how much the score counts beside the result. At 0 the score is ignored.",
        "marginScale": "A side that is 174 points stronger is expected to lead on the score by this much.",
    }

    # DotMatchmaker keeps deviations within these bounds.
    start_deviation: Annotated[float, Meta(ge=30, le=350)] = 225.0
    drift_per_day: Annotated[float, Meta(ge=0, le=100)] = 3.0
    drift_per_match: Annotated[float, Meta(ge=0, le=100)] = 5.0
    experience: Annotated[float, Meta(ge=0, le=1000)] = 0.0
    size_advantage: Annotated[float, Meta(ge=-10, le=10)] = 2.0
    field_damping: Annotated[float, Meta(ge=0, le=1)] = 0.25
    margin_weight: Annotated[float, Meta(ge=0, le=10)] = 0.0
    margin_scale: Annotated[float, Meta(ge=0.001, le=1_000_000)] = 1.0

from typing import Annotated

from msgspec import Meta

from playlists.rules.base import Rules


class AdaptiveTeamRules(Rules, frozen=True, kw_only=True):
    model = "adaptive_team"
    title, suits = "Adaptive", "the best forecasts, once Evaluate has fitted it to your matches"
    max_sides = 64
    help = {
        "startDeviation": "A newcomer's uncertainty, and the most that anybody's grows to.",
        "driftPerDay": "How much uncertainty a day away adds. The squares add up.",
        "driftPerMatch": "How much uncertainty each match adds. The squares add up.",
        "experience": "Points for practice. A player's first 100 games add about three times this, whatever the "
        "results. Leave it at 0 unless an evaluation finds that players improve.",
        "sizeAdvantage": "What numbers are worth. A side twice as large has its odds multiplied by 2 to this power.",
        "fieldDamping": "With many sides: at 0 each rival counts as a whole match, and at 1 all together do.",
        "marginWeight": "How much the score counts beside the result. At 0 it is ignored.",
        "marginScale": "The lead on the score that is expected of a side 174 points stronger.",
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

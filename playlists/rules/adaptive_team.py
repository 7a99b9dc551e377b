from typing import Annotated

from msgspec import Meta

from playlists.rules.base import PARTY_HELP, Advantage, Label, Rules

MAX_STAT_WEIGHT = 10.0
RoleAdvantages = Annotated[dict[Label, Advantage], Meta(max_length=64)]
StatWeight = Annotated[float, Meta(ge=-MAX_STAT_WEIGHT, le=MAX_STAT_WEIGHT)]


class AdaptiveTeamRules(Rules, frozen=True, kw_only=True):
    model = "adaptive_team"
    title = "Adaptive"
    suits = "team games, and the best forecasts once Evaluate has fitted it"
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
        "roleAdvantage": "A side in one of these roles counts as this many points stronger, so its wins earn less.",
        "roleAdvantageByMap": "On these maps, the roles are worth these points instead.",
        "partyAdvantage": PARTY_HELP,
        "statWeights": "This sets how much each stat says of a player, beside their team-mates. Start with weights "
        "that add up to 1, or let an evaluation fit them. Give a negative weight to a stat where less is better.",
        "statScale": "A player whose stats are one standard deviation above their team-mates' is taken to be this "
        "many points better than them.",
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
    role_advantage: RoleAdvantages = {}
    role_advantage_by_map: Annotated[dict[Label, RoleAdvantages], Meta(max_length=64)] = {}
    party_advantage: Advantage = 0.0
    stat_weights: Annotated[dict[Label, StatWeight], Meta(max_length=16)] = {}
    stat_scale: Annotated[float, Meta(ge=10, le=1000)] = 200.0

from typing import Annotated

from msgspec import Meta

from integrations.api.decoding import one_of
from integrations.api.wire import text
from playlists.rules.base import PARTY_HELP, Advantage, Label, Rules

MAX_STAT_WEIGHT = 10.0
MAX_POINTS_OFFSET = 10_000
RoleAdvantages = Annotated[dict[Label, Advantage], Meta(max_length=64)]
StatWeight = Annotated[float, Meta(ge=-MAX_STAT_WEIGHT, le=MAX_STAT_WEIGHT)]
# The settings that tuning may change.
TUNED = (
    *("startDeviation", "driftPerDay", "driftPerMatch", "experience", "sizeAdvantage", "fieldDamping"),
    *("marginWeight", "marginScale", "roleAdvantage", "roleAdvantageByMap", "partyAdvantage"),
    *("statWeights", "statScale", "statStyle", "newcomerGap", "startsFromShare", "startsFromGap", "pointsOffset"),
)


class AdaptiveTeamRules(Rules, frozen=True, kw_only=True):
    model = "adaptive_team"
    title = "Adaptive"
    suits = "ranked games, and the best forecasts once it is tuned"
    max_sides = 64
    help = {
        "startDeviation": "This is a newcomer's uncertainty. Nobody's uncertainty grows beyond it.",
        "driftPerDay": "Each day without a match adds this much uncertainty. It is the squares that are added.",
        "driftPerMatch": "Each match adds this much uncertainty. It is the squares that are added.",
        "experience": "This gives points for practice. A player's first 100 games add about three times this, whatever "
        "the results. That raises the mean rating, so prefer the newcomer gap.",
        "sizeAdvantage": "A side with twice as many players has its odds multiplied by 2 to this power.",
        "fieldDamping": "With many sides, each rival counts as a whole match at 0, and all count as one match at 1. "
        "Without a number, each of n sides weighs a rival by 3 / (n + 1), which keeps deviations honest.",
        "marginWeight": "This sets how much the score counts beside the result. At 0 the score is ignored.",
        "marginScale": "A side that is 174 points stronger is expected to lead on the score by this much.",
        "marginReplacesResult": "A score already says who won, so the more it counts, the less the result itself "
        "does. Without this, a win that has a score is counted twice.",
        "roleAdvantage": "A side in one of these roles counts as this many points stronger, so its wins earn less.",
        "roleAdvantageByMap": "On these maps, the roles are worth these points instead.",
        "partyAdvantage": PARTY_HELP,
        "statWeights": "This sets how much each stat says of a player, beside their team-mates. Start with weights "
        "that add up to 1, or let an evaluation fit them. Give a negative weight to a stat where less is better.",
        "statScale": "A player whose stats are one standard deviation above their team-mates' is taken to be this "
        "many points better than them.",
        "statStyle": "A player's stats may look about this many points better or worse than their skill for good, "
        "as a support's or a padder's do. Results then tell the two apart. At 0, stats are taken at face value.",
        "placeGuards": "First place never loses rating, and last place never gains it. Without this, the score and the "
        "stats can outweigh a result, which makes fairer matches. Turn it off only if players see rank points.",
        "newcomerGap": "A newcomer starts this far below 1500, and practice gives it back over their first 100 games.",
        "startsFrom": "This is the id of another playlist of the same app or server. A newcomer who is rated there "
        "starts from a share of that rating.",
        "startsFromShare": "Such a newcomer brings this share of their distance from the other playlist's start.",
        "startsFromGap": "Such a newcomer has this gap, in place of the newcomer gap.",
        "pointsLevel": "Tuning keeps the average rank points of players with 30 games or more near this number, so "
        "that the divisions keep their shares. At 0, the points are left to rise as the players improve.",
        "pointsOffset": "Rank points head for a level that the player's skill sets, plus this number.",
        "autoTune": "The playlist fits its settings to its latest matches, and adopts them if the matches show clearly "
        "that they forecast better. No rating moves at that moment.",
        "keptSettings": "Tuning leaves these settings alone. A setting is added when a person or a lobby sets it. "
        "Take one off to let tuning change it again. It keeps its value until tuning finds a clearly better one.",
        "ignoredStats": "These stats lose their weight at once, and tuning never gives them one.",
    }

    # DotMatchmaker keeps deviations within these bounds.
    start_deviation: Annotated[float, Meta(ge=30, le=350)] = 225.0
    drift_per_day: Annotated[float, Meta(ge=0, le=100)] = 3.0
    drift_per_match: Annotated[float, Meta(ge=0, le=100)] = 5.0
    experience: Annotated[float, Meta(ge=0, le=1000)] = 0.0
    size_advantage: Annotated[float, Meta(ge=-10, le=10)] = 2.0
    field_damping: Annotated[float, Meta(ge=0, le=1)] | None = None
    margin_weight: Annotated[float, Meta(ge=0, le=10)] = 0.0
    margin_scale: Annotated[float, Meta(ge=0.001, le=1_000_000)] = 1.0
    margin_replaces_result: bool = False
    role_advantage: RoleAdvantages = {}
    role_advantage_by_map: Annotated[dict[Label, RoleAdvantages], Meta(max_length=64)] = {}
    party_advantage: Advantage = 0.0
    stat_weights: Annotated[dict[Label, StatWeight], Meta(max_length=16)] = {}
    stat_scale: Annotated[float, Meta(ge=10, le=1000)] = 200.0
    stat_style: Annotated[float, Meta(ge=0, le=1000)] = 0.0
    place_guards: bool = True
    newcomer_gap: Annotated[float, Meta(ge=0, le=3000)] = 0.0
    starts_from: Annotated[str, text(64)] = ""
    starts_from_share: Annotated[float, Meta(ge=0, le=1)] = 0.7
    starts_from_gap: Annotated[float, Meta(ge=0, le=3000)] = 100.0
    points_level: Annotated[int, Meta(ge=0, le=MAX_POINTS_OFFSET)] = 0
    points_offset: Annotated[int, Meta(ge=-MAX_POINTS_OFFSET, le=MAX_POINTS_OFFSET)] = 0
    auto_tune: bool = False
    kept_settings: Annotated[tuple[Annotated[str, one_of(*TUNED)], ...], Meta(max_length=len(TUNED))] = ()
    ignored_stats: Annotated[tuple[Label, ...], Meta(max_length=16)] = ()

    @property
    def holds_points_level(self) -> bool:
        """Whether a tuning may move the offset of the rank points."""
        return self.rank_points and self.points_level > 0 and "pointsOffset" not in self.kept_settings

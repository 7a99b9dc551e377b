from typing import Annotated

from msgspec import Meta

from integrations.api.decoding import FieldProblem
from playlists.rules.base import PARTY_HELP, RATING_BOUND, Advantage, Division, Divisions, Rules

WholeRating = Annotated[int, Meta(ge=0, le=RATING_BOUND)]


class EloPerformanceRules(Rules, frozen=True, kw_only=True):
    model = "elo_performance"
    title = "Elo"
    suits = "one whole number that anybody can explain"
    help = {
        "startRating": "A newcomer starts with this rating.",
        "ratingFloor": "No loss takes a rating below this.",
        "kFactor": "The higher this is, the further one match moves a rating.",
        "performanceWeight": "This sets how much kills, deaths and damage add to or take from the result.",
        "partyAdvantage": PARTY_HELP,
    }

    start_rating: WholeRating = 1000
    rating_floor: WholeRating = 100
    k_factor: Annotated[float, Meta(gt=0, le=400)] = 32.0
    performance_weight: Annotated[float, Meta(ge=0, le=1)] = 0.25
    party_advantage: Advantage = 0.0
    divisions: Divisions = (
        Division("I", 2400.0),
        Division("II", 2000.0),
        Division("III", 1600.0),
        Division("IV", 1200.0),
        Division("V", 0.0),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rating_floor > self.start_rating:
            raise FieldProblem("ratingFloor", "must not be above startRating")

    @property
    def start(self) -> float:
        return float(self.start_rating)

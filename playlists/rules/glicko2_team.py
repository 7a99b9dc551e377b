from typing import Annotated

from msgspec import Meta

from playlists.rules.base import Rules


class Glicko2TeamRules(Rules, frozen=True, kw_only=True):
    model = "glicko2_team"
    title = "Glicko-2"
    suits = "duels and free-for-alls, and the same as GameSpice Matchmaking"
    max_sides = 64
    help = {
        "tau": "This limits how fast a player's volatility can change.",
        "ratingPeriodDays": "The shorter this period is, the faster an idle player's rating grows uncertain.",
    }

    tau: Annotated[float, Meta(gt=0, le=3)] = 0.5
    rating_period_days: Annotated[float, Meta(gt=0, le=3650)] = 14.0

from typing import Annotated

from msgspec import Meta

from playlists.rules.base import Rules, SeasonLength, SeasonReset


class MarginLeagueRules(Rules, frozen=True, kw_only=True):
    model = "margin_league"
    title = "League"
    suits = "the margin counts, and each month the regulars' ratings are rescaled to a fixed range"
    help = {"kFactor": "The higher this is, the further one match moves a rating."}

    # Much above this, a wide upset overshoots by more than the gap it corrects, and ratings swing without bound.
    k_factor: Annotated[float, Meta(gt=0, le=1.5)] = 0.33
    season_length: SeasonLength = "monthly"
    season_reset: SeasonReset = "squish"

    @property
    def band(self) -> tuple[float, ...]:
        return self.season_band or (1500.0, 2500.0)

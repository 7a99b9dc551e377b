from typing import Annotated

from msgspec import Meta

from integrations.api.decoding import FieldProblem
from integrations.api.wire import PlayerKey
from playlists.rules.base import RATING_BOUND, RatingValue
from ratings.filing.submissions import Name
from ratings.ledger.applying import Adjustment
from ratings.transfer.records import SeedFields
from ratings.transfer.seeds.scales import WITH_MU, Conversion


class SeedRow(SeedFields, kw_only=True):
    player: PlayerKey
    name: Name | None = None
    rating: RatingValue | None = None
    mu: Annotated[RatingValue, Meta(description="For TrueSkill or OpenSkill, give this for `rating`.")] | None = None
    sigma: Annotated[float, Meta(ge=0, le=RATING_BOUND, description="This goes with `mu`.")] | None = None

    def convert(self, scale: str | None, conversion: Conversion) -> None:
        """Check that the row has the numbers of its scale, and turn them into the playlist's."""
        has_mu = scale in WITH_MU
        given = {"rating": self.rating, "deviation": self.deviation, "mu": self.mu, "sigma": self.sigma}
        required, spread, *unwanted = ("mu", "sigma", "rating", "deviation") if has_mu else tuple(given)
        for name in unwanted:
            if given[name] is not None:
                raise FieldProblem(name, "cannot be given with this scale" if scale else "needs a scale")
        number = given[required]
        if number is None:
            raise FieldProblem(required, "is required")
        if abs(number - conversion.start_there) > conversion.reach:
            raise FieldProblem("mu", f"is too far from {conversion.start_there:g}; give a new player's μ, and β")
        self.rating = conversion.rating(number)
        if abs(self.rating) > RATING_BOUND:
            raise FieldProblem(required, f"would become {self.rating:,.0f}, which is beyond any rating")
        self.deviation = conversion.deviation(given[spread])
        if self.deviation:
            self.deviation = min(self.deviation, RATING_BOUND)

    def adjustment(self, player_id: int) -> Adjustment:
        return Adjustment(player_id, rating=self.rating, seed=self.seed())

from typing import Annotated

from msgspec import Meta

from integrations.api.decoding import FieldProblem
from integrations.api.wire import PlayerKey
from playlists.rules.base import RATING_BOUND, RatingValue
from ratings.filing.submissions import Name
from ratings.ledger.applying import Adjustment
from ratings.transfer.records import SeedFields
from ratings.transfer.seeds.scales import Conversion

# A μ that is further from the start than this many times the start belongs to another scale.
FURTHEST_MU = 4


class SeedRow(SeedFields, kw_only=True):
    player: PlayerKey
    name: Name | None = None
    rating: RatingValue | None = None
    mu: Annotated[RatingValue, Meta(description="With `scale`, give this in place of `rating`.")] | None = None
    sigma: Annotated[float, Meta(ge=0, le=RATING_BOUND, description="This goes with `mu`.")] | None = None

    def convert(self, conversion: Conversion | None) -> None:
        """Check that the row has the numbers of its scale, and turn μ and σ into a rating and a deviation."""
        given = {"rating": self.rating, "deviation": self.deviation, "mu": self.mu, "sigma": self.sigma}
        required, *unwanted = ("mu", "rating", "deviation") if conversion else ("rating", "mu", "sigma")
        for name in unwanted:
            if given[name] is not None:
                raise FieldProblem(name, "cannot be given with a scale" if conversion else "needs a scale")
        if given[required] is None:
            raise FieldProblem(required, "is required")
        if conversion and self.mu is not None:
            self.rating = conversion.rating(self.mu)
            self.deviation = conversion.deviation(self.sigma)
            if abs(self.mu - conversion.start_mu) > FURTHEST_MU * conversion.start_mu:
                raise FieldProblem("mu", f"is too far from {conversion.start_mu:g}; say which μ a new player starts at")
            if self.deviation:
                self.deviation = min(self.deviation, RATING_BOUND)

    def adjustment(self, player_id: int) -> Adjustment:
        return Adjustment(player_id, rating=self.rating, seed=self.seed())

"""A player has a skill and a style. Results read the skill alone, and stats read their sum, so the two come apart."""

from math import sqrt

from msgspec import Struct

from ratings.engines.base import Skill
from ratings.engines.stat_readings import Belief

# People change how they play, so each match adds this share of `statStyle` to the uncertainty of a style.
DRIFT = 0.02


class Joint(Struct, gc=False):
    """A Gaussian belief about a player's skill and style together."""

    rating: float
    variance: float
    style: float
    style_variance: float
    covariance: float

    @classmethod
    def of(cls, skill: Skill, variance: float, stat_style: float) -> "Joint":
        widest = stat_style * stat_style
        if skill.style is None or not stat_style:
            return cls(skill.rating, variance, 0.0, widest, 0.0)
        style_variance = min(widest, (skill.style_variance or 0.0) + DRIFT * DRIFT * widest)
        # A seed, a reset or new settings can shrink either variance.
        limit = 0.999 * sqrt(variance * style_variance)
        return cls(
            skill.rating, variance, skill.style, style_variance, max(-limit, min(limit, skill.style_covariance or 0.0))
        )

    def total(self) -> Belief:
        return Belief(self.rating + self.style, self.variance + 2.0 * self.covariance + self.style_variance)

    def learn_of_skill(self, change: float, variance_change: float) -> None:
        self._learn(1.0, self.covariance / self.variance, change, variance_change)

    def learn_of_total(self, step: Belief) -> Belief:
        """Take in a step of skill plus style, and return the skill's part of it."""
        _, total = self.total()
        of_skill = (self.variance + self.covariance) / total if self.style_variance else 1.0
        self._learn(of_skill, 1.0 - of_skill, *step)
        return Belief(of_skill * step.rating, of_skill * of_skill * step.variance)

    def _learn(self, of_skill: float, of_style: float, change: float, variance_change: float) -> None:
        self.rating += of_skill * change
        self.style += of_style * change
        self.variance = max(0.0, self.variance + of_skill * of_skill * variance_change)
        self.style_variance += of_style * of_style * variance_change
        self.covariance += of_skill * of_style * variance_change

"""This module describes what a season's close does to ratings, for the How page and the admin's form."""

from playlists.rules import Rules
from ratings.engines.squish import MIN_REGULARS
from ratings.queries.points import whole_points


def describe_reset(rules: Rules) -> str:
    if rules.season_reset != "squish":
        return "Ratings carry over."
    low, high = map(whole_points, rules.band)
    return (
        f"Ratings are then rescaled. Among the regulars, who had {rules.regular_games} or more games that season, "
        f"the lowest rating becomes {low} and the highest {high}, with the others in proportion between them. "
        "This can widen the gaps between players, or narrow them. "
        f"A player with fewer games is moved into the same range, but is lifted no higher than {low}. "
        "A player who did not play keeps their rating. "
        f"The reset needs at least {MIN_REGULARS} regulars, who are not all level and who had at least half of the "
        "season's games between them. Otherwise ratings carry over."
    )

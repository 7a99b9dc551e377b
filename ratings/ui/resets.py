"""Say what the end of a season does to ratings, or to rank points."""

from playlists.rules import Rules
from ratings.engines import engine_for
from ratings.engines.squish import MIN_REGULARS
from ratings.ledger.rank_points import starting_points
from ratings.queries.points import whole_points


def describe_reset(rules: Rules) -> str:
    if rules.season_reset == "none":
        return "Points carry over." if rules.rank_points else "Ratings carry over."
    if rules.rank_points:
        reset = _soft_reset_of_points(rules) if rules.season_reset == "soft" else _squish(rules, "Points", "score")
        return f"{reset} The rating that makes your matches stays as it is."
    return _soft_reset(rules) if rules.season_reset == "soft" else _squish(rules, "Ratings", "rating")


def _squish(rules: Rules, numbers: str, number: str) -> str:
    low, high = map(whole_points, rules.band)
    return (
        f"{numbers} are then rescaled. Among the regulars, who had {rules.regular_games} or more games that season, "
        f"the lowest {number} becomes {low} and the highest {high}, with the others in proportion between them. "
        "This can widen the gaps between players, or narrow them. "
        f"A player with fewer games is moved into the same range, but is lifted no higher than {low}. "
        f"A player who did not play keeps their {number}. "
        f"The reset needs at least {MIN_REGULARS} regulars, who are not all level and who had at least half of the "
        f"season's games between them. Otherwise {numbers.lower()} carry over."
    )


def _soft_reset(rules: Rules) -> str:
    start = whole_points(rules.start)
    carry = rules.season_carry
    if not carry:
        return f"Every rating then starts again from {start}, also for players who did not play."
    widening = ""
    if engine_for(rules).tracks_uncertainty:
        widening = " Its uncertainty moves toward a newcomer's by the same share, which lowers the score on the board."
    return (
        f"Every rating then moves toward {start}, and keeps {100 * carry:.4g}% of its distance from there. "
        f"So {start + 400} becomes {whole_points(start + 400 * carry)}. "
        f"This also applies to players who did not play.{widening}"
    )


def _soft_reset_of_points(rules: Rules) -> str:
    start = round(starting_points(engine_for(rules)))
    carry = rules.season_carry
    if not carry:
        return f"Everybody's points then start again from {start}, also for players who did not play."
    return (
        f"Everybody's points then move toward {start}, and keep {100 * carry:.4g}% of their distance from there. "
        f"So {start + 400} becomes {round(start + 400 * carry)}. This also applies to players who did not play."
    )

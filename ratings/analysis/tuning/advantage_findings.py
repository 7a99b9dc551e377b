from ratings.analysis.tuning.clear_advantages import ClearAdvantages, Edge
from ratings.engines.base import logistic

MOST_SAID = 8
NO_ROLE_IS_BETTER = "There is no clear sign that any role wins more than its players' ratings explain, on any map."
NO_PARTY_IS_BETTER = "There is no clear sign that a party does better than the same players would do alone."


def about_roles(found: ClearAdvantages, points_per_log_odds: float) -> list[str]:
    """Return a sentence for each clear difference between two roles, the playlist's own first."""
    differs_by_map = bool(found.advantages.maps)
    sentences = [_about_an_edge(edge, differs_by_map, points_per_log_odds) for edge in found.edges if edge.is_clear]
    if not sentences:
        return [NO_ROLE_IS_BETTER]
    for name in found.advantages.maps:
        if not any(edge.is_clear for edge in found.edges if edge.map == name):
            sentences.append(f"On {name}, no role clearly does better.")
    if len(sentences) > MOST_SAID:
        return [
            *sentences[:MOST_SAID],
            f"There are {len(sentences) - MOST_SAID} more findings about roles, which the fitted settings show.",
        ]
    return sentences


def about_parties(found: ClearAdvantages, side_size: int, points_per_log_odds: float) -> str:
    log_odds = found.advantages.party
    if not log_odds:
        return NO_PARTY_IS_BETTER
    points = round(abs(log_odds) * points_per_log_odds)
    effect = f"A full party {'is worth' if log_odds > 0 else 'is a handicap of'} about {points} points"
    # The addon adds its bonus once for each member after the first.
    bonus = max(0, round(log_odds * points_per_log_odds / (side_size - 1)))
    return (
        f"{effect}: it beats equal players who came alone {logistic(log_odds):.0%} of the time. "
        f"If you use GameSpice Matchmaking, set the playlist's premade_bonus to {bonus} for sides of {side_size}."
    )


def _about_an_edge(edge: Edge, differs_by_map: bool, points_per_log_odds: float) -> str:
    if edge.map:
        opening = f"On {edge.map}, the"
    elif differs_by_map:
        opening = "Apart from the maps below, the"
    else:
        opening = "The"
    return (
        f"{opening} {_side(edge.better)} wins {logistic(edge.log_odds):.0%} of decided matches against an equal "
        f"{_side(edge.worse)}, which is worth about {round(edge.log_odds * points_per_log_odds)} points."
    )


def _side(role: str) -> str:
    return f"“{role}” side" if role else "side without a role"

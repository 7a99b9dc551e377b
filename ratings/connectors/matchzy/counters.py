"""A player's counters, such as kills, over the rounds of a map. They normally only rise."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from ratings.connectors.matchzy.reports import PlayerInRound

# One player cannot plausibly do more than this in a round.
MOST_KILLS = 10
MOST_DAMAGE = 1000
# After fewer rounds, a real player could have no kill and no damage either.
ROUNDS_THAT_SHOW_A_COACH = 3


class Appearance(NamedTuple):
    round_number: int
    player: PlayerInRound


def is_impossible(earlier: Appearance, later: Appearance) -> bool:
    """Tell whether the counters fell, and are still too high to have started again from zero."""
    rounds = later.round_number - earlier.round_number
    now = later.player
    could_be_new = now.deaths <= rounds and now.kills <= MOST_KILLS * rounds and now.damage <= MOST_DAMAGE * rounds
    return _has_fallen(earlier, later) and not could_be_new


def is_a_coach(appearances: list[Appearance]) -> bool:
    """Tell whether this is a coach, who is listed like a player but has their counters zeroed and dies each round."""
    if len(appearances) < ROUNDS_THAT_SHOW_A_COACH:
        return False
    return all(not player.kills and not player.damage and player.deaths <= 1 for _, player in appearances)


def total_stats(appearances: list[Appearance], rounds_played: float) -> dict[str, float]:
    """Add up the counters. Where they started again, as after a reconnect, what came before is kept."""
    totals = [earlier.player for earlier, later in pairwise(appearances) if _has_fallen(earlier, later)]
    totals.append(appearances[-1].player)
    others = Counter[str]()
    for total in totals:
        others.update(total.others)
    return {
        "kills": sum(total.kills for total in totals),
        "deaths": sum(total.deaths for total in totals),
        "adr": round(sum(total.damage for total in totals) / rounds_played, 2),
        **others,
    }


def _has_fallen(earlier: Appearance, later: Appearance) -> bool:
    # Kills are left out, because killing a team-mate can take one away.
    return later.player.deaths < earlier.player.deaths or later.player.damage < earlier.player.damage

"""Hold the rank points of experienced players still, on average.

Left alone they rise for years, as ratings settle and players learn, and the divisions fill from below. The offset that
prevents this is a setting like any other, so a replay needs no measurement.
"""

from collections.abc import Iterable, Iterator
from statistics import fmean

from msgspec.structs import replace

from integrations.times import DAY_SECONDS, SECOND
from playlists.models import Playlist
from playlists.rules import Rules
from playlists.rules.adaptive_team import MAX_POINTS_OFFSET, AdaptiveTeamRules
from ratings.engines import engine_for
from ratings.ledger.rank_points import target
from ratings.models import Rating
from ratings.models.standings import Standing

# Newer players' targets are still rising fast, so at a launch they would swing the offset up and then down.
EXPERIENCED_GAMES = 30
ACTIVE_SECONDS = 30 * DAY_SECONDS
# With fewer, one player's coming or going would move everybody's target.
FEWEST_PLAYERS = 30
# A smaller change is not worth a new version of the rules.
NOTABLE_DRIFT = 15
# Points follow a new offset only as people play. After a larger step, they would rank who had played the most.
LARGEST_STEP = 50


def standings_of(playlist: Playlist) -> Iterator[Standing]:
    for row in Rating.objects.as_of(playlist.generation).values_list(*Standing.__struct_fields__).iterator():
        yield Standing(*row)


def levelled(rules: AdaptiveTeamRules, standings: Iterable[Standing], now: int) -> tuple[AdaptiveTeamRules, str]:
    """Return the rules with the offset that restores their level, and the reason. It is empty if nothing changes."""
    level = _todays_level(rules, standings, now)
    if level is None:
        return rules, ""
    step = max(-LARGEST_STEP, min(LARGEST_STEP, rules.points_level - level))
    offset = max(-MAX_POINTS_OFFSET, min(MAX_POINTS_OFFSET, rules.points_offset + step))
    if abs(offset - rules.points_offset) < NOTABLE_DRIFT:
        return rules, ""
    reason = (
        f"On average, experienced players' rank points were heading for {level}, and not for {rules.points_level}. "
        "The new points offset moves them toward it, a little in each match."
    )
    return replace(rules, points_offset=offset), reason


def level_to_keep(rules: Rules, standings: Iterable[Standing], now: int) -> dict[str, int]:
    """Return the setting that goes with divisions drawn today. Without it, tuning would move the points off them."""
    level = _todays_level(rules, standings, now)
    return {} if level is None else {"pointsLevel": max(1, min(MAX_POINTS_OFFSET, level))}


def _todays_level(rules: Rules, standings: Iterable[Standing], now: int) -> int | None:
    """Return the mean target of the active, experienced players. None if no level is held, or they are too few."""
    if not (isinstance(rules, AdaptiveTeamRules) and rules.holds_points_level):
        return None
    engine = engine_for(rules)
    since = now // SECOND - ACTIVE_SECONDS
    targets = [
        target(engine, standing)
        for standing in standings
        if standing.games >= EXPERIENCED_GAMES and standing.last_played >= since
    ]
    return round(fmean(targets)) if len(targets) >= FEWEST_PLAYERS else None

"""A player has no rank until they have played their placement games: once in all, and perhaps in each season."""

from collections.abc import Iterable
from typing import Annotated, cast

from django.db.models import Q
from msgspec import Meta

from playlists.rules import Rules
from ratings.ledger.rank_points import FEWEST_POINTS
from ratings.models import Season
from ratings.models.standings import ChangeRow, Standing

GamesToPlace = Annotated[int, Meta(description="The player needs this many more placement games for a rank.")]


def games_to_place(rules: Rules, row: Standing, season: int, *, before_the_last: bool = False) -> int:
    """Return how many more games a player needs for a rank in this season, or needed before their last game."""
    last = 1 if before_the_last else 0
    needed = rules.placement_games - row.games + last
    # A seed places a player for the season in which it is made.
    if season > 1 and rules.season_placement_games and row.seeded_in != season:
        played = row.season_games - last if row.season == season else 0
        needed = max(needed, rules.season_placement_games - played)
    # If `placementGames` was lowered, a player may have enough games and still wait for the match that gives points.
    if rules.rank_points and not (cast(ChangeRow, row).score_before if before_the_last else row.score):
        return max(1, needed)
    return max(0, needed)


def is_placed(rules: Rules, season: int) -> Q:
    """Return the condition under which `games_to_place` is 0."""
    placed = Q(games__gte=rules.placement_games)
    if rules.rank_points:
        placed &= Q(score__gte=FEWEST_POINTS)
    if season > 1 and rules.season_placement_games:
        placed &= Q(season=season, season_games__gte=rules.season_placement_games) | Q(seeded_in=season)
    return placed


def is_placed_in_archive(seasons: Iterable[Season]) -> Q:
    conditions = [Q(season=row.number) & is_placed(row.rule_set.rules, row.number) for row in seasons]
    return Q(*conditions, _connector=Q.OR)

from itertools import islice, pairwise
from math import ceil, floor
from typing import Any, NamedTuple

from django.db.models import Exists, F, Func, OuterRef, Q, QuerySet, Subquery

from playlists.models import Playlist
from playlists.rules import Rules
from playlists.rules.base import Division
from ratings.engines import engine_for
from ratings.ledger.placement import is_placed_in_archive
from ratings.models import ArchivedRating, Change, FinalResult, FinalSeason, Player, Season
from ratings.models.standings import StoredStanding
from ratings.queries.boards import Place, Record, banned_players, places_across, season_record
from ratings.queries.history import career, changes_of
from ratings.queries.naming import is_listed
from ratings.queries.rivalries import Records, rivals_and_partners
from ratings.ui.charts import Point, rating_chart

GAMES_FOR_RIVALS = 200
RIVALS = 5
PAST_SEASONS = 12
OTHER_LADDERS = 6
# The lowest division reaches far down, so its progress bar covers only this many points.
WIDEST_DIVISION = 500


def career_chart(playlist: Playlist, row: StoredStanding) -> dict[str, Any] | None:
    changes = changes_of(playlist, row.player_id).exclude(kind=Change.Kind.UNRATED).order_by("at", "entry_id")
    points = list(map(Point._make, career(playlist, row.player_id)))
    rules = playlist.rules
    # The chart starts at the first match, so a player with a seeded rating starts from that rating.
    played = changes.filter(games__gt=0)
    first = (played.exclude(score=0) if rules.rank_points else played).first()
    if first is None:
        return None
    points = [point for point in points if point.at >= first.at and not rules.awaits_points(point.rating)]
    # An extra point just before the first change shows the number that the player started from.
    lead_in = max(1, (points[-1].at - points[0].at) // max(20, len(points)))
    start = (first.score_before or first.score) if rules.rank_points else first.rating_before
    points.insert(0, Point(points[0].at - lead_in, start, first.deviation_before))
    closes = Season.objects.as_of(playlist.generation).order_by("number").values_list("closed_at", "number")
    marks = [(at, number + 1) for at, number in closes]
    # A reset is a step at its own moment, and not a slope from the last match.
    ends = {at for at, _ in marks}
    steps = [before._replace(at=point.at - 1) for before, point in pairwise(points) if point.at in ends]
    return rating_chart(
        sorted([*points, *steps], key=lambda point: point.at),
        marks,
        band=engine_for(rules).tracks_uncertainty and not rules.rank_points,
    )


def company(playlist: Playlist, row: StoredStanding) -> dict[str, Any]:
    rivals, partners = map(_most_met, rivals_and_partners(playlist, row.player_id, GAMES_FOR_RIVALS))
    players = {player.pk: player for player in Player.objects.filter(id__in=[*rivals, *partners]) if is_listed(player)}

    def listed(records: Records) -> list[tuple[Player, Record]]:
        return [(players[player], record) for player, record in records.items() if player in players][:RIVALS]

    return {
        "groups": [("Rivals", "against", listed(rivals)), ("Partners", "together", listed(partners))],
        "latest_games": GAMES_FOR_RIVALS if row.games > GAMES_FOR_RIVALS else None,
    }


class Climb(NamedTuple):
    """How far a player is from the next division, and from losing one that their score no longer reaches."""

    next: Division | None
    points_to_next: int
    held_above: float | None
    is_held_by_a_win: bool
    # How far they are through their division, in percent.
    progress: int


def climb(rules: Rules, row: StoredStanding) -> Climb | None:
    if not rules.divisions or rules.awaits_points(row.score):
        return None
    own = rules.division_at(row.score, row.held)
    higher = [division for division in rules.divisions if own is None or division.start > own.start]
    following = min(higher, key=lambda division: division.start, default=None)
    held_above = own.start - rules.demotion_margin if own and own.start > row.score else None
    is_held_by_a_win = held_above is not None and row.score <= held_above
    if following is None:
        return Climb(None, 0, held_above, is_held_by_a_win, progress=100)
    start = max(own.start if own else 0, following.start - WIDEST_DIVISION)
    progress = max(0, floor(100 * (row.score - start) / (following.start - start))) if start < following.start else 0
    return Climb(following, ceil(following.start - row.score), held_above, is_held_by_a_win, progress)


class PastSeason(NamedTuple):
    number: int
    rank: int | None
    record: Record
    division: str | None


def past_seasons(playlist: Playlist, person: Player) -> list[PastSeason]:
    seasons = Season.objects.as_of(playlist.generation)
    is_seen = Exists(seasons.filter(number=OuterRef("season"), added=OuterRef("added")))
    archived = ArchivedRating.objects.filter(is_seen, player=person, playlist=playlist)
    rows = list(archived.order_by("-season")[:PAST_SEASONS])
    closed = seasons.filter(number__in=[row.season for row in rows]).select_related("rule_set")
    placed = is_placed_in_archive(closed)
    better = ArchivedRating.objects.filter(
        placed, playlist=playlist, season=OuterRef("season"), added=OuterRef("added"), score__gt=OuterRef("score")
    ).exclude(player__in=banned_players(playlist))
    count_better = Subquery(better.values(count=Func(F("games"), function="COUNT")))
    ranks = {} if person.banned or not rows else dict(archived.filter(placed).values_list("season", count_better + 1))
    rules = {season.number: season.rule_set.rules for season in closed}
    by_number = {
        row.season: PastSeason(
            row.season, ranks.get(row.season), season_record(row), rules[row.season].division(row.score, row.held)
        )
        for row in rows
    }

    # Final results take the place of the archive, even where a correction has since taken the player off it.
    finals = FinalSeason.objects.as_of(playlist.generation)
    for number in finals.values_list("number", flat=True):
        by_number.pop(number, None)
    keys = Player.objects.filter(Q(pk=person.pk) | Q(merged_into=person)).values("id")
    for result in (
        FinalResult.objects.filter(season__in=finals, player__in=keys).select_related("season").order_by("-position")
    ):
        record = Record(result.games, result.wins, result.losses, result.draws)
        by_number[result.season.number] = PastSeason(result.season.number, result.rank, record, result.division)
    return [by_number[number] for number in sorted(by_number, reverse=True)[:PAST_SEASONS]]


def other_ladders(readable: QuerySet[Playlist], playlist: Playlist, person: Player) -> list[tuple[Playlist, Place]]:
    others = readable.filter(owner=playlist.owner_id).exclude(pk=playlist.pk)
    return list(islice(places_across(others, person.pk), OTHER_LADDERS))


def _most_met(records: Records) -> Records:
    """Keep more records than are shown, since some players may be hidden."""
    return {player: records[player] for player in sorted(records, key=lambda pk: -records[pk].games)[: 4 * RIVALS]}

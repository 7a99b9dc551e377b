"""What stands beside a player's log: their chart, rivals, partners, past seasons and other ladders."""

from itertools import islice
from typing import Any

from django.db.models import Case, Exists, F, Func, OuterRef, QuerySet, Subquery, When

from playlists.models import Playlist
from ratings.engines import engine_for
from ratings.models import ArchivedRating, Change, Player, Season
from ratings.models.derived import BoardRow
from ratings.queries.boards import Place, Record, banned_players, places_across, season_record
from ratings.queries.history import career, changes_of
from ratings.queries.naming import is_listed
from ratings.queries.rivalries import Records, rivals_and_partners
from ratings.ui.charts import Point, rating_chart

GAMES_FOR_RIVALS = 200
RIVALS = 5
PAST_SEASONS = 12
OTHER_LADDERS = 6


def career_chart(playlist: Playlist, row: BoardRow) -> dict[str, Any] | None:
    changes = changes_of(playlist, row.player_id).exclude(kind=Change.Kind.UNRATED).order_by("at", "entry_id")
    points = list(map(Point._make, career(playlist, row.player_id)))
    # From the first match, so a seeded career starts from its seed.
    first = changes.filter(games__gt=0).first()
    if first is None:
        return None
    points = [point for point in points if point.at >= first.at]
    # A little before the first change, so that the line shows where it started from.
    lead_in = max(1, (points[-1].at - points[0].at) // max(20, len(points)))
    points.insert(0, Point(points[0].at - lead_in, first.rating_before, first.deviation_before))
    closes = Season.objects.as_of(playlist.generation).order_by("number").values_list("closed_at", "number")
    marks = [(at, number + 1) for at, number in closes]
    return rating_chart(points, marks, band=engine_for(playlist.rules).tracks_uncertainty)


def company(playlist: Playlist, row: BoardRow) -> dict[str, Any]:
    """Those whom they have met most often."""
    rivals, partners = (_most_met(each) for each in rivals_and_partners(playlist, row.player_id, GAMES_FOR_RIVALS))
    players = {each.pk: each for each in Player.objects.filter(id__in=[*rivals, *partners]) if is_listed(each)}

    def listed(records: Records) -> list[tuple[Player, Record]]:
        return [(players[player], record) for player, record in records.items() if player in players][:RIVALS]

    return {
        "groups": [("Rivals", "against", listed(rivals)), ("Partners", "together", listed(partners))],
        "latest_games": GAMES_FOR_RIVALS if row.games > GAMES_FOR_RIVALS else None,
    }


def past_seasons(playlist: Playlist, person: Player) -> list[dict[str, Any]]:
    """Their latest, each with its rank as that season's board has it."""
    seasons = Season.objects.as_of(playlist.generation)
    is_seen = Exists(seasons.filter(number=OuterRef("season"), added=OuterRef("added")))
    rows = list(
        ArchivedRating.objects.filter(is_seen, player=person, playlist=playlist).order_by("-season")[:PAST_SEASONS]
    )
    closed = seasons.filter(number__in=[row.season for row in rows]).select_related("rule_set")
    placement = {season.number: season.rule_set.rules.placement_games for season in closed}
    better = ArchivedRating.objects.filter(
        playlist=playlist,
        season=OuterRef("season"),
        added=OuterRef("added"),
        score__gt=OuterRef("score"),
        games__gte=OuterRef("least"),
    ).exclude(player__in=banned_players(playlist))
    ranks = dict(
        ArchivedRating.objects.filter(is_seen, player=person, playlist=playlist, season__in=placement)
        .annotate(least=Case(*(When(season=number, then=least) for number, least in placement.items()), default=0))
        .filter(games__gte=F("least"))
        .values_list("season", Subquery(better.values(count=Func(F("games"), function="COUNT"))) + 1)
    )
    return [
        {"number": row.season, "rank": None if person.banned else ranks.get(row.season), "record": season_record(row)}
        for row in rows
    ]


def other_ladders(readable: QuerySet[Playlist], playlist: Playlist, person: Player) -> list[tuple[Playlist, Place]]:
    others = readable.filter(owner=playlist.owner_id).exclude(pk=playlist.pk)
    return list(islice(places_across(others, person.pk), OTHER_LADDERS))


def _most_met(records: Records) -> Records:
    """With some to spare, for the hidden."""
    return {player: records[player] for player in sorted(records, key=lambda each: -records[each].games)[: 4 * RIVALS]}

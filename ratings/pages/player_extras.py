"""These functions build the panels of a player's page: the chart, rivals, partners, past seasons and other ladders."""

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
    # The chart starts at the first match, so a player with a seeded rating starts from that rating.
    first = changes.filter(games__gt=0).first()
    if first is None:
        return None
    points = [point for point in points if point.at >= first.at]
    # An extra point just before the first change shows the rating that the player started from.
    lead_in = max(1, (points[-1].at - points[0].at) // max(20, len(points)))
    points.insert(0, Point(points[0].at - lead_in, first.rating_before, first.deviation_before))
    closes = Season.objects.as_of(playlist.generation).order_by("number").values_list("closed_at", "number")
    marks = [(at, number + 1) for at, number in closes]
    return rating_chart(points, marks, band=engine_for(playlist.rules).tracks_uncertainty)


def company(playlist: Playlist, row: BoardRow) -> dict[str, Any]:
    """Return the rivals and partners whom the player has met most often."""
    rivals, partners = map(_most_met, rivals_and_partners(playlist, row.player_id, GAMES_FOR_RIVALS))
    players = {player.pk: player for player in Player.objects.filter(id__in=[*rivals, *partners]) if is_listed(player)}

    def listed(records: Records) -> list[tuple[Player, Record]]:
        return [(players[player], record) for player, record in records.items() if player in players][:RIVALS]

    return {
        "groups": [("Rivals", "against", listed(rivals)), ("Partners", "together", listed(partners))],
        "latest_games": GAMES_FOR_RIVALS if row.games > GAMES_FOR_RIVALS else None,
    }


def past_seasons(playlist: Playlist, person: Player) -> list[dict[str, Any]]:
    """Return the player's latest closed seasons, each with their rank on that season's board."""
    seasons = Season.objects.as_of(playlist.generation)
    is_seen = Exists(seasons.filter(number=OuterRef("season"), added=OuterRef("added")))
    archived = ArchivedRating.objects.filter(is_seen, player=person, playlist=playlist)
    rows = list(archived.order_by("-season")[:PAST_SEASONS])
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
        archived.filter(season__in=placement)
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
    """Return the records with the most games. It keeps more than are shown, since some players may be hidden."""
    return {player: records[player] for player in sorted(records, key=lambda pk: -records[pk].games)[: 4 * RIVALS]}

from typing import Any

from django.db.models import Count, F, Func, Max, Min, OuterRef, Subquery
from django.db.models.functions import Floor

from integrations.times import SECOND
from playlists.models import Playlist
from ratings.engines.base import DRAW, LOSS, WIN
from ratings.ledger.calendar import day_start
from ratings.ledger.entries import live_matches
from ratings.ledger.placement import is_placed_in_archive
from ratings.ledger.results import decode_result
from ratings.models import ArchivedRating, Change, FinalResult, FinalSeason, Player, Season
from ratings.models.derived import BY_ACTIVITY
from ratings.queries.boards import ORDER, Board, banned_players
from ratings.queries.naming import is_listed
from ratings.queries.points import shown_change
from ratings.ui.charts import histogram, round_step

MAX_BARS = 24
MOVERS_EACH_WAY = 3
MATCHES_SAMPLED = 20


def distribution(board: Board) -> dict[str, Any] | None:
    def scan() -> tuple[dict[int, int], int]:
        headline = board.rules.headline
        rows = board.rows.exclude(score=0) if board.rules.rank_points else board.rows
        span = rows.aggregate(low=Min(headline, default=0), high=Max(headline, default=0))
        width = round_step(span["high"] - span["low"], MAX_BARS)
        bars = rows.values_list(Floor(F(headline) / width)).annotate(Count("games")).order_by()
        return {int(index): count for index, count in bars}, width

    counts, width = board.cached_scan("distribution", scan, lambda result: sum(result[0].values()))
    return histogram(counts, width) if counts else None


def movers(board: Board) -> dict[str, Any] | None:
    def scan() -> tuple[int | None, list[int]]:
        played = board.rows.filter(BY_ACTIVITY, games__gt=0)
        latest = played.aggregate(latest=Max("last_played"))["latest"]
        if latest is None:
            return None, []
        day = day_start(latest, board.rules)
        listed = played.filter(last_played__gte=day, player__hidden=False, player__key__isnull=False)
        risers = listed.filter(day_change__gt=0).order_by("-day_change", "player_id")
        fallers = listed.filter(day_change__lt=0).order_by("day_change", "player_id")
        return day, [pk for rows in (risers, fallers) for pk in rows.values_list("player", flat=True)[:MOVERS_EACH_WAY]]

    # Only ids are cached, so that hiding or erasing a player takes effect at once.
    day, ids = board.cached_scan("movers", scan, lambda _: board.total)
    # The day's change is measured back from the number after their last match, so that it agrees with their log.
    games = Change.objects.as_of(board.playlist.generation).filter(kind__in=[WIN, LOSS, DRAW])
    latest = games.filter(player=OuterRef("player")).order_by("-at", "-entry_id")
    after = Subquery(latest.values(board.rules.headline)[:1])
    rows = board.rows.filter(player__in=ids).select_related("player").annotate(after=after).order_by("-day_change")
    moves = [(row.player, shown_change(row.after - row.day_change, row.after)) for row in rows]
    shown = [(player, moved) for player, moved in moves if moved and is_listed(player) and not player.banned]
    return {"day": day * SECOND, "rows": shown} if day is not None and shown else None


def has_many_sides(playlist: Playlist) -> bool:
    """Return whether most matches have over two sides. The pages then avoid calling every place but first a loss."""
    latest = live_matches(playlist.generation).order_by("-at", "-id").values_list("body", flat=True)[:MATCHES_SAMPLED]
    if playlist.teams > 2:
        return True
    sides = [len(decode_result(body).sides) for body in latest]
    return sides.count(2) < len(sides) / 2


def season_winners(playlist: Playlist, numbers: list[int]) -> dict[int, tuple[Player, int]]:
    """Return each closed season's top ranked player, under that season's rules, and how many tied with them."""
    closed = Season.objects.as_of(playlist.generation).filter(number__in=numbers)
    ranked = ArchivedRating.objects.filter(
        is_placed_in_archive(closed.select_related("rule_set")),
        playlist=playlist,
        season=OuterRef("number"),
        added=OuterRef("added"),
    ).exclude(player__in=banned_players(playlist))
    top = ranked.order_by(*ORDER)
    level = ranked.filter(score=OuterRef("top_score")).values(count=Func(F("games"), function="COUNT"))
    winners = closed.annotate(top_score=Subquery(top.values("score")[:1])).values_list(
        "number", Subquery(top.values("player")[:1]), Subquery(level)
    )
    finals = FinalSeason.objects.as_of(playlist.generation).filter(number__in=numbers)
    firsts = FinalResult.objects.filter(season=OuterRef("pk"), rank=1)
    final_winners = finals.values_list(
        "number",
        Subquery(firsts.filter(position=0).values("player")),
        Subquery(firsts.values(count=Func(F("games"), function="COUNT"))),
    )
    by_number = {number: (winner, count) for number, winner, count in [*winners, *final_winners]}
    players = Player.objects.select_related("merged_into").in_bulk(
        [winner for winner, _ in by_number.values() if winner]
    )
    return {number: (players[winner].person, count - 1) for number, (winner, count) in by_number.items() if winner}

from datetime import datetime
from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html

from integrations.admin.base import shown_time
from integrations.times import SECOND, shown_in, to_datetime
from playlists.models import Playlist
from playlists.rules import Rules
from ratings.models import Player
from ratings.models.standings import ChangeRow, StoredStanding
from ratings.queries import naming
from ratings.queries.boards import Board, Place, Record
from ratings.queries.points import rounded_down, shown_change, whole_points
from ratings.ui import badges, match_sides, numbers

register = template.Library()
register.filter("label", naming.label)
register.filter("is_listed", naming.is_listed)
register.filter("headline", match_sides.headline)
register.filter("percent", numbers.percent)
register.filter("stronger_by", numbers.stronger_by)
register.filter("shown_time", shown_time)
register.filter("shown_in", shown_in)
register.filter("moment", to_datetime)
register.filter("points", whole_points)
register.filter("badge", badges.badge)
register.filter("colour", badges.colour_of)


@register.simple_tag
def player_link(playlist: Playlist, player: Player, has_a_page: bool = True) -> str:
    # bdi keeps a right-to-left name from turning the numbers beside it around.
    if not (has_a_page and naming.is_listed(player)):
        return format_html('<span class="name muted"><bdi>{}</bdi></span>', naming.label(player))
    url = reverse("pages:player", args=[playlist.address, player.public_id])
    return format_html('<a class="name" href="{}"><bdi>{}</bdi></a>', url, naming.label(player))


@register.filter
def last_played(row: StoredStanding) -> datetime:
    return to_datetime(row.last_played * SECOND)


@register.filter
def last_day(closed_at: int) -> datetime:
    """Return the last moment of a season, so that one that closes as April begins is shown to end on 31 March."""
    return to_datetime(closed_at - 1)


@register.filter
def tenths(rating: float | None) -> str:
    return "no rating" if rating is None else str(rounded_down(rating, 1))


@register.simple_tag
def change_in_tenths(before: float | None, after: float | None) -> str:
    if before is None or after is None:
        return ""
    return f"{rounded_down(after, 1) - rounded_down(before, 1):+}"


@register.filter
def rank_points(points: float | None) -> str:
    return str(whole_points(points)) if points else "no points"


@register.simple_tag
def change_in_points(before: float | None, after: float | None) -> str:
    return f"{shown_change(before, after):+}" if before and after else ""


@register.filter
def uncertainty(row: StoredStanding, rules: Rules) -> str:
    """Half of the gap between the rating and the score as shown, so a reader's arithmetic agrees. It may end in .5."""
    if rules.rank_points:
        return f"{row.deviation:.0f}"
    return f"{shown_change(row.score, row.rating) / 2:g}"


@register.filter
def signed(moved: int) -> str:
    direction = "muted"
    if moved:
        direction = "up" if moved > 0 else "down"
    return format_html('<span class="change {}">{}</span>', direction, numbers.signed(moved))


@register.filter
def moved(change: ChangeRow) -> str:
    return signed(shown_change(change.rating_before, change.rating))


@register.filter
def points_moved(change: ChangeRow) -> str:
    return signed(shown_change(change.score_before, change.score)) if change.score_before else ""


@register.filter
def times(number: float, factor: float) -> float:
    return number * factor


@register.filter
def tally(record: Record | StoredStanding, many_sides: bool = False) -> str:
    return f"{record.wins} of {record.games}" if many_sides else f"{record.wins}–{record.losses}–{record.draws}"


@register.filter
def record_on(place: Place, board: Board) -> Record | StoredStanding:
    """Return the season's record on a closed season's board, and the career's record on the live board."""
    return place.season if board.closed else place.row


@register.filter
def form_within(place: Place, record: Record | StoredStanding) -> str:
    """Return the latest results, but no more of them than there are games in the record beside them."""
    return place.row.form[-record.games :] if record.games else ""


@register.filter
def pairs(mapping: dict[str, Any]) -> list[tuple[str, Any]]:
    """List a mapping whose keys are users' text. In a template, `mapping.items` would find a key called "items"."""
    return list(mapping.items())

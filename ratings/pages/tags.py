from datetime import datetime

from django import template
from django.urls import reverse
from django.utils.html import format_html

from playlists.models import Playlist
from ratings.models import Player
from ratings.models.derived import BoardRow
from ratings.models.times import to_datetime
from ratings.pages import naming
from ratings.pages.sentences import amount
from ratings.queries.boards import Board, Place, Record

register = template.Library()
register.filter("label", naming.label)


@register.simple_tag
def player_link(playlist: Playlist, player: Player) -> str:
    # bdi keeps a right-to-left name from turning the numbers beside it around.
    if not naming.is_listed(player):
        return format_html('<span class="name muted">{}</span>', naming.label(player))
    url = reverse("pages:player", args=[playlist.pk, player.public_id])
    return format_html('<a class="name" href="{}"><bdi>{}</bdi></a>', url, naming.label(player))


@register.filter
def moment(at: int) -> datetime:
    return to_datetime(at)


@register.filter
def last_day(closed_at: int) -> datetime:
    """A season that closes as April begins ran to 31 March."""
    return to_datetime(closed_at - 1)


@register.filter
def points(rating: float) -> str:
    return str(round(rating))


@register.filter
def change(delta: float) -> str:
    direction, sign = ("up", "+") if delta > 0 else ("down", "−") if delta < 0 else ("muted", "")
    return format_html('<span class="change {}">{}{}</span>', direction, sign, amount(delta))


@register.filter
def times(number: float, factor: float) -> float:
    return number * factor


@register.filter
def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


@register.filter
def record_on(place: Place, board: Board) -> Record | BoardRow:
    """A past season's board shows that season's record, and the live one the career's."""
    return place.season if board.closed else place.row


@register.filter
def form_within(place: Place, record: Record | BoardRow) -> str:
    """No more of the latest results than the record beside them counts."""
    return place.row.form[::-1][: record.wins + record.losses + record.draws][::-1]

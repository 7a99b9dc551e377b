from bisect import bisect_right
from dataclasses import dataclass
from typing import Any

from django.contrib.humanize.templatetags.humanize import ordinal
from django.db.models import F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Floor
from django.utils.html import format_html

from playlists.models import Playlist
from playlists.rules import Rules
from ratings.corrections.kinds import KINDS, CorrectionKind
from ratings.engines import engine_for
from ratings.engines.scores import places_by_value
from ratings.ledger.rank_points import Finish
from ratings.models import Change, Entry, Player, Season, Shift, StruckSeat
from ratings.queries.history import changes_of, page_of, struck_seats
from ratings.queries.matches import MatchRecord, match_records
from ratings.queries.points import whole_points
from ratings.ui.match_sides import headline, names, public_names, score_line
from ratings.ui.points_sentences import new_division, remark_on_points
from ratings.ui.sentences import remark

LOG_ROWS = 30


@dataclass
class Line:
    at: int
    season: int
    text: str
    remark: str = ""
    change: Change | None = None
    match: int | None = None
    # The text (W, L, D, or a place among many sides), and the outcome that sets its colour.
    badge: tuple[str, str] | None = None
    is_struck: bool = False


def player_log(playlist: Playlist, person: Player, cursor: str | None) -> tuple[list[dict[str, Any]], str | None]:
    rows, older = _page(playlist, person, cursor)
    entries = Entry.objects.filter(kind=Entry.Kind.MATCH, id__in=[getattr(row, "entry_id", 0) for row in rows])
    records = {record.entry.pk: record for record in match_records(playlist, list(entries))}
    closes = list(Season.objects.as_of(playlist.generation).order_by("number").values_list("closed_at", flat=True))

    seasons: list[dict[str, Any]] = []
    for row in rows:
        if isinstance(row, Change):
            line = (
                _match(row, records[row.entry_id], person)
                if row.entry_id in records
                else _other_change(row, playlist.rules)
            )
        else:
            season = 1 + bisect_right(closes, row.at)
            if isinstance(row, Shift):
                line = _shift(row, season, playlist.rules)
            else:
                line = _struck(row, records.get(row.entry_id), season)
        if not seasons or seasons[-1]["number"] != line.season:
            closed_at = closes[line.season - 1] if line.season <= len(closes) else None
            seasons.append({"number": line.season, "closed_at": closed_at, "lines": []})
        seasons[-1]["lines"].append(line)
    return seasons, older


def _page(
    playlist: Playlist, person: Player, cursor: str | None
) -> tuple[list[Change | StruckSeat | Shift], str | None]:
    # Changes come last, so that one replaces a seat that was struck out only under another of the player's keys.
    sources = [
        (_shown_shifts(playlist, person), "added"),
        (struck_seats(playlist, person), "entry_id"),
        (changes_of(playlist, person.pk), "entry_id"),
    ]
    by_position: dict[tuple[int, int], Change | StruckSeat | Shift] = {}
    has_more = False
    for source, field in sources:
        rows, next_cursor = page_of(source, cursor, LOG_ROWS, entry_field=field)
        by_position |= {(row.at, getattr(row, field)): row for row in rows}
        has_more = has_more or next_cursor is not None
    positions = sorted(by_position, reverse=True)[:LOG_ROWS]
    older = "{}_{}".format(*positions[-1]) if has_more or len(by_position) > LOG_ROWS else None
    return [by_position[position] for position in positions], older


def _shown_shifts(playlist: Playlist, person: Player) -> QuerySet[Shift]:
    """Return the shifts that change the number as shown. `then` is what today's history has for that moment."""
    earlier = changes_of(playlist, person.pk).filter(at__lte=OuterRef("at")).order_by("-at", "-entry_id")
    return (
        Shift.objects.as_of(playlist.generation)
        .filter(player=person)
        .alias(shown_before=Floor("before"), shown_after=Floor("after"))
        .exclude(shown_before=F("shown_after"))
        .annotate(then=Subquery(earlier.values(playlist.rules.headline)[:1]))
    )


def _match(change: Change, record: MatchRecord, person: Player) -> Line:
    result = record.result
    own = next(index for index, side in enumerate(record.sides) if any(part.person == person for part in side))
    badge: tuple[str, str] | None
    if len(result.sides) > 2:
        position = places_by_value(result.placements, lowest_first=True)[own]
        badge = str(ordinal(position)), change.kind if position == 1 else ""
        is_shared = result.placements.count(result.placements[own]) > 1
        text = format_html("of {}, shared" if is_shared else "of {}", len(result.sides))
    else:
        badge = None if change.kind == Change.Kind.UNRATED else (change.kind, change.kind)
        opponents = names(result.sides[1 - own], public_names(record))
        text = format_html("<strong>{}</strong> against {}", score_line(result, own), opponents)
    engine = engine_for(record.rule_set.rules)
    if engine.rules.rank_points:
        notes = remark_on_points(engine, change, Finish.of(result.placements[own], result.placements))
    else:
        notes = remark(engine, change)
    if record.amended:
        notes = f"The result was corrected. {notes}"
    return Line(change.at, change.season, text, notes.strip(), change, change.entry_id, badge)


def _other_change(change: Change, rules: Rules) -> Line:
    if change.kind == Change.Kind.RESET:
        text = f"Reset for season {change.season}"
    elif change.kind == Change.Kind.SEED:
        text = "Rating brought in by the organizers"
    else:
        text = "Adjusted by a moderator" if change.games else "Starting rating set by a moderator"
    return Line(change.at, change.season, text, new_division(rules, change) if rules.rank_points else "", change)


def _struck(seat: StruckSeat, record: MatchRecord | None, season: int) -> Line:
    if record is None:
        return Line(seat.at, season, "A rating that the organizers set, and have since withdrawn")
    why = "Voided, so it counts for nobody." if record.voided else "Corrected: this player was not in it."
    return Line(record.entry.at, season, headline(record), why, match=record.entry.pk, is_struck=True)


def _shift(shift: Shift, season: int, rules: Rules) -> Line:
    cause = KINDS.get(shift.cause, CorrectionKind).reason_in_the_log
    before, after = whole_points(shift.before), whole_points(shift.after)
    then: float | None = shift.then  # type: ignore[attr-defined]
    number, it = ("points", "them") if rules.rank_points else ("rating", "it")
    if then is None or whole_points(then) != after:
        direction = "raised" if after > before else "lowered"
        effect = f"That {direction} the {number} at the time. A later correction has changed {it} again."
    elif rules.awaits_points(after):
        effect = "That left placement games to play. The lines below allow for it."
    elif rules.awaits_points(before):
        effect = f"That ended the placement games, and left {after} points. The lines below allow for it."
    else:
        effect = f"That took the {number} from {before} to {after}. The lines below allow for it."
    return Line(shift.at, season, cause, effect)

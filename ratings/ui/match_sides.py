from collections.abc import Callable, Sequence
from typing import Any

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from ratings.engines import engine_for
from ratings.engines.base import Result, Seat, outcome_of
from ratings.engines.scores import places_by_value, points_text, score_text
from ratings.queries.matches import MatchRecord
from ratings.queries.naming import label
from ratings.ui.explaining import Explanation, Sentences
from ratings.ui.numbers import counted

NAMES_IN_A_LINE = 2
MAX_NAMES = 8

NameOf = Callable[[int], str]


def match_sides(record: MatchRecord) -> dict[str, Any]:
    result = record.result
    explanation = None
    if not record.why_unrated:
        changes = [[part.change for part in side if part.change] for side in record.sides]
        explanation = Explanation(engine_for(record.rule_set.rules), result, changes)
    order = _finishing_order(result)
    untracked = _untracked_stats(result)
    positions = places_by_value(result.placements, lowest_first=True)
    sides = []
    for index in order:
        parts = record.sides[index]
        sentences = explanation.sentences(index) if explanation else [Sentences()] * len(parts)
        stats = [_seat_details(part.seat, result.sides[index], untracked) for part in parts]
        sides.append(
            {
                "position": positions[index],
                "is_shared": result.placements.count(result.placements[index]) > 1,
                "outcome": outcome_of(index, result.placements),
                "score": result.scores[index] if result.scores else None,
                "sets": [points_text(points[index]) for points in result.sets or ()],
                "role": result.roles[index] if result.roles else "",
                "advantage": explanation.note_on_advantage(index) if explanation else "",
                "chance": explanation.chances[index] if explanation else None,
                "players": list(zip(parts, sentences, stats, strict=True)),
            }
        )
    first_filed, now = (result_line(version, public_names(record), MAX_NAMES) for version in (record.as_filed, result))
    return {
        "sides": sides,
        "sizes": explanation.note_on_sizes(order) if explanation else "",
        "first_filed": first_filed if first_filed != now else "",
    }


def headline(record: MatchRecord) -> SafeString:
    return result_line(record.result, public_names(record))


def public_names(record: MatchRecord) -> NameOf:
    return lambda player: label(record.players[player].person)


def result_line(result: Result, name_of: NameOf, most: int = NAMES_IN_A_LINE) -> SafeString:
    order = _finishing_order(result)
    first, second = order[:2]
    is_drawn = result.placements[first] == result.placements[second]
    if len(order) > 2:
        best = result.placements[first]
        winners = [seat for index in order if result.placements[index] == best for seat in result.sides[index]]
        verb = "shared" if is_drawn else "came"
        return format_html("{} {} first of {}", names(winners, name_of, most), verb, len(order))
    ahead, behind = (names(result.sides[index], name_of, most) for index in (first, second))
    verb = "drew with" if is_drawn else "beat"
    # A line may break between two sets, but not within one.
    score = format_html_join(", ", "<span class='whole'>{}</span>", zip(score_line(result, first).split(", ")))
    return format_html("{} <span class='muted'>{}</span> {} {}", ahead, verb, behind, score)


def names(seats: Sequence[Seat], name_of: NameOf, most: int = NAMES_IN_A_LINE) -> SafeString:
    # bdi keeps a right-to-left name from turning the words beside it around.
    named = seats if len(seats) <= most + 1 else seats[:most]
    listed = format_html_join(", ", "<bdi>{}</bdi>", ([name_of(seat.player)] for seat in named))
    return listed if len(named) == len(seats) else format_html("{} and {} more", listed, len(seats) - len(named))


def score_line(result: Result, own: int) -> str:
    """Return the score of a two-sided match with side `own` first, or "" if the match has no scores."""
    return score_text(result.scores, result.sets, (own, 1 - own))


def _finishing_order(result: Result) -> list[int]:
    return sorted(range(len(result.sides)), key=result.placements.__getitem__)


def _untracked_stats(result: Result) -> set[str]:
    """Return the stats that are 0 for every player, which is how a game may send a stat that it does not track."""
    sent = [seat.stats.named() for side in result.sides for seat in side if seat.stats]
    if len(sent) < 2:
        return set()
    return {name for stats in sent for name in stats} - {name for stats in sent for name in stats if stats[name]}


def _seat_details(seat: Seat, side: Sequence[Seat], untracked: set[str]) -> str:
    stats = seat.stats.named() if seat.stats else {}
    listed = [_stat(name, value) for name, value in stats.items() if name not in untracked]
    if seat.character:
        listed.insert(0, f"As {seat.character}")
    party_size = len([mate for mate in side if mate.party == seat.party])
    details = format_html_join(", ", "<bdi>{}</bdi>", zip(listed))
    if not seat.party or party_size == 1:
        return details
    has_another_party = len({mate.party for mate in side if mate.party}) > 1
    party = f"In a party of {party_size}" + (f" (party {seat.party})" if has_another_party else "")
    return format_html("{} · {}", party, details) if listed else party


def _stat(name: str, value: float) -> str:
    if name == "adr":
        return f"{round(value, 1):.15g} damage a round"
    if name in ("kills", "deaths", "assists"):
        return counted(value, name.removesuffix("s"))
    return f"{name.replace('_', ' ')}: {points_text(value)}"

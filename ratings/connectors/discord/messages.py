"""Events as messages for a Discord channel. They hold only what a ladder's pages would show."""

import re
from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.contrib.humanize.templatetags.humanize import ordinal
from django.urls import reverse

from playlists.models import Playlist
from ratings.corrections.kinds import KINDS
from ratings.engines import engine_for
from ratings.engines.scores import places_by_value
from ratings.events.facts import BanChanged, CorrectionApplied, MatchRated, Milestone, RulesTuned, SeasonClosed
from ratings.events.feed import Batch, StoredEvent
from ratings.models import Event, Player, Webhook
from ratings.queries.naming import label
from ratings.queries.points import shown_change, shown_score

MAX_CHARACTERS = 2000
NO_LINK_PREVIEWS = 4
CUT = "…and more."
DIVISIONS_GO_BY_SCORE = "Divisions go by the board score, which is the rating less twice its uncertainty."

Names = dict[int, str]


def as_message(content: str) -> dict[str, Any]:
    return {"content": content, "allowed_mentions": {"parse": []}, "flags": NO_LINK_PREVIEWS}


def is_told_with_its_match(webhook: Webhook, event_type: str, playlist_id: int | None) -> bool:
    return event_type in (Event.Type.PLACED, Event.Type.DIVISION) and webhook.takes(Event.Type.MATCH, playlist_id)


def announces(correction: CorrectionApplied) -> bool:
    return bool(KINDS[correction.kind].announcement)


def message_for(webhook: Webhook, batch: Batch, names: Names, event: StoredEvent) -> dict[str, Any] | None:
    """Return the message that announces an event, or None if players are not told of it."""
    playlist = batch.playlists.get(event.playlist_id or 0)
    fact = event.fact
    match fact:
        case MatchRated():
            assert playlist
            milestones = [
                milestone for milestone in fact.milestones if webhook.takes(milestone.type, event.playlist_id)
            ]
            lines = [*_result(fact, names, playlist), *(_milestone(milestone, names) for milestone in milestones)]
            names_a_division = any(milestone.division or milestone.division_before for milestone in milestones)
            if names_a_division and fact.points is None and engine_for(playlist.rules).tracks_uncertainty:
                lines.append(DIVISIONS_GO_BY_SCORE)
            link = _link(playlist, "match", fact.entry)
        case Milestone() if not is_told_with_its_match(webhook, event.type, event.playlist_id):
            lines = [_milestone(fact, names)]
            link = _link(playlist, "board")
        case SeasonClosed():
            assert playlist
            podium = [
                f"{ordinal(rank)}: {names[player]} ({shown_score(score, playlist.rules)})"
                for rank, player, _, score in fact.podium
            ]
            lines = [f"Season {fact.number} has ended.", *podium]
            link = _link(playlist, "season", fact.number)
        case RulesTuned():
            lines = ["The rating rules have tuned themselves to the latest matches. Nobody's rating has moved."]
            link = _link(playlist, "how")
        case BanChanged():
            lines = [f"{names[fact.player]} {'was banned' if fact.is_banned else 'is no longer banned'}."]
            link = ""
        case CorrectionApplied() if announces(fact):
            lines = [f"{KINDS[fact.kind].announcement}, so ratings may have changed."]
            link = _link(playlist, "board")
        case _:
            return None
    heading = [f"**{escaped(playlist.name)}**"] if playlist else []
    lines = _cut_to_fit([*heading, *lines], MAX_CHARACTERS - len(link) - 1)
    if link:
        lines.append(link)
    return as_message("\n".join(lines))


def escaped(text: str) -> str:
    """Escape a user's text, so that it cannot format the message, mention anybody or make a link."""
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(text.split())).replace("@", "@\u200b")


def names_in(batch: Batch) -> Names:
    players = Player.objects.select_related("merged_into").in_bulk(batch.player_ids)
    return {pk: escaped(label(player.person)) for pk, player in players.items()}


def _result(match: MatchRated, names: Names, playlist: Playlist) -> list[str]:
    places = places_by_value(match.placements, lowest_first=True)
    lines = ["A late result:"] if match.is_late else []
    details = match.details
    if details and details.map:
        lines.append(f"On {escaped(details.map)}")
    notes = {player: ", left early" if left else f", played {share:.0%}" for player, share, left in match.partial}
    points = {player: _points_moved(before, after) for player, before, after in match.points or ()}
    for index in sorted(range(len(places)), key=places.__getitem__):
        position = places[index]
        heading = f"**{_verdict(position, places)}**"
        if details and details.roles and details.roles[index]:
            heading += f" as {escaped(details.roles[index])}"
        if details and details.sets:
            heading += f" with {', '.join(f'{points[index]:g}' for points in details.sets)}"
        elif match.scores:
            heading += f" with {match.scores[index]:g}"
        lines.append(heading)
        for player, before, after in match.sides[index]:
            if before is None or after is None:
                moved = "not rated"
            elif player in points:
                moved = points[player]
            else:
                moved = f"{shown_score(after, playlist.rules)} ({shown_change(before, after):+})"
            lines.append(f"> {names[player]}: {moved}{notes.get(player, '')}")
    return lines


def _points_moved(before: float, after: float) -> str:
    if before:
        return f"{after:.0f} ({after - before:+.0f})"
    return f"begins with {after:.0f}" if after else "a placement game"


def _verdict(position: int, places: Sequence[int]) -> str:
    if len(places) > 2:
        return str(ordinal(position))
    if places[0] == places[1]:
        return "Drew"
    return "Won" if position == 1 else "Lost"


def _milestone(milestone: Milestone, names: Names) -> str:
    name = names[milestone.player]
    division = escaped(milestone.division or "")
    if milestone.type == Event.Type.PLACED:
        where = f", in division {division}" if division else ""
        return f"{name} has finished their placement games{where}."
    if not division:
        return f"{name} dropped out of division {escaped(milestone.division_before or '')}."
    return f"{name} moved {'up' if milestone.is_up else 'down'} to division {division}."


def _link(playlist: Playlist | None, page: str, *arguments: int) -> str:
    if not (playlist and playlist.published and settings.PUBLIC_URL):
        return ""
    return f"{settings.PUBLIC_URL}{reverse(f'pages:{page}', args=[playlist.address, *arguments])}"


def _cut_to_fit(lines: list[str], room: int) -> list[str]:
    """Return the whole lines that fit. Length is counted in UTF-16 units, the strictest way to count it."""
    used = len(CUT)
    for count, line in enumerate(lines):
        used += len(line.encode("utf-16-le")) // 2 + 1
        if used > room:
            return [*lines[:count], CUT]
    return lines

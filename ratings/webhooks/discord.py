"""Events as messages for a Discord channel. They hold only what a ladder's pages would show."""

import re
from typing import Any

from django.conf import settings
from django.contrib.humanize.templatetags.humanize import ordinal
from django.urls import reverse

from playlists.models import Playlist
from ratings.engines.scores import ranked
from ratings.events.facts import CorrectionApplied, MatchRated, Milestone, SeasonClosed
from ratings.events.reading import Batch, Stored
from ratings.models import Correction, Event, Player, Webhook
from ratings.queries.naming import label

MAX_CHARACTERS = 2000
NO_LINK_PREVIEWS = 4
CUT = "…and more."
CORRECTIONS: dict[str, str] = {
    Correction.Kind.VOID: "A result was voided",
    Correction.Kind.RESTORE: "A result was restored",
    Correction.Kind.AMEND: "A result was corrected",
    Correction.Kind.ADJUST: "A moderator adjusted a rating",
    Correction.Kind.MERGE: "Two accounts were made one",
    Correction.Kind.RERATE: "Every match was rated again under new rules",
    Correction.Kind.IMPORT: "Matches were imported",
    Correction.Kind.UNDO: "An import was undone",
}

Names = dict[int, str]


def as_message(content: str) -> dict[str, Any]:
    return {"content": content, "allowed_mentions": {"parse": []}, "flags": NO_LINK_PREVIEWS}


def is_told_with_its_match(webhook: Webhook, event_type: str, playlist_id: int | None) -> bool:
    """Return whether an event is a line in its match's message, and so needs no message of its own."""
    return event_type in (Event.Type.PLACED, Event.Type.DIVISION) and webhook.takes(Event.Type.MATCH, playlist_id)


def announces(correction: CorrectionApplied) -> bool:
    """Return whether players are told of this correction."""
    return correction.kind in CORRECTIONS


def message_for(webhook: Webhook, batch: Batch, names: Names, event: Stored) -> dict[str, Any] | None:
    """None for an event that is nothing to players."""
    playlist, fact = batch.playlists.get(event.playlist_id or 0), event.fact
    match fact:
        case MatchRated():
            milestones = [each for each in fact.milestones if webhook.takes(each.type, event.playlist_id)]
            lines = [*_result(fact, names), *(_milestone(each, names) for each in milestones)]
            link = _link(playlist, "match", fact.entry)
        case Milestone() if not is_told_with_its_match(webhook, event.type, event.playlist_id):
            lines, link = [_milestone(fact, names)], _link(playlist, "board")
        case SeasonClosed():
            podium = [f"{ordinal(rank)}: {names[player]} ({score:.0f})" for rank, player, _, score in fact.podium]
            lines, link = [f"Season {fact.number} has ended.", *podium], _link(playlist, "season", fact.number)
        case CorrectionApplied() if announces(fact):
            lines, link = [f"{CORRECTIONS[fact.kind]}, so ratings may have changed."], _link(playlist, "board")
        case _:
            return None
    heading = [f"**{plain(playlist.name)}**"] if playlist else []
    return as_message("\n".join(_fitting([*heading, *lines], MAX_CHARACTERS - len(link) - 1) + [link] * bool(link)))


def plain(text: str) -> str:
    """So that it can neither format, mention nor link."""
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(text.split())).replace("@", "@\u200b")


def names_in(batch: Batch) -> Names:
    players = Player.objects.select_related("merged_into").in_bulk(batch.player_ids)
    return {pk: plain(label(each.person)) for pk, each in players.items()}


def _result(match: MatchRated, names: Names) -> list[str]:
    places, lines = ranked(match.placements, lowest_first=True), ["A late result:"] * match.is_late
    notes = {player: ", left early" if left else f", played {share:.0%}" for player, share, left in match.partial}
    for index in sorted(range(len(places)), key=places.__getitem__):
        position = places[index]
        verdict = (
            ordinal(position) if places[2:] else "Drew" if places[0] == places[1] else ("Won", "Lost")[position - 1]
        )
        lines.append(f"**{verdict}**" + (f" with {match.scores[index]:g}" if match.scores else ""))
        for player, before, after in match.sides[index]:
            moved = (
                "not rated" if before is None or after is None else f"{round(after)} ({round(after) - round(before):+})"
            )
            lines.append(f"> {names[player]}: {moved}{notes.get(player, '')}")
    return lines


def _milestone(milestone: Milestone, names: Names) -> str:
    name, division = names[milestone.player], plain(milestone.division or "")
    if milestone.type == Event.Type.PLACED:
        return f"{name} has finished their placement games{f', in division {division}' * bool(division)}."
    if not division:
        return f"{name} dropped out of division {plain(milestone.division_before or '')}."
    return f"{name} moved {'up' if milestone.is_up else 'down'} to division {division}."


def _link(playlist: Playlist | None, page: str, *arguments: int) -> str:
    if not (playlist and playlist.published and settings.PUBLIC_URL):
        return ""
    return f"{settings.PUBLIC_URL}{reverse(f'pages:{page}', args=[playlist.address, *arguments])}"


def _fitting(lines: list[str], room: int) -> list[str]:
    """Whole lines, counted in UTF-16 units to be safe."""
    used = len(CUT)
    for count, line in enumerate(lines):
        used += len(line.encode("utf-16-le")) // 2 + 1
        if used > room:
            return [*lines[:count], CUT]
    return lines

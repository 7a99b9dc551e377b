"""List every field that an amendment changes."""

from collections.abc import Callable
from typing import Any, NamedTuple

from integrations.times import shown_in
from ratings.corrections.kinds import Amend
from ratings.engines.base import Result
from ratings.engines.scores import points_text
from ratings.ledger.results import decode_result
from ratings.models import Correction, Player
from ratings.queries.matches import MatchRecord
from ratings.ui.numbers import percent


class ChangedField(NamedTuple):
    name: str
    before: str
    after: str


def changed_fields(correction: Correction, record: MatchRecord) -> list[ChangedField]:
    """A draft is compared with the match as it stands, and an applied amendment with what it replaced."""
    amend = Amend.read(correction)
    own = next((row for row in record.revisions if row.correction_id == correction.pk), None)
    if not amend.body or (correction.job and own is None):
        return []
    old, old_at = record.result, record.entry.at
    new_at = amend.at or old_at
    if own:
        earlier = record.revisions[: record.revisions.index(own)]
        old = decode_result(earlier[-1].body) if earlier and earlier[-1].body else record.as_filed
        old_at = own.moved_from or new_at
    new = decode_result(amend.body)
    players = Player.objects.select_related("merged_into").in_bulk([*old.players(), *new.players()])
    names = {pk: str(player.person) for pk, player in players.items()} | amend.newcomer_labels()
    zone = record.entry.playlist.rules.zone
    before = {"Time": shown_in(old_at, zone), **_fields_of(old, names.__getitem__)}
    after = {"Time": shown_in(new_at, zone), **_fields_of(new, names.__getitem__)}
    return [
        ChangedField(name, before.get(name, "none"), after.get(name, "none"))
        for name in before | after
        if before.get(name) != after.get(name)
    ]


def _fields_of(result: Result, name_of: Callable[[int], str]) -> dict[str, str]:
    fields: dict[str, Any] = {
        "Map": result.map,
        **{f"Tag “{name}”": value for name, value in (result.tags or {}).items()},
    }
    for index, side in enumerate(result.sides):
        title = f"Side {index + 1}"
        fields[f"{title}: players"] = ", ".join(name_of(seat.player) for seat in side)
        fields[f"{title}: place"] = str(1 + sum(other < result.placements[index] for other in result.placements))
        fields[f"{title}: score"] = result.scores and points_text(result.scores[index])
        fields[f"{title}: sets"] = ", ".join(points_text(points[index]) for points in result.sets or ())
        fields[f"{title}: role"] = result.roles and result.roles[index]
        for seat in side:
            name = name_of(seat.player)
            fields[f"{name}: played"] = None if seat.participation == 1 else f"{percent(seat.participation)} of it"
            fields[f"{name}: left early"] = "yes" if seat.leaver else None
            fields[f"{name}: party"] = None if seat.party is None else str(seat.party)
            fields[f"{name}: character"] = seat.character
            for stat, value in (seat.stats.named() if seat.stats else {}).items():
                fields[f"{name}: stat “{stat}”"] = points_text(value)
    return {name: value for name, value in fields.items() if value}

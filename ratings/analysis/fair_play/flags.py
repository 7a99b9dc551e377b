from collections import defaultdict
from collections.abc import Mapping

import msgspec

from integrations import database
from integrations.audit import Topic, audit
from integrations.refusal import Refusal
from ratings.analysis.fair_play.runs import Case
from ratings.ledger.roster import aliases_of
from ratings.models import Flag, Player

# A resolved flag is opened again only when its run has gained this many matches, and this much evidence.
NEW_MATCHES = 5
NEW_EVIDENCE = 4.0
MOST_EVIDENCE_WEIGHED = 20.0
FOUND = ("players", "others", "steps", "figures", "first_at", "last_at", "evidence", "points", "severity")


def store_cases(playlist_id: int, owner_id: int, cases: list[Case], *, rechecked_from: int) -> None:
    """Store the cases. An open flag that ends after `rechecked_from`, and was not found again, is deleted.

    The caller holds the owner's lock, so nobody is erased meanwhile.
    """
    earliest = min([rechecked_from, *(case.steps[0].at for case in cases)])
    stored = list(Flag.objects.filter(playlist=playlist_id, last_at__gte=earliest).select_for_update())
    by_entry = defaultdict(list)
    for flag in stored:
        for entry_id in flag.entry_ids:
            by_entry[flag.kind, entry_id].append(flag)
    aliases = aliases_of(owner_id)
    erased = _erased_among(cases)
    found_again = set()
    new = []
    for case in cases:
        if not erased.isdisjoint(case.players):
            continue
        found = _as_flag(playlist_id, case)
        sharing = {flag.pk: flag for step in case.steps for flag in by_entry[case.kind, step.entry]}
        same = [flag for flag in sharing.values() if _people(flag, aliases) & _people(found, aliases)]
        if not same:
            new.append(found)
            continue
        flag = max(same, key=lambda flag: flag.last_at)
        found_again.add(flag.pk)
        if flag.state == Flag.State.OPEN or _has_new_evidence(flag, found):
            changes = {name: getattr(found, name) for name in FOUND if getattr(found, name) != getattr(flag, name)}
            Flag.objects.filter(pk=flag.pk).update(state=Flag.State.OPEN, **changes)
    Flag.objects.bulk_create(new, batch_size=50)
    gone = [flag.pk for flag in stored if flag.pk not in found_again and flag.last_at >= rechecked_from]
    for batch in database.in_batches(gone):
        # A flag on which a moderator has begun to act stays until they close it.
        Flag.objects.open().filter(id__in=batch).exclude(corrections__job__isnull=False).delete()


def resolve(flag: Flag, state: str, *, actor: str, reason: str) -> None:
    with database.write():
        if not Flag.objects.filter(pk=flag.pk).resolve(state, actor, reason):
            raise no_flag()
        text = f"Marked flag {flag.pk} of the playlist “{flag.playlist.name}” as {state}."
        audit(flag, actor, Topic.CORRECTIONS, text, player_id=flag.players[0])


def no_flag() -> Refusal:
    return Refusal(404, "no_flag", "No such flag. An open flag goes away when its matches no longer show the pattern.")


def _as_flag(playlist_id: int, case: Case) -> Flag:
    points = sum(step.change for step in case.steps)
    # An underrated newcomer has usually done nothing wrong.
    weight = min(case.evidence, MOST_EVIDENCE_WEIGHED) / (4 if case.kind == Flag.Kind.UNDERRATED else 1)
    return Flag(
        playlist_id=playlist_id,
        kind=case.kind,
        players=case.players,
        others=case.others,
        steps=msgspec.to_builtins(case.steps),
        figures=case.figures,
        first_at=case.steps[0].at,
        last_at=case.steps[-1].at,
        evidence=case.evidence,
        points=points,
        # Traded wins nearly cancel out, so each match counts for something too.
        severity=round(weight * (abs(points) + 5 * len(case.steps))),
    )


def _has_new_evidence(resolved: Flag, found: Flag) -> bool:
    later = sum(step["at"] > resolved.last_at for step in found.steps)
    return later >= NEW_MATCHES and found.evidence >= resolved.evidence + NEW_EVIDENCE


def _people(flag: Flag, aliases: Mapping[int, int]) -> set[int]:
    return {aliases.get(player, player) for player in (*flag.players, *flag.others)}


def _erased_among(cases: list[Case]) -> set[int]:
    batches = database.in_batches({player for case in cases for player in case.players})
    return {
        pk for batch in batches for pk in Player.objects.filter(id__in=batch, key=None).values_list("id", flat=True)
    }

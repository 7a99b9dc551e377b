from contextlib import suppress

import msgspec

from integrations import database
from integrations.refusal import Refusal, invalid
from ratings.corrections.kinds.base import CorrectionKind
from ratings.corrections.kinds.newcomers import WithNewcomers
from ratings.corrections.merging import add_alias, keys_of
from ratings.corrections.workspace import Workspace
from ratings.ledger.applying import Adjustment
from ratings.ledger.roster import aliases_of, enrol_for_correction
from ratings.models import Correction, Entry, Job, Player

Kind = Correction.Kind


class Adjust(WithNewcomers):
    """Move a rating by `delta`, or set it to `rating`. A player who has none starts there."""

    name = Kind.ADJUST
    announcement = "A moderator adjusted a rating"
    # An adjustment has a line of its own in the log, so this is only needed when one is voided or restored.
    reason_in_the_log = "A moderator's adjustment was withdrawn or brought back"

    delta: float | None = None
    rating: float | None = None

    def use_real_ids(self, correction: Correction, ids: dict[int, int]) -> None:
        [correction.player_id] = ids.values()

    def plan(self, correction: Correction, workspace: Workspace) -> None:
        [player] = self.newcomer_labels() or self.players(correction)
        body = database.as_json(Adjustment(player, self.delta, self.rating))
        workspace.plan_for(correction).append(correction, Entry.Kind.ADJUSTMENT, body)

    def describe(self, correction: Correction) -> str:
        [player] = self.newcomer_labels().values() or [str(correction.player)]
        return f"{player}, {self.delta:+g}" if self.rating is None else f"{player}, to {self.rating:g}"


class Merge(CorrectionKind):
    name = Kind.MERGE
    announcement = reason_in_the_log = "Two accounts were made one"

    source: int = msgspec.field(name="from")
    into: int

    @classmethod
    def into_key(cls, source: Player, key: str, *, is_dry_run: bool = False) -> Correction:
        """Draft a merge. Merging into a key that has never played gives the player a new key."""
        into = player_id_for(source.owner_id, key, is_dry_run=is_dry_run)
        return cls(source.pk, into).draft(source.owner, player=source)

    def earlier_job(self, correction: Correction) -> Job | None:
        if self.source == self.into:
            raise invalid("into", "must be another key than from")
        merges = Correction.objects.filter(kind=self.name, player=self.source, arguments__into=self.into)
        if same := merges.filter(job__isnull=False).exclude(job__state=Job.State.FAILED).order_by("job").last():
            return same.job
        if Player.objects.filter(id__in=(self.source, self.into), key=None).exists():
            raise Refusal(409, "player_erased", "One of the two players has been erased.")
        if not add_alias(correction.owner_id, _aliases_if_all_are_merged(correction.owner_id), self.source, self.into):
            raise Refusal(409, "already_merged", "These two keys are already one player.")
        return None

    def plan(self, correction: Correction, workspace: Workspace) -> None:
        workspace.merge(self.source, self.into)

    def describe(self, correction: Correction) -> str:
        return f"{correction.player} into {Player.objects.get(pk=self.into)}"

    def players(self, correction: Correction) -> set[int]:
        return {self.source, self.into}


class Erase(CorrectionKind):
    """Only a record. An erasure moves no rating, and `ratings.lifecycle.erasing` does it at once."""

    name = Kind.ERASE

    def describe(self, correction: Correction) -> str:
        return "A player" if correction.player_id else "A key that no player had"


def player_id_for(owner_id: int, key: str, *, is_dry_run: bool = False) -> int:
    return enrol_for_correction(owner_id, [key], is_dry_run=is_dry_run).ids[key]


def keys_once_merged(owner_id: int, player: int) -> set[int]:
    """Return all of a player's keys, with those that waiting merges will add. Only those merges are checked again."""
    candidates = keys_of(player, _aliases_if_all_are_merged(owner_id))
    aliases = aliases_of(owner_id)
    for merge in _waiting_merges(owner_id):
        if merge.source in candidates:
            with suppress(Refusal):
                add_alias(owner_id, aliases, merge.source, merge.into)
    return keys_of(player, aliases)


def _aliases_if_all_are_merged(owner_id: int) -> dict[int, int]:
    """Return the aliases as they will be if every waiting merge succeeds. Each was checked when it was asked for."""
    merged_into = aliases_of(owner_id)

    def person_of(player: int) -> int:
        while player in merged_into:
            player = merged_into[player]
        return player

    for merge in _waiting_merges(owner_id):
        if merge.source not in merged_into and person_of(merge.into) != merge.source:
            merged_into[merge.source] = person_of(merge.into)
    return {alias: person_of(alias) for alias in merged_into}


def _waiting_merges(owner_id: int) -> list[Merge]:
    return list(map(Merge.read, Correction.objects.waiting().filter(owner=owner_id, kind=Kind.MERGE).order_by("id")))

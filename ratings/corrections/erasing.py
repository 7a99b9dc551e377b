"""Forgetting who a player was. Their results stay, under a blank row, so nobody else's rating moves."""

import re
from collections.abc import Iterable
from typing import Any

from django.contrib.admin.models import LogEntry
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from integrations import database
from integrations.models import Owner, RefusedRequest
from integrations.player_keys import mint_key
from ratings.corrections.merging import aliases_once_merged, keys_of
from ratings.ledger.roster import player_by_key
from ratings.models import Correction, Job, Player, Upload
from ratings.models.players import new_public_id

ERASED = "[erased]"
LATIN_LETTER = "[0-9A-Za-zÀ-ɏ]"


def erase_account(*, organization_id: int, account: str, actor: str, reason: str = "") -> int:
    """In every scope of the organization. Returns in how many the account had a player."""
    with database.write():
        return sum(
            erase_player(
                owner=owner, key=mint_key(owner.key_scope, account), actor=actor, reason=reason, account=account
            )
            for owner in Owner.objects.filter(organization=organization_id).order_by("id")
        )


def erase_player(*, owner: Owner, key: str, actor: str, reason: str = "", account: str = "") -> bool:
    """Also erases every key that is merged with this one, or soon will be. Returns whether there was a player."""
    with database.owner_transaction(owner.pk, exclusive=True):
        player = player_by_key(owner.pk, key)
        words = {key, account}
        if player:
            rows = Player.objects.filter(id__in=keys_of(player.pk, aliases_once_merged(owner.pk)))
            words.update(word for pair in rows.values_list("key", "name") for word in pair if word)
            _blank(list(rows))
            _record(owner, player, actor, reason)
        # A refusal or a waiting file can mention a key that never came to be a player.
        _forget_mentions(owner, words)
        # Searching the files would hold the owner's lock for as long as they are large.
        Upload.objects.filter(correction__owner=owner).delete()
        transaction.on_commit(database.flush_deleted_text)
    return player is not None


def _blank(players: list[Player]) -> None:
    for player in players:
        # A new public id, so that no saved link leads to what is left.
        player.key, player.name, player.public_id = None, "", new_public_id()
        player.save()
    # By id, because the admin's log may hold a name that they have since changed.
    LogEntry.objects.filter(
        content_type__app_label="ratings",
        content_type__model="player",
        object_id__in=[str(each.pk) for each in players],
    ).update(object_repr=ERASED)


def _record(owner: Owner, player: Player, actor: str, reason: str) -> None:
    done = Job.objects.create(
        kind=Job.Kind.ERASE, owner=owner, state=Job.State.DONE, progress=1, finished_at=timezone.now()
    )
    Correction.objects.create(
        kind=Correction.Kind.ERASE,
        owner=owner,
        player=player,
        actor=actor,
        reason=reason,
        at=database.clock(),
        job=done,
    )


def _forget_mentions(owner: Owner, words: Iterable[str]) -> None:
    longest_first = sorted(filter(str.strip, words), key=len, reverse=True)
    alternatives = "|".join(r"\s+".join(map(re.escape, word.split())) for word in longest_first)
    # Whole words only, so that erasing "Al" leaves "also" alone. Scripts without spaces have no such edges.
    mention = re.compile(rf"(?<!{LATIN_LETTER})(?:{alternatives})(?!{LATIN_LETTER})", re.IGNORECASE)

    _scrub(Correction.objects.filter(owner=owner).exclude(reason=""), "reason", mention)
    _scrub(Job.objects.filter(owner=owner).exclude(error=""), "error", mention)
    _scrub(RefusedRequest.objects.filter(credential__organization=owner.organization_id), "reason", mention)


def _scrub(rows: QuerySet[Any], field: str, mention: re.Pattern[str]) -> None:
    for pk, text in rows.values_list("pk", field):
        if mention.search(text):
            rows.filter(pk=pk).update(**{field: mention.sub(ERASED, text)})

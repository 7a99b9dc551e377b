"""Forget who a player was. Their results stay, under a blank row, so nobody else's rating moves.

Only what concerns that player is touched. A key such as "41", or a name such as "confirmed cheating", is no reason to
rewrite the record of anybody else.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.contrib.admin.models import LogEntry
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from integrations import database
from integrations.models import AuditEntry, Owner, RefusedRequest
from integrations.player_keys import key_minter
from ratings.connectors.matchzy.progress import Progress
from ratings.corrections.kinds import Amend, Erase, announce_corrections, kind_of
from ratings.corrections.kinds.players import keys_once_merged
from ratings.corrections.requesting import audit_correction
from ratings.jobs.leases import Lease, TryLater
from ratings.jobs.queue import enqueue
from ratings.ledger.match_ids import masked
from ratings.ledger.name_index import index_names
from ratings.ledger.results import players_in
from ratings.ledger.roster import player_by_key
from ratings.lifecycle.mentions import mention_of
from ratings.lifecycle.tag_erasure import Mention, Tagged, find_tagged, scrub_tags
from ratings.models import Correction, Delivery, Entry, Flag, GameMap, Job, Player, Upload
from ratings.models.names import is_unmistakable
from ratings.models.players import new_public_id
from ratings.transfer.imports.erased import ERASED, digests_to_keep
from ratings.transfer.imports.files import HistoryFile
from ratings.transfer.imports.mentions import mentions_player


@dataclass(frozen=True)
class Erasure:
    """What the slow searches found. They run before the transaction, where they hold up no filing."""

    owner: Owner
    key: str
    account: str
    uploads: list[int]
    entries_named_after_them: list[int]
    tagged: Tagged


def prepare_for_account(organization_id: int, account: str) -> list[Erasure]:
    owners = Owner.objects.filter(organization=organization_id).order_by("id")
    return [prepare_erasure(owner, key_minter(owner.key_scope)(account), account) for owner in owners]


def prepare_erasure(owner: Owner, key: str, account: str = "") -> Erasure:
    players = _players(owner, key)
    keys = {key, *(player.handle for player in players)}
    names = [player.name for player in players if player.name]
    uploads = Upload.objects.filter(correction__owner=owner).iterator(1)
    listing = [
        upload.pk
        for upload in uploads
        if mentions_player(HistoryFile.from_upload(upload), owner.key_scope, keys, names)
    ]
    tagged = find_tagged(owner, _mention_in_tags(players, {*keys, account}))
    return Erasure(owner, key, account, listing, _entries_named_after(owner, players, [*keys, account]), tagged)


def _mention_in_tags(players: list[Player], keys: set[str]) -> Mention:
    names = [player.name for player in players]
    return Mention(
        {player.pk for player in players}, mention_of([*keys, *names]), mention_of(filter(is_unmistakable, keys))
    )


def _entries_named_after(owner: Owner, players: list[Player], keys: list[str]) -> list[int]:
    """Find the matches whose id holds one of these keys.

    In the id of somebody else's match, a key has to stand apart: "player-1" is not meant by "player-12".
    """
    entries = Entry.objects.filter(playlist__in=list(owner.playlists.values_list("id", flat=True)))
    player_ids = {player.pk for player in players}
    found = []
    with database.snapshot(), database.no_query_time_limit():
        for key in filter(is_unmistakable, keys):
            stands_apart = mention_of([key])
            for entry in entries.filter(match_id__contains=key):
                if key not in (entry.match_id or ""):
                    # SQLite's search ignores letter case.
                    continue
                if stands_apart.search(entry.match_id or "") or player_ids & _ever_listed_in(entry):
                    found.append(entry.pk)
    return found


def _ever_listed_in(entry: Entry) -> set[int]:
    """Return the players of an entry as it was filed, as it has been amended, and as a waiting amendment has it."""
    bodies = [entry.body, *entry.revisions.exclude(body="").values_list("body", flat=True)]
    players = {player for body in bodies for player in players_in(entry.kind, body)}
    for amendment in Correction.objects.filter(entry=entry, kind=Amend.name):
        players |= Amend.read(amendment).players(amendment)
    return players


def erase(erasures: Iterable[Erasure], *, actor: str, reason: str = "") -> int:
    """Erase these keys, and all that are merged with them or soon will be. Return how many found a player."""
    with database.write():
        found = sum(_erase(erasure, actor, reason) for erasure in erasures)
        transaction.on_commit(database.flush_log)
        # That flush fails while a backup or a preview is reading, so a job tries it again.
        if not Job.objects.filter(kind=Job.Kind.FLUSH, state=Job.State.QUEUED).exists():
            enqueue(Job.Kind.FLUSH, owner_id=None)
    return found


def flush_deleted_text(lease: Lease) -> None:
    if not database.flush_log():
        raise TryLater


def _erase(erasure: Erasure, actor: str, reason: str) -> bool:
    owner = erasure.owner
    with database.owner_transaction(owner.pk, exclusive=True):
        players = _players(owner, erasure.key)
        keys = {erasure.key, erasure.account, *(player.handle for player in players)}
        names = [player.name for player in players]
        match_ids = _ids_that_still_hold(erasure.entries_named_after_them, keys)
        identifying = [*filter(is_unmistakable, keys), *match_ids.values()]
        anything = mention_of([*keys, *names, *identifying])
        unmistakable = mention_of(identifying)

        done = Job.objects.create(
            kind=Job.Kind.ERASE, owner=owner, state=Job.State.DONE, progress=1, finished_at=timezone.now()
        )
        named = next((player for player in players if player.key == erasure.key), None)
        reason = anything.sub(ERASED, reason)
        erased = Erase().draft(owner, player=named, actor=actor, reason=reason, at=database.clock(), job=done)
        erased.save()
        audit_correction(erased)
        for field in ("actor", "text"):
            _scrub(AuditEntry.objects.filter(organization=owner.organization_id), field, unmistakable)

        corrections = Correction.objects.filter(owner=owner).exclude(reason="")
        _scrub(corrections.filter(id__in=_about(corrections, players, anything)), "reason", anything)
        _scrub(corrections, "reason", unmistakable)
        _forget_in_flags(owner, players, anything, unmistakable)
        # A file's error quotes its cell.
        _scrub(owner.jobs.exclude(error=""), "error", mention_of(identifying, quoted=names))
        _scrub(RefusedRequest.objects.filter(credential__organization=owner.organization_id), "reason", unmistakable)

        Upload.objects.filter(pk__in=erasure.uploads).delete()
        with_files = [Correction.Kind.IMPORT, Correction.Kind.SEED]
        for previewed in Correction.objects.filter(owner=owner, preview__isnull=False, kind__in=with_files):
            kind_of(previewed).scrub(previewed, partial(anything.sub, ERASED))
        for player in players:
            player.erased_digests = player.erased_digests or digests_to_keep(owner, player)
        _forget_in_layouts(owner, keys)
        _forget_in_maps(owner, keys)
        scrub_tags(owner, erasure.tagged, _mention_in_tags(players, keys))
        # A receiver's answer may repeat part of what it was sent.
        Delivery.objects.filter(webhook__owner=owner, status__isnull=False).update(answer="")
        for entry_id, match_id in match_ids.items():
            Entry.objects.filter(pk=entry_id).update(match_id=masked(match_id))
        _blank(players)
        announce_corrections([erased] if players else [])
    return bool(players)


def _ids_that_still_hold(entry_ids: list[int], keys: set[str]) -> dict[int, str]:
    """Return these entries' match ids, without those that another erasure has masked since they were found."""
    identifying = list(filter(is_unmistakable, keys))
    rows = Entry.objects.filter(id__in=entry_ids).values_list("id", "match_id")
    return {pk: match_id for pk, match_id in rows if match_id and any(key in match_id for key in identifying)}


def _forget_in_flags(
    owner: Owner, players: list[Player], anything: re.Pattern[str], unmistakable: re.Pattern[str]
) -> None:
    """Delete the flags on these players. A flag in which they were only an opponent stays, without their name."""
    player_ids = {player.pk for player in players}
    flags = Flag.objects.filter(playlist__owner=owner)
    naming = Flag.objects.about(owner.pk, player_ids)
    flags.filter(id__in=[flag.pk for flag in naming if player_ids.intersection(flag.players)]).delete()
    _scrub(flags.filter(id__in=[flag.pk for flag in naming]), "reason", anything)
    _scrub(flags.exclude(reason=""), "reason", unmistakable)


def _forget_in_layouts(owner: Owner, keys: set[str]) -> None:
    """Remove these keys from each playlist's record of which player a name in a sheet means."""
    for pk, layout in owner.playlists.values_list("id", "import_layout"):
        kept = {key: meant for key, meant in layout.get("players", {}).items() if keys.isdisjoint((key, meant))}
        if kept != layout.get("players", {}):
            owner.playlists.filter(pk=pk).update(import_layout=layout | {"players": kept})


def _forget_in_maps(owner: Owner, keys: set[str]) -> None:
    for row in GameMap.objects.filter(playlist__owner=owner, state__in=GameMap.OPEN):
        progress = Progress.of(row)
        for played in progress.rounds.values():
            for side in played.sides:
                side[:] = [player for player in side if player.key not in keys]
        GameMap.objects.filter(pk=row.pk).update(progress=database.as_json(progress))


def _players(owner: Owner, key: str) -> list[Player]:
    player = player_by_key(owner.pk, key)
    return list(Player.objects.filter(id__in=keys_once_merged(owner.pk, player.pk))) if player else []


def _about(corrections: QuerySet[Correction], players: list[Player], mention: re.Pattern[str]) -> list[int]:
    """Return the ids of the corrections that mention these players, and were made to them or to their matches."""
    player_ids = {player.pk for player in players}
    found = []
    mentioning = [pk for pk, reason in corrections.values_list("pk", "reason") if mention.search(reason)]
    for batch in database.in_batches(mentioning):
        for correction in corrections.filter(id__in=batch).select_related("entry"):
            concerned = kind_of(correction).players(correction)
            if correction.entry:
                concerned |= _ever_listed_in(correction.entry)
            if concerned & player_ids:
                found.append(correction.pk)
    return found


def _blank(players: list[Player]) -> None:
    for player in players:
        # The public id changes, so that no saved link leads to what is left.
        player.key = None
        player.name = ""
        player.public_id = new_public_id()
        player.save()
    index_names(player.pk for player in players)
    # The admin's log is searched by id, because it may hold a name that they have since changed.
    LogEntry.objects.filter(
        content_type__app_label="ratings",
        content_type__model="player",
        object_id__in=[str(player.pk) for player in players],
    ).update(object_repr=ERASED)


def _scrub(rows: QuerySet[Any], field: str, mention: re.Pattern[str]) -> None:
    for pk, text in rows.values_list("pk", field):
        if mention.search(text):
            rows.filter(pk=pk).update(**{field: mention.sub(ERASED, text)})

"""Forget who a player was. Their results stay, under a blank row, so nobody else's rating moves."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from django.contrib.admin.models import LogEntry
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from integrations import database
from integrations.models import AuditEntry, Owner, RefusedRequest
from integrations.player_keys import key_minter
from playlists.models import BEGINNING_OF_TIME, RuleSet
from ratings.connectors.matchzy.progress import Progress
from ratings.corrections.kinds import Erase, announce_corrections, kind_of
from ratings.corrections.kinds.base import Effect, kinds_with_text
from ratings.corrections.requesting import audit_correction, replace_preview
from ratings.jobs.leases import BACK_IN_QUEUE, Lease, TryLater
from ratings.jobs.queue import enqueue
from ratings.ledger.match_ids import masked
from ratings.ledger.name_index import index_names
from ratings.lifecycle.searching import Found, Searched, ever_listed_in, scrubbed_bodies, scrubbed_events, search
from ratings.lifecycle.traces import Traces
from ratings.models import (
    Correction,
    Delivery,
    Entry,
    Event,
    FinalSeason,
    Flag,
    GameMap,
    Job,
    OtherName,
    Player,
    Revision,
    Upload,
)
from ratings.models.players import new_public_id
from ratings.queries.corrections import corrections_about
from ratings.transfer.imports.erased import ERASED, digests_to_keep

Kind = Correction.Kind


@dataclass(frozen=True)
class Erasure:
    owner: Owner
    key: str
    account: str
    traces: Traces
    searched: Searched
    found: Found


def prepare_for_account(organization_id: int, account: str) -> list[Erasure]:
    owners = Owner.objects.filter(organization=organization_id).order_by("id")
    return [prepare_erasure(owner, key_minter(owner.key_scope)(account), account) for owner in owners]


def prepare_erasure(owner: Owner, key: str, account: str = "") -> Erasure:
    """Search the owner's data. Call this before the transaction, where it holds up no filing."""
    searched = Searched.up_to_now(owner)
    with database.snapshot(), database.no_query_time_limit():
        traces = Traces.of(owner, key, account)
        return Erasure(owner, key, account, traces, searched, search(owner, traces, Searched()))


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
        traces = Traces.of(owner, erasure.key, erasure.account)
        # If they have gained a name or a key since the search, all of it is done again.
        found = erasure.found.joined(
            search(owner, traces, erasure.searched if traces == erasure.traces else Searched())
        )
        match_ids = _ids_that_still_hold(found.entries_by_match_id, traces)
        traces = traces.with_match_ids(match_ids.values())
        players = list(Player.objects.filter(id__in=traces.players))
        for player in players:
            player.erased_digests = player.erased_digests or digests_to_keep(owner, player)

        done = Job.objects.create(
            kind=Job.Kind.ERASE, owner=owner, state=Job.State.DONE, progress=1, finished_at=timezone.now()
        )
        named = next((player for player in players if player.key == erasure.key), None)
        reason = traces.reason(reason)
        erased = Erase().draft(owner, player=named, actor=actor, reason=reason, at=database.clock(), job=done)
        erased.save()
        audit_correction(erased)

        Upload.objects.filter(pk__in=found.uploads).delete()
        read_by_a_rebuild = [
            _forget_in_arguments(owner, traces),
            _forget_in_layouts(owner, traces),
            _forget_in_revisions(owner, traces),
            _forget_in_actors(owner, traces),
        ]
        if any(read_by_a_rebuild):
            # A rebuild that is under way could write back what it read before.
            owner.jobs.filter(kind=Job.Kind.REBUILD, state=Job.State.RUNNING).update(**BACK_IN_QUEUE)
        _forget_in_reasons(owner, traces)
        _forget_in_flags(owner, traces)
        _forget_in_logs(owner, traces)
        _forget_in_previews(owner, traces)
        _forget_in_maps(owner, traces)
        _forget_in_tags(found, traces)
        for entry_id, match_id in match_ids.items():
            Entry.objects.filter(pk=entry_id).update(match_id=masked(match_id))
        _blank(players)
        # Their key, and any match id that held it, is gone from all of the history.
        announce_corrections([erased] if players else [], Effect(changed_from=BEGINNING_OF_TIME))
    return bool(players)


def _ids_that_still_hold(entry_ids: list[int], traces: Traces) -> dict[int, str]:
    """Return these entries' match ids, without those that another erasure has masked since they were found."""
    rows = Entry.objects.filter(id__in=entry_ids).values_list("id", "match_id")
    keys = traces.unmistakable_keys
    return {pk: match_id for pk, match_id in rows if match_id and any(key in match_id for key in keys)}


def _forget_in_arguments(owner: Owner, traces: Traces) -> bool:
    """Scrub what corrections and dry runs were given. Return whether that changed a correction that is waiting."""

    def scrub(correction: Correction) -> bool:
        kind = kind_of(correction)
        before = kind.arguments()
        kind.scrub(traces)
        correction.arguments = kind.arguments()
        return correction.arguments != before

    for job in owner.jobs.filter(arguments__has_key="correction"):
        if scrub(dry_run := Correction(**job.arguments["correction"])):
            job.arguments["correction"]["arguments"] = dry_run.arguments
            job.save(update_fields=["arguments"])
    with_text = Correction.objects.filter(owner=owner, kind__in=kinds_with_text()).made_here()
    changed = [correction for correction in with_text.iterator() if scrub(correction)]
    Correction.objects.bulk_update(changed, ["arguments"], batch_size=200)
    return any(correction.job and not correction.job.finished_at for correction in changed)


def _forget_in_layouts(owner: Owner, traces: Traces) -> bool:
    """Remove their keys from each playlist's record of which player a name in a sheet means."""
    is_changed = False
    for pk, layout in owner.playlists.values_list("id", "import_layout"):
        mapping = layout.get("players", {})
        kept = {key: meant for key, meant in mapping.items() if traces.keys.isdisjoint((key, meant))}
        if kept != mapping:
            owner.playlists.filter(pk=pk).update(import_layout=layout | {"players": kept})
            is_changed = True
    return is_changed


def _forget_in_revisions(owner: Owner, traces: Traces) -> bool:
    amendments = Revision.objects.filter(playlist__in=owner.playlists.values("id")).exclude(body="")
    scrubbed = list(scrubbed_bodies(amendments, traces))
    for pk, body in scrubbed:
        Revision.objects.filter(pk=pk).update(body=body)
    return bool(scrubbed)


def _forget_in_actors(owner: Owner, traces: Traces) -> bool:
    """Return whether that changed who asked for a correction that is waiting."""
    corrections = Correction.objects.filter(owner=owner)
    waiting = _scrub(corrections.waiting(), "actor", traces.actor)
    _scrub(corrections, "actor", traces.actor)
    _scrub(FinalSeason.objects.filter(playlist__owner=owner), "actor", traces.actor)
    _scrub(RuleSet.objects.filter(playlist__owner=owner), "actor", traces.actor)
    _scrub(Flag.objects.filter(playlist__owner=owner), "resolved_by", traces.actor)
    _scrub(AuditEntry.objects.filter(organization=owner.organization_id), "actor", traces.actor)
    return waiting


def _forget_in_reasons(owner: Owner, traces: Traces) -> None:
    corrections = Correction.objects.filter(owner=owner).exclude(reason="")
    mentioning = [pk for pk, reason in corrections.values_list("pk", "reason") if traces.reason(reason) != reason]
    for batch in database.in_batches(mentioning):
        about_them = set(corrections_about(owner.pk, traces.players).filter(id__in=batch).values_list("id", flat=True))
        for correction in corrections.filter(id__in=batch):
            if correction.pk in about_them or _would_concern(correction, traces):
                corrections.filter(pk=correction.pk).update(reason=traces.reason(correction.reason))
    _scrub(corrections, "reason", traces.anybodys_text)


def _would_concern(correction: Correction, traces: Traces) -> bool:
    """Tell whether a correction names the player or an entry of theirs, though it left no mark on their record."""
    kind = kind_of(correction)
    if traces.players & kind.players(correction):
        return True
    if correction.kind in (Kind.IMPORT, Kind.SEED) and not correction.job_id:
        # Who is in a draft's file is known only from the search, which has dropped the file if they were.
        return not Upload.objects.filter(correction=correction).exists()
    entries = (Entry.objects.filter(id__in=batch) for batch in database.in_batches(kind.entries(correction)))
    return any(traces.players & ever_listed_in(entry) for batch in entries for entry in batch)


def _forget_in_flags(owner: Owner, traces: Traces) -> None:
    """Delete the flags on these players. A flag in which they were only an opponent stays, without their name."""
    flags = Flag.objects.filter(playlist__owner=owner)
    naming = Flag.objects.about(owner.pk, set(traces.players))
    flags.filter(id__in=[flag.pk for flag in naming if traces.players.intersection(flag.players)]).delete()
    _scrub(flags.filter(id__in=[flag.pk for flag in naming]), "reason", traces.reason)
    _scrub(flags.exclude(reason=""), "reason", traces.anybodys_text)


def _forget_in_logs(owner: Owner, traces: Traces) -> None:
    _scrub(AuditEntry.objects.filter(organization=owner.organization_id), "text", traces.anybodys_text)
    _scrub(owner.jobs.exclude(error=""), "error", traces.error)
    refused = RefusedRequest.objects.filter(credential__organization=owner.organization_id)
    _scrub(refused, "reason", traces.anybodys_text)
    # A receiver's answer may repeat part of what it was sent.
    Delivery.objects.filter(webhook__owner=owner, status__isnull=False).update(answer="")
    # The admin's log is searched by id, because it may hold a name that they have since changed.
    LogEntry.objects.filter(
        content_type__app_label="ratings", content_type__model="player", object_id__in=list(map(str, traces.players))
    ).update(object_repr=ERASED)


def _forget_in_previews(owner: Owner, traces: Traces) -> None:
    """Preview the drafts of files again. Only those previews quote names, and only until they are applied."""
    for upload in Upload.objects.filter(correction__owner=owner, options__has_key="file_name").defer("gzipped"):
        upload.options["file_name"] = traces.text(upload.options["file_name"])
        upload.save(update_fields=["options"])
    drafts = Correction.objects.filter(owner=owner, job=None, preview__isnull=False, kind__in=[Kind.IMPORT, Kind.SEED])
    for draft in drafts:
        replace_preview(draft)


def _forget_in_maps(owner: Owner, traces: Traces) -> None:
    for row in GameMap.objects.filter(playlist__owner=owner, state__in=GameMap.OPEN):
        progress = Progress.of(row)
        for played in progress.rounds.values():
            for side in played.sides:
                side[:] = [player for player in side if player.key not in traces.keys]
        GameMap.objects.filter(pk=row.pk).update(progress=database.as_json(progress))


def _forget_in_tags(found: Found, traces: Traces) -> None:
    for batch in database.in_batches(found.entries_by_tag):
        for pk, body in list(scrubbed_bodies(Entry.objects.filter(pk__in=batch), traces)):
            Entry.objects.filter(pk=pk).update(body=body)
    for batch in database.in_batches(found.events):
        for pk, data in list(scrubbed_events(Event.objects.filter(pk__in=batch), traces)):
            Event.objects.filter(pk=pk).update(data=data)


def _blank(players: list[Player]) -> None:
    OtherName.objects.filter(player__in=players).delete()
    for player in players:
        # The public id changes, so that no saved link leads to what is left.
        player.key = None
        player.name = ""
        player.public_id = new_public_id()
        player.save()
    index_names(player.pk for player in players)


def _scrub(rows: QuerySet[Any], field: str, scrub: Callable[[str], str]) -> bool:
    """Return whether any row changed."""
    changes = {text: scrub(text) for text in rows.order_by().values_list(field, flat=True).distinct()}
    return sum(rows.filter(**{field: old}).update(**{field: new}) for old, new in changes.items() if old != new) > 0

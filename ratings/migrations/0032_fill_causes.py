"""Every void gets its causes, every ban a row, and the previews of applied files stop quoting them."""

from collections import defaultdict
from itertools import groupby
from typing import Any

from django.db import migrations

BY_ITS_ID = ("id", 0, 0)
BY_A_FILE = ("file", 0, 0)
FIRST_UNSAVED_ID = 2**61


def give_voids_their_causes(apps: Any, schema_editor: Any) -> None:
    revisions = apps.get_model("ratings", "Revision").objects
    aliases = dict(
        apps.get_model("ratings", "Player").objects.exclude(merged_into=None).values_list("id", "merged_into")
    )
    repeats = _Repeats(apps, aliases)
    ever_voided = revisions.filter(entry__in=revisions.filter(voided=True).values("entry")).select_related("correction")
    changed = []
    for _, rows in groupby(ever_voided.order_by("entry", "added", "id").iterator(), lambda row: row.entry_id):
        causes: set[Any] = set()
        counted_until = 0
        history = list(rows)
        for revision in history:
            if revision.voided:
                # An imported history may lack the void that outlasts a restore.
                causes = _causes_after(revision, causes, aliases) or causes or {BY_ITS_ID}
            else:
                causes, counted_until = set(), revision.correction.job_id or 0
            if revision.voided and revision is history[-1]:
                causes |= repeats.of(revision, causes, counted_until)
            revision.stored_causes = sorted(causes)
        changed += history
        if len(changed) > 500:
            revisions.bulk_update(changed, ["stored_causes"], batch_size=200)
            changed = []
    revisions.bulk_update(changed, ["stored_causes"], batch_size=200)


def _causes_after(revision: Any, causes: set[Any], aliases: dict[int, int]) -> set[Any]:
    correction = revision.correction
    if revision.action:
        return {"void": causes | {BY_A_FILE}, "restore": causes - {BY_A_FILE}}.get(revision.action, causes)
    if correction.kind in ("void", "ban"):
        return causes | {_cause_of(correction)}
    if correction.kind in ("restore", "unban") and correction.player_id:
        person = aliases.get(correction.player_id, correction.player_id)
        return {cause for cause in causes if aliases.get(cause[2], cause[2]) != person}
    return causes


def _cause_of(void: Any) -> tuple[str, int, int]:
    if void.player_id:
        return "ban" if void.kind == "ban" else "player", void.pk, void.player_id
    return ("flag", _flag_of(void), 0) if void.arguments.get("matches") else BY_ITS_ID


def _flag_of(correction: Any) -> int:
    """A flag that has been deleted gets a number that no flag has."""
    return int(correction.flag_id or -correction.pk)


class _Repeats:
    """The voids that left no revision, because an entry was already voided in what counted as the same way."""

    def __init__(self, apps: Any, aliases: dict[int, int]) -> None:
        self._aliases = aliases
        self._of_entry = defaultdict(list)
        self._of_person = defaultdict(list)
        self._jobs = {}
        applied = apps.get_model("ratings", "Correction").objects.filter(added=0, job__state="done")
        for void in applied.filter(kind__in=["void", "ban"]).iterator():
            self._jobs[void.pk] = void.job_id
            if void.player_id and void.arguments.get("with_matches", True):
                self._of_person[aliases.get(void.player_id, void.player_id)].append(void)
            elif not void.player_id:
                for entry_id in void.arguments.get("matches") or [void.entry_id]:
                    self._of_entry[entry_id].append(void)

    def of(self, revision: Any, causes: set[Any], counted_until: int) -> set[Any]:
        voids = [void for void in self._of_entry.get(revision.entry_id, ()) if void.job_id > counted_until]
        for _, source, player in causes:
            for void in self._of_person.get(self._aliases.get(player, player), ()):
                if void.job_id > self._jobs.get(source, 0) and void.playlist_id in (None, revision.playlist_id):
                    voids.append(void)
        return set(map(_cause_of, voids))


def name_the_targets(apps: Any, schema_editor: Any) -> None:
    corrections = apps.get_model("ratings", "Correction")
    for correction in corrections.objects.filter(kind__in=["void", "restore", "unban"]).iterator():
        correction.arguments = _with_target(correction)
        correction.save(update_fields=["arguments"])
    for job in apps.get_model("ratings", "Job").objects.filter(arguments__correction__kind__in=["void", "restore"]):
        fields = job.arguments["correction"]
        fields["arguments"] = _with_target(corrections(pk=0, **fields))
        job.save(update_fields=["arguments"])


def _with_target(correction: Any) -> dict[str, Any]:
    old = correction.arguments
    target: dict[str, Any]
    if correction.kind == "unban":
        return {"of_ended_bans": True} if old.get("with_matches", True) else {"with_matches": False}
    if old.get("seeding"):
        target = {"type": "seeding", "seeding": old["seeding"]}
    elif old.get("matches"):
        target = {"type": "flag", "flag": _flag_of(correction), "matches": old["matches"]}
    elif correction.player_id:
        target = {"type": "player"}
    elif correction.entry and correction.entry.kind == "A":
        target = {"type": "adjustment"}
    else:
        target = {"type": "match", "every_void": True} if correction.kind == "restore" else {"type": "match"}
    return {"target": target}


def give_bans_their_rows(apps: Any, schema_editor: Any) -> None:
    players = apps.get_model("ratings", "Player").objects
    applied = apps.get_model("ratings", "Correction").objects.filter(added=0, job__state="done")
    players.exclude(merged_into=None).update(banned=False, banned_until=None)
    for person in players.filter(banned=True):
        keys = [person.pk, *players.filter(merged_into=person).values_list("id", flat=True)]
        standing: list[tuple[int, int]] = []
        for correction in applied.filter(player__in=keys, kind__in=["ban", "unban"]).order_by("job"):
            standing = [*standing, (correction.player_id, correction.pk)] if correction.kind == "ban" else []
        # A ban that came with an import has no correction.
        for player, source in standing or [(person.pk, 0)]:
            apps.get_model("ratings", "PlayerBan").objects.create(
                owner_id=person.owner_id, player_id=player, source=source, until=person.banned_until
            )


def update_previews(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("ratings", "Job").objects
    previewed = apps.get_model("ratings", "Correction").objects.exclude(preview=None)
    again: dict[str, Any] = {
        "state": "queued",
        "result": {},
        "error": "",
        "finished_at": None,
        "lease": "",
        "leased_until": 0,
    }
    jobs.filter(id__in=previewed.filter(job=None).values("preview")).update(**again)
    for job in jobs.filter(id__in=previewed.filter(kind__in=["import", "seed"]).values("preview")):
        job.result = {name: job.result[name] for name in ("playlists", "import", "seeding") if name in job.result}
        for summary in job.result.get("playlists", ()):
            for rows in {"movers", "leaders"} & summary.keys():
                summary[rows] = [row for row in summary[rows] if 0 < row["player"] < FIRST_UNSAVED_ID]
        job.save(update_fields=["result"])


class Migration(migrations.Migration):
    dependencies = [("ratings", "0031_causes")]

    operations = [
        migrations.RunPython(give_voids_their_causes),
        migrations.RunPython(name_the_targets),
        migrations.RunPython(give_bans_their_rows),
        migrations.RunPython(update_previews),
    ]

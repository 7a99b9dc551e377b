"""Tell the owners of playlists from 0.1.0 that the corrected squish may change their ratings.

Migration 0003 marks every playlist of 0.1.0 for a replay. No other playlist has that mark at this point.
"""

import json
import logging
from typing import Any

from django.db import migrations

from integrations import database

log = logging.getLogger("ladderkeep.upgrade")

NOTICE = "has a squish, and is recomputed under the corrected rule: its ratings may change"


def has_squish(playlist: Any, rule_sets: Any) -> bool:
    generation = playlist.generation
    published = rule_sets.filter(playlist=playlist, id__gte=generation.base_rule_set_id, added__lte=generation.pk)
    return any(json.loads(rule_set.settings_json)["seasonReset"] == "squish" for rule_set in published)


def announce_squishes(apps: Any, schema_editor: Any) -> None:
    playlists, rule_sets = (apps.get_model("playlists", name).objects for name in ("Playlist", "RuleSet"))
    jobs, corrections = (apps.get_model("ratings", name).objects for name in ("Job", "Correction"))
    for playlist in playlists.filter(needs_replay=True, being_deleted=False).order_by("id"):
        if not has_squish(playlist, rule_sets):
            continue
        owner = playlist.owner
        name = " / ".join(part.slug for part in (owner.organization, owner.app, owner, playlist) if part)
        log.warning(f"{name} {NOTICE}")
        # If 0.2.0 began this playlist's upgrade and was cut off, it has already made the record.
        if jobs.filter(kind="upgrade", finished_at=None, arguments__playlist=playlist.pk).exists():
            continue
        corrections.create(
            kind="recompute",
            owner=owner,
            playlist=playlist,
            actor="the upgrade",
            reason=f"The playlist {NOTICE}.",
            at=database.clock(),
            job=jobs.create(kind="upgrade", owner=owner, arguments={"playlist": playlist.pk}),
        )


class Migration(migrations.Migration):
    dependencies = [
        ("integrations", "0005_recording"),
        ("playlists", "0006_imports"),
        ("ratings", "0020_left_unfinished"),
    ]

    operations = [migrations.RunPython(announce_squishes, migrations.RunPython.noop)]

"""A win no longer lowers a division, so the playlists on which that could matter are replayed. No rating changes."""

import json
from typing import Any

from django.db import migrations
from django.db.models import F, Q


def mark_for_replay(apps: Any, schema_editor: Any) -> None:
    rule_sets = apps.get_model("playlists", "RuleSet").objects.values_list("playlist", "settings_json")
    with_divisions = {playlist for playlist, settings in rule_sets if json.loads(settings).get("divisions")}
    could_differ = Q(kind="W", score__lt=F("score_before")) | Q(held__isnull=False)
    for playlist in with_divisions:
        if apps.get_model("ratings", "Change").objects.filter(could_differ, playlist=playlist).exists():
            apps.get_model("playlists", "Playlist").objects.filter(pk=playlist).update(needs_replay=True)


class Migration(migrations.Migration):
    dependencies = [("ratings", "0034_fix_final_seasons")]

    operations = [migrations.RunPython(mark_for_replay)]

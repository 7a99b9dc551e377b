import json
from typing import Any

from django.db import migrations, models
from django.db.models import F

MODELS_WITH_A_DEVIATION = ("glicko2_team", "adaptive_team")


def add_score_column(name: str) -> migrations.RunSQL:
    """For a column that cannot be null, Django would copy SQLite's whole table."""
    return migrations.RunSQL(
        f"ALTER TABLE ratings_change ADD COLUMN {name} double precision NOT NULL DEFAULT 0",
        state_operations=[migrations.AddField("change", name, models.FloatField())],
    )


def fill_in_scores(apps: Any, schema_editor: Any) -> None:
    for playlist in apps.get_model("playlists", "Playlist").objects.select_related("rule_set"):
        deviations = 2.0 if json.loads(playlist.rule_set.settings_json)["model"] in MODELS_WITH_A_DEVIATION else 0.0
        apps.get_model("ratings", "Change").objects.filter(playlist=playlist).update(
            score=F("rating") - deviations * F("deviation"),
            score_before=F("rating_before") - deviations * F("deviation_before"),
        )


def without_help() -> list[Any]:
    fields: dict[str, Any] = {
        "peak": models.FloatField(),
        "best": models.FloatField(),
        "day_change": models.FloatField(),
        "season": models.IntegerField(),
        "form": models.CharField(max_length=5),
        "untallied": models.IntegerField(null=True),
        "seeded_in": models.IntegerField(null=True),
        "held": models.FloatField(null=True),
    }
    by_model: dict[str, Any] = {
        "rating": fields | {"score": models.FloatField()},
        "archivedrating": fields | {"score": models.FloatField()},
        "change": fields | {"figures": models.TextField(), "entry_id": models.BigIntegerField()},
    }
    return [
        migrations.AlterField(model, name, field.clone())
        for model in by_model
        for name, field in by_model[model].items()
    ]


class Migration(migrations.Migration):
    dependencies = [("playlists", "0007_plain_help"), ("ratings", "0028_fair_play")]

    operations = [
        migrations.SeparateDatabaseAndState(state_operations=without_help()),
        add_score_column("score"),
        add_score_column("score_before"),
        migrations.RunPython(fill_in_scores),
    ]

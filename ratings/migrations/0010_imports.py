from typing import Any

from django.db import migrations, models


def restate_imports(apps: Any, schema_editor: Any) -> None:
    """An import's counts move under a key of their own, and the options of one that waits take their new form."""
    for job in apps.get_model("ratings", "Job").objects.filter(kind="rebuild", result__has_key="duplicates"):
        job.result = {"import": job.result}
        job.save(update_fields=["result"])
    uploads = apps.get_model("ratings", "Upload").objects
    for pk, options in uploads.values_list("pk", "options"):
        uploads.filter(pk=pk).update(options=options | {"columns": list(options.get("columns", {}).items())})


class Migration(migrations.Migration):
    dependencies = [
        ("ratings", "0009_recording"),
    ]

    operations = [
        migrations.CreateModel(
            name="StagedPlayer",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "owner_id",
                        "generation_id",
                        "player_id",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("owner_id", models.BigIntegerField()),
                ("generation_id", models.BigIntegerField()),
                ("player_id", models.BigIntegerField()),
            ],
        ),
        migrations.AddField(
            model_name="revision",
            name="action",
            field=models.CharField(
                blank=True,
                db_default="",
                help_text="For an import's or an undoing's: void, restore or amend.",
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="correction",
            name="kind",
            field=models.CharField(
                choices=[
                    ("void", "Void"),
                    ("restore", "Restore"),
                    ("amend", "Amend"),
                    ("adjust", "Adjust"),
                    ("merge", "Merge"),
                    ("erase", "Erase"),
                    ("close", "Close season"),
                    ("calendar", "Close season on the calendar"),
                    ("rerate", "Re-rate"),
                    ("recompute", "Recompute"),
                    ("import", "Import"),
                    ("undo", "Undo an import"),
                    ("late", "Late result"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="shift",
            name="cause",
            field=models.CharField(
                blank=True,
                choices=[
                    ("void", "Void"),
                    ("restore", "Restore"),
                    ("amend", "Amend"),
                    ("adjust", "Adjust"),
                    ("merge", "Merge"),
                    ("erase", "Erase"),
                    ("close", "Close season"),
                    ("calendar", "Close season on the calendar"),
                    ("rerate", "Re-rate"),
                    ("recompute", "Recompute"),
                    ("import", "Import"),
                    ("undo", "Undo an import"),
                    ("late", "Late result"),
                ],
                help_text="Empty for a mixture.",
                max_length=10,
            ),
        ),
        migrations.RunPython(restate_imports),
    ]

from typing import Any

from django.db import migrations, models


def name_the_bans(apps: Any, schema_editor: Any) -> None:
    """A ban used to be a void with an argument, and lifting one a restore."""
    corrections = apps.get_model("ratings", "Correction").objects
    corrections.filter(kind="void", arguments__banned=True).update(kind="ban", arguments={})
    corrections.filter(kind="restore", arguments__banned=False).update(kind="unban", arguments={})


class Migration(migrations.Migration):
    dependencies = [
        ("ratings", "0021_squish_notice"),
    ]

    operations = [
        migrations.AlterField(
            model_name="correction",
            name="kind",
            field=models.CharField(
                choices=[
                    ("void", "Void"),
                    ("restore", "Restore"),
                    ("amend", "Amend"),
                    ("adjust", "Adjust"),
                    ("ban", "Ban"),
                    ("unban", "Lift a ban"),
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
                    ("ban", "Ban"),
                    ("unban", "Lift a ban"),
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
        migrations.RunPython(name_the_bans),
    ]

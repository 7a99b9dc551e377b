import time
from typing import Any

from django.db import migrations, models


def date_names(apps: Any, schema_editor: Any) -> None:
    """Nothing says when a stored name was given, so it counts as given now."""
    apps.get_model("ratings", "Player").objects.exclude(name="").update(named_at=time.time_ns() // 1000)


class Migration(migrations.Migration):
    dependencies = [
        ("ratings", "0015_entry_state"),
    ]

    operations = [
        migrations.AddField(
            model_name="player",
            name="named_at",
            field=models.BigIntegerField(
                editable=False,
                help_text="When the name was last known to be right. Older news does not replace it.",
                null=True,
            ),
        ),
        migrations.RunPython(date_names, migrations.RunPython.noop),
    ]

from typing import Any

from django.db import migrations, models
from django.db.models import F


def to_microseconds(apps: Any, schema_editor: Any) -> None:
    apps.get_model("integrations", "Nonce").objects.update(spent_at=F("spent_at") * 1_000_000)
    apps.get_model("integrations", "Usage").objects.update(seen_at=F("seen_at") * 1_000_000)


class Migration(migrations.Migration):
    dependencies = [("integrations", "0008_hosting")]

    operations = [
        migrations.AlterField(
            model_name="usage",
            name="seen_at",
            field=models.BigIntegerField(help_text="It was last used within a minute of this time."),
        ),
        migrations.RunPython(to_microseconds),
    ]

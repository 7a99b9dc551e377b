from typing import Any

from django.db import migrations, models


def mark_delivered(apps: Any, schema_editor: Any) -> None:
    apps.get_model("ratings", "Delivery").objects.filter(status__range=(200, 299)).update(outcome="delivered")


class Migration(migrations.Migration):
    dependencies = [
        ("ratings", "0017_banned_help"),
    ]

    operations = [
        migrations.AddField(
            model_name="delivery",
            name="outcome",
            field=models.CharField(
                choices=[("delivered", "Delivered"), ("failed", "Failed"), ("refused", "Refused and passed over")],
                default="failed",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="webhook",
            name="refusals",
            field=models.IntegerField(default=0, editable=False, help_text="Messages in a row that Discord refused."),
        ),
        migrations.RunPython(mark_delivered, migrations.RunPython.noop),
    ]

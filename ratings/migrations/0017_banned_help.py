from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ratings", "0016_named_at"),
    ]

    operations = [
        migrations.AlterField(
            model_name="player",
            name="banned",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="A banned player has no rank on any board. This box does not void or restore any match. To do that as well, use “Ban” or “Lift the ban” on this page.",
            ),
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("integrations", "0004_bad_nights"),
        ("ratings", "0007_traces"),
    ]

    operations = [
        migrations.AddField(
            model_name="player",
            name="banned",
            field=models.BooleanField(
                db_default=False, default=False, help_text="They have no rank on any board. Their matches still count."
            ),
        ),
        migrations.AddIndex(
            model_name="player",
            index=models.Index(condition=models.Q(("banned", True)), fields=["owner", "id"], name="banned_players"),
        ),
    ]

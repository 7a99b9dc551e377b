from django.db import migrations, models

import integrations.database.indexes


class Migration(migrations.Migration):
    dependencies = [
        ("playlists", "0004_bad_nights"),
        ("ratings", "0004_bad_nights"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="rating",
            name="board_order",
        ),
        migrations.AddIndex(
            model_name="rating",
            index=models.Index(
                condition=models.Q(("games__gte", 0)),
                fields=["playlist", "-score", "player", "last_played", "added", "retired", "games"],
                name="board_order",
            ),
        ),
        migrations.AddIndex(
            model_name="rating",
            index=integrations.database.indexes.LargeScaleIndex(
                condition=models.Q(("wins__gte", 0)), fields=["playlist", "last_played"], name="board_activity"
            ),
        ),
    ]

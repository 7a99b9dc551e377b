from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("playlists", "0007_plain_help"),
        ("ratings", "0035_wins_keep_divisions"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="archivedrating",
            index=models.Index(
                condition=models.Q(("held__isnull", False)),
                fields=["playlist", "season", "added", "held"],
                name="archived_held_divisions",
            ),
        ),
        migrations.AddIndex(
            model_name="rating",
            index=models.Index(
                condition=models.Q(("held__isnull", False)), fields=["playlist", "held"], name="held_divisions"
            ),
        ),
    ]

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("integrations", "0005_recording"),
        ("playlists", "0006_imports"),
        ("ratings", "0010_imports"),
    ]

    operations = [
        migrations.CreateModel(
            name="Feed",
            fields=[
                (
                    "owner",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="integrations.owner",
                    ),
                ),
                ("numbered", models.BigIntegerField(default=0)),
                ("pruned", models.BigIntegerField(default=0)),
                (
                    "old_since",
                    models.BigIntegerField(help_text="From when it has had events that are past keeping.", null=True),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "type",
                    models.CharField(
                        choices=[
                            ("match.rated", "A match was rated"),
                            ("player.placed", "A player finished their placement games"),
                            ("division.changed", "A player changed division"),
                            ("correction.applied", "A correction was applied"),
                            ("season.closed", "A season closed"),
                        ],
                        max_length=20,
                    ),
                ),
                ("at", models.BigIntegerField()),
                ("data", models.TextField()),
                (
                    "number",
                    models.BigIntegerField(
                        help_text="Its place in the owner's feed, given once it has committed.", null=True
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="integrations.owner",
                    ),
                ),
                (
                    "playlist",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="playlists.playlist",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["owner", "number"], name="feed_order")],
            },
        ),
    ]

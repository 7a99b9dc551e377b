import django.db.models.deletion
from django.db import migrations, models

import ratings.models.ingest


class Migration(migrations.Migration):
    dependencies = [
        ("integrations", "0005_recording"),
        ("playlists", "0006_imports"),
        ("ratings", "0012_webhooks"),
    ]

    operations = [
        migrations.CreateModel(
            name="GameMap",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "label",
                    models.CharField(help_text="What its server calls it, which need not be unique.", max_length=100),
                ),
                ("match_id", models.CharField(default=ratings.models.ingest.new_match_id, max_length=32)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("live", "In progress"),
                            ("ended", "Waiting for its last round"),
                            ("replaced", "Restarted"),
                            ("filed", "Filed"),
                            ("unrated", "Not rated"),
                        ],
                        db_index=True,
                        default="live",
                        max_length=8,
                    ),
                ),
                ("why", models.CharField(blank=True, max_length=300)),
                ("score", models.CharField(blank=True, max_length=20)),
                ("started_at", models.DateTimeField(auto_now_add=True)),
                ("heard_at", models.DateTimeField(verbose_name="last heard of")),
                (
                    "progress",
                    models.TextField(help_text="JSON: its rounds so far. Their keys and names go when it is over."),
                ),
                (
                    "credential",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="integrations.credential",
                        verbose_name="server",
                    ),
                ),
                (
                    "entry",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ratings.entry",
                    ),
                ),
                (
                    "playlist",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="playlists.playlist"
                    ),
                ),
            ],
            options={
                "verbose_name": "game server's map",
                "verbose_name_plural": "game servers' maps",
            },
        ),
    ]

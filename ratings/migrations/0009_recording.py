import django.db.models.deletion
from django.db import migrations, models

import ratings.models.recording


class Migration(migrations.Migration):
    dependencies = [
        ("playlists", "0005_sharing"),
        ("ratings", "0008_banning"),
    ]

    operations = [
        migrations.AlterField(
            model_name="correction",
            name="arguments",
            field=models.JSONField(
                default=dict, help_text="Refers to players by id alone, but for a draft's newcomers."
            ),
        ),
        migrations.CreateModel(
            name="RecordingLink",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.CharField(
                        help_text="Such as where its code hangs. Each match that it records says it.", max_length=60
                    ),
                ),
                (
                    "secret",
                    models.CharField(
                        default=ratings.models.recording.new_secret, editable=False, max_length=22, unique=True
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("revoked_at", models.DateTimeField(editable=False, null=True)),
                (
                    "playlist",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="recording_links",
                        to="playlists.playlist",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Recording",
            fields=[
                (
                    "entry",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="recording",
                        serialize=False,
                        to="ratings.entry",
                    ),
                ),
                ("actor", models.CharField(max_length=200)),
                ("at", models.DateTimeField(auto_now_add=True)),
                (
                    "playlist",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.DO_NOTHING, related_name="+", to="playlists.playlist"
                    ),
                ),
                (
                    "link",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="recordings",
                        to="ratings.recordinglink",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["link", "at"], name="recordings_of_a_link")],
            },
        ),
    ]

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("playlists", "0008_tuning"),
        ("ratings", "0036_held_divisions"),
    ]

    operations = [
        migrations.CreateModel(
            name="Tuning",
            fields=[
                (
                    "playlist",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="tuning",
                        serialize=False,
                        to="playlists.playlist",
                    ),
                ),
                ("at", models.BigIntegerField()),
                ("matches", models.IntegerField(help_text="The playlist had about this many then.")),
                ("job_id", models.BigIntegerField()),
                ("summary", models.TextField(blank=True)),
            ],
        ),
        migrations.AddField(
            model_name="archivedrating",
            name="gap",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="archivedrating",
            name="style",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="archivedrating",
            name="style_covariance",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="archivedrating",
            name="style_variance",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="change",
            name="gap",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="change",
            name="style",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="change",
            name="style_covariance",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="change",
            name="style_variance",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="rating",
            name="gap",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="rating",
            name="style",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="rating",
            name="style_covariance",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="rating",
            name="style_variance",
            field=models.FloatField(null=True),
        ),
        migrations.AlterField(
            model_name="event",
            name="type",
            field=models.CharField(
                choices=[
                    ("match.rated", "A match was rated"),
                    ("player.placed", "A player finished their placement games"),
                    ("division.changed", "A player changed division"),
                    ("player.banned", "A player was banned"),
                    ("player.unbanned", "A ban was lifted, or ended"),
                    ("correction.applied", "A correction was applied"),
                    ("season.closed", "A season closed"),
                    ("rules.tuned", "The playlist tuned its rules"),
                ],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.CharField(
                choices=[
                    ("rebuild", "Rebuild"),
                    ("sweep", "Sweep"),
                    ("preview", "Preview"),
                    ("evaluate", "Evaluate"),
                    ("tune", "Tune"),
                    ("calibrate", "Calibrate"),
                    ("review", "Review"),
                    ("prune", "Prune"),
                    ("upgrade", "Upgrade"),
                    ("delete", "Delete"),
                    ("redate", "Redate"),
                    ("flush", "Flush"),
                    ("finalize", "Finalize"),
                    ("erase", "Erase"),
                ],
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="Start",
            fields=[
                ("added", models.BigIntegerField()),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "playlist", "player", "added", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("at", models.BigIntegerField(help_text="It applies to a first match at this time or later.")),
                ("lead", models.FloatField()),
                ("deviation", models.FloatField()),
                (
                    "player",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ratings.player",
                    ),
                ),
                (
                    "playlist",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="playlists.playlist",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
    ]

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("integrations", "0006_plain_help"),
        ("playlists", "0007_plain_help"),
        ("ratings", "0027_seeds_and_final_results"),
    ]

    operations = [
        migrations.CreateModel(
            name="Flag",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("farming", "One-sided meetings"),
                            ("trading", "Wins taken in turn"),
                            ("throwing", "A run of losses"),
                            ("carrying", "Wins beside one team-mate"),
                            ("leaving", "Frequent leaving"),
                            ("underrated", "An underrated newcomer"),
                        ],
                        max_length=10,
                        verbose_name="pattern",
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "Open"), ("confirmed", "Confirmed"), ("dismissed", "Dismissed")],
                        default="open",
                        max_length=9,
                    ),
                ),
                ("players", models.JSONField(help_text="These are the ids of the players whose run it is.")),
                ("others", models.JSONField(help_text="These are the ids of their opponents or team-mates in it.")),
                ("steps", models.JSONField(help_text="These are its matches, as the first player had them.")),
                ("figures", models.JSONField(help_text="Each kind has its own, for its sentence.")),
                ("first_at", models.BigIntegerField()),
                ("last_at", models.BigIntegerField()),
                ("evidence", models.FloatField()),
                (
                    "rarity",
                    models.FloatField(help_text="Chance gives such a run less often than once in e to this power."),
                ),
                ("points", models.FloatField(help_text="The first player's rating moved this much in its matches.")),
                ("severity", models.BigIntegerField(help_text="The queue is ordered by this.")),
                ("resolved_by", models.CharField(blank=True, max_length=200)),
                ("resolved_at", models.DateTimeField(null=True)),
                ("reason", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="RatingMove",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "job_id", "playlist", "player", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "job_id",
                    models.BigIntegerField(
                        help_text="Corrections that are applied together share the last of their jobs."
                    ),
                ),
                ("before", models.FloatField(null=True)),
                ("after", models.FloatField(null=True)),
                ("division_before", models.TextField(null=True)),
                ("division", models.TextField(null=True)),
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
            ],
        ),
        migrations.CreateModel(
            name="Review",
            fields=[
                (
                    "playlist",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="review",
                        serialize=False,
                        to="playlists.playlist",
                    ),
                ),
                (
                    "through",
                    models.BigIntegerField(
                        default=-4611686018427387904, help_text="Matches up to this time have been seen."
                    ),
                ),
                (
                    "changed_from",
                    models.BigIntegerField(help_text="Corrections have since changed the ledger from here.", null=True),
                ),
                ("matches", models.IntegerField(default=0, help_text="The last review read this many matches.")),
                (
                    "weeks",
                    models.JSONField(default=list, help_text="These are the tallies of the latest weeks with a match."),
                ),
                ("reviewed_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.AddField(
            model_name="player",
            name="banned_until",
            field=models.BigIntegerField(editable=False, help_text="This is null for a ban without an end.", null=True),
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
                    ("dry-run", "Dry Run"),
                    ("evaluate", "Evaluate"),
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
        migrations.AlterField(
            model_name="player",
            name="banned",
            field=models.BooleanField(
                db_default=False, default=False, help_text="A banned player has no rank on any board."
            ),
        ),
        migrations.AddIndex(
            model_name="player",
            index=models.Index(
                condition=models.Q(("banned_until__isnull", False)), fields=["banned_until"], name="bans_that_end"
            ),
        ),
        migrations.AddField(
            model_name="flag",
            name="playlist",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="flags",
                to="playlists.playlist",
            ),
        ),
        migrations.AddField(
            model_name="correction",
            name="flag",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="corrections", to="ratings.flag"
            ),
        ),
        migrations.AddIndex(
            model_name="flag",
            index=models.Index(fields=["playlist", "state", "-severity", "id"], name="review_queue"),
        ),
    ]

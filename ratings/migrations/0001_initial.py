import django.db.models.deletion
from django.db import migrations, models

import integrations.database
import ratings.models.players


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("integrations", "0001_initial"),
        ("playlists", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Correction",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("void", "Void"),
                            ("restore", "Restore"),
                            ("amend", "Amend"),
                            ("adjust", "Adjust"),
                            ("merge", "Merge"),
                            ("erase", "Erase"),
                            ("close", "Close season"),
                            ("calendar", "Close season on the calendar"),
                            ("rerate", "Re-rate"),
                            ("recompute", "Recompute"),
                            ("import", "Import"),
                        ],
                        max_length=10,
                    ),
                ),
                ("arguments", models.JSONField(default=dict, help_text="Refers to players by id alone.")),
                ("actor", models.CharField(max_length=200, verbose_name="by")),
                ("reason", models.TextField(blank=True)),
                ("at", models.BigIntegerField(default=0)),
                (
                    "added",
                    models.BigIntegerField(default=0, help_text="Not 0 for one that came with an imported history."),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="corrections",
                        to="integrations.owner",
                        verbose_name="app or server",
                    ),
                ),
                (
                    "playlist",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="corrections",
                        to="playlists.playlist",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Calibration",
            fields=[
                (
                    "playlist",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="calibration",
                        serialize=False,
                        to="playlists.playlist",
                    ),
                ),
                (
                    "base_rule_set_id",
                    models.BigIntegerField(help_text="A re-rating changes this, and makes the fit meaningless."),
                ),
                ("generation_id", models.BigIntegerField()),
                ("through", models.BigIntegerField(help_text="The fit saw matches up to this time.")),
                ("matches", models.IntegerField()),
                ("confidence", models.FloatField()),
                ("size_advantage", models.FloatField()),
                ("fitted_at", models.DateTimeField(auto_now=True)),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("confidence__gte", 0)), name="confidence_never_flips")
                ],
            },
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "correction",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="upload",
                        serialize=False,
                        to="ratings.correction",
                    ),
                ),
                ("gzipped", models.BinaryField()),
                ("options", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.BigIntegerField()),
                ("kind", models.CharField(choices=[("M", "Match"), ("S", "Close"), ("A", "Adjustment")], max_length=1)),
                ("match_id", integrations.database.IdentifierField(max_length=128, null=True)),
                ("body", models.TextField(help_text="JSON: a Result or an Adjustment.")),
                ("added", models.BigIntegerField()),
                (
                    "correction",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ratings.correction",
                    ),
                ),
                (
                    "playlist",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="entries",
                        to="playlists.playlist",
                    ),
                ),
                (
                    "rule_set",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="playlists.ruleset",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="correction",
            name="entry",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name="+", to="ratings.entry"
            ),
        ),
        migrations.CreateModel(
            name="Match",
            fields=[],
            options={
                "verbose_name_plural": "matches",
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("ratings.entry",),
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("rebuild", "Rebuild"),
                            ("sweep", "Sweep"),
                            ("preview", "Preview"),
                            ("evaluate", "Evaluate"),
                            ("calibrate", "Calibrate"),
                            ("prune", "Prune"),
                            ("erase", "Erase"),
                        ],
                        max_length=10,
                    ),
                ),
                ("arguments", models.JSONField(default=dict)),
                (
                    "key",
                    models.CharField(
                        help_text="Lets only one of several servers schedule a run.", max_length=100, null=True
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("queued", "Queued"), ("running", "Running"), ("done", "Done"), ("failed", "Failed")],
                        default="queued",
                        max_length=7,
                    ),
                ),
                ("progress", models.FloatField(default=0)),
                ("result", models.JSONField(default=dict)),
                ("error", models.TextField(blank=True)),
                ("attempts", models.IntegerField(default=0)),
                ("lease", models.CharField(blank=True, max_length=32)),
                ("leased_until", models.BigIntegerField(default=0)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="integrations.owner",
                        verbose_name="app or server",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="correction",
            name="job",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="corrections", to="ratings.job"
            ),
        ),
        migrations.AddField(
            model_name="correction",
            name="preview",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="ratings.job"
            ),
        ),
        migrations.CreateModel(
            name="Player",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", integrations.database.IdentifierField(max_length=64, null=True)),
                ("name", models.CharField(blank=True, max_length=64)),
                (
                    "public_id",
                    models.CharField(default=ratings.models.players.new_public_id, editable=False, max_length=16),
                ),
                (
                    "hidden",
                    models.BooleanField(
                        default=False, help_text="Public pages keep their place but not their name or page."
                    ),
                ),
                (
                    "merged_into",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="aliases",
                        to="ratings.player",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="players",
                        to="integrations.owner",
                        verbose_name="app or server",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="correction",
            name="player",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name="+", to="ratings.player"
            ),
        ),
        migrations.CreateModel(
            name="ClearedRating",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "playlist", "player", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "playlist",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="playlists.playlist",
                    ),
                ),
                (
                    "player",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ratings.player",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                ("rating", models.FloatField()),
                ("deviation", models.FloatField()),
                ("volatility", models.FloatField()),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "generation",
                        "player",
                        "at",
                        "entry_id",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("at", models.BigIntegerField()),
                ("entry_id", models.BigIntegerField(help_text="0 for a close on the calendar, which needs no entry.")),
                ("rating_before", models.FloatField()),
                ("deviation_before", models.FloatField()),
                ("volatility_before", models.FloatField()),
                ("season", models.IntegerField()),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("W", "Win"),
                            ("L", "Loss"),
                            ("D", "Draw"),
                            ("U", "Unrated"),
                            ("S", "Reset"),
                            ("A", "Adjustment"),
                        ],
                        max_length=1,
                    ),
                ),
                ("figures", models.TextField(help_text="JSON: what the engine made the change from.")),
                (
                    "generation",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="playlists.generation",
                    ),
                ),
                (
                    "rule_set",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="playlists.ruleset",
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
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ArchivedRating",
            fields=[
                ("rating", models.FloatField()),
                ("deviation", models.FloatField()),
                ("volatility", models.FloatField()),
                ("score", models.FloatField(help_text="What the board orders by.")),
                ("peak", models.FloatField(help_text="The best rating since the last reset.")),
                ("best", models.FloatField(help_text="The best rating ever.")),
                ("day_change", models.FloatField(help_text="The sum of the changes on their latest day of play.")),
                ("last_played", models.BigIntegerField()),
                ("games", models.IntegerField()),
                ("season_games", models.IntegerField()),
                ("wins", models.IntegerField()),
                ("losses", models.IntegerField()),
                ("draws", models.IntegerField()),
                ("form", models.CharField(help_text="The latest outcomes, oldest first.", max_length=5)),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "player", "generation", "season", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("season", models.IntegerField()),
                (
                    "generation",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="playlists.generation",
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
            name="Rating",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("rating", models.FloatField()),
                ("deviation", models.FloatField()),
                ("volatility", models.FloatField()),
                ("score", models.FloatField(help_text="What the board orders by.")),
                ("peak", models.FloatField(help_text="The best rating since the last reset.")),
                ("best", models.FloatField(help_text="The best rating ever.")),
                ("day_change", models.FloatField(help_text="The sum of the changes on their latest day of play.")),
                ("last_played", models.BigIntegerField()),
                ("games", models.IntegerField()),
                ("season_games", models.IntegerField()),
                ("wins", models.IntegerField()),
                ("losses", models.IntegerField()),
                ("draws", models.IntegerField()),
                ("form", models.CharField(help_text="The latest outcomes, oldest first.", max_length=5)),
                (
                    "generation",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="playlists.generation",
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
            name="Revision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("voided", models.BooleanField()),
                ("body", models.TextField(blank=True, help_text="The amended Result, or empty for the one filed.")),
                ("added", models.BigIntegerField()),
                (
                    "correction",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="revisions",
                        to="ratings.correction",
                    ),
                ),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.DO_NOTHING, related_name="revisions", to="ratings.entry"
                    ),
                ),
                (
                    "playlist",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="revisions", to="playlists.playlist"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Season",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "generation", "number", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("number", models.IntegerField()),
                ("opened_at", models.BigIntegerField()),
                ("closed_at", models.BigIntegerField()),
                ("matches", models.IntegerField()),
                (
                    "generation",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="playlists.generation",
                    ),
                ),
                (
                    "rule_set",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="playlists.ruleset",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(fields=["playlist", "at", "id"], name="ledger_order"),
        ),
        migrations.AddConstraint(
            model_name="entry",
            constraint=models.UniqueConstraint(fields=("playlist", "match_id"), name="one_match_an_id"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(condition=models.Q(("finished_at", None)), fields=["id"], name="unfinished_jobs"),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(fields=("key",), name="one_job_a_key"),
        ),
        migrations.AddIndex(
            model_name="player",
            index=models.Index(
                condition=models.Q(("merged_into__isnull", False)), fields=["merged_into"], name="aliases"
            ),
        ),
        migrations.AddConstraint(
            model_name="player",
            constraint=models.UniqueConstraint(fields=("owner", "key"), name="one_player_a_key"),
        ),
        migrations.AddConstraint(
            model_name="player",
            constraint=models.UniqueConstraint(fields=("public_id",), name="one_player_a_public_id"),
        ),
        migrations.AddIndex(
            model_name="archivedrating",
            index=models.Index(fields=["generation", "season", "-score", "player", "games"], name="archive_order"),
        ),
        migrations.AddIndex(
            model_name="rating",
            index=models.Index(
                condition=models.Q(("games__gte", 0)),
                fields=["generation", "-score", "player", "games"],
                name="board_order",
            ),
        ),
        migrations.AddConstraint(
            model_name="rating",
            constraint=models.UniqueConstraint(fields=("generation", "player"), name="one_rating_a_player"),
        ),
    ]

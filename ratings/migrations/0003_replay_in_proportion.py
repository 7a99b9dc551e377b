from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def mark_for_replay(apps: Any, schema_editor: Any) -> None:
    apps.get_model("playlists", "Playlist").objects.update(needs_replay=True)


class Migration(migrations.Migration):
    dependencies = [
        ("playlists", "0003_replay_in_proportion"),
        ("ratings", "0002_guessable_names"),
    ]

    operations = [
        # Their keys change, and a history row gains values that only a replay can give.
        *(migrations.DeleteModel(name) for name in ("Change", "Rating", "ArchivedRating", "Season")),
        migrations.RemoveField(
            model_name="calibration",
            name="generation_id",
        ),
        migrations.AddField(
            model_name="calibration",
            name="corrected",
            field=models.BigIntegerField(default=0, help_text="Its generation's count of corrected entries."),
        ),
        migrations.AddField(
            model_name="revision",
            name="moved_from",
            field=models.BigIntegerField(help_text="The match's time until this amendment gave it another.", null=True),
        ),
        migrations.AddField(
            model_name="correction",
            name="latest_entry_id",
            field=models.BigIntegerField(default=2**62, help_text="The last that was on record at the request."),
        ),
        migrations.AlterField(
            model_name="clearedrating",
            name="player",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="ratings.player",
            ),
        ),
        migrations.AlterField(
            model_name="correction",
            name="kind",
            field=models.CharField(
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
                    ("late", "Late result"),
                ],
                max_length=10,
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
                    ("calibrate", "Calibrate"),
                    ("prune", "Prune"),
                    ("upgrade", "Upgrade"),
                    ("delete", "Delete"),
                    ("erase", "Erase"),
                ],
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="RewrittenPlayer",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "generation", "player", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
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
            name="Season",
            fields=[
                ("added", models.BigIntegerField()),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "playlist", "number", "added", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("number", models.IntegerField()),
                ("opened_at", models.BigIntegerField()),
                ("closed_at", models.BigIntegerField()),
                (
                    "entry_id",
                    models.BigIntegerField(
                        help_text="Its close's place among entries of that instant: 0 on the calendar."
                    ),
                ),
                ("matches", models.IntegerField()),
                (
                    "reset",
                    models.CharField(
                        choices=[
                            ("none", "none"),
                            ("squish", "squish"),
                            ("few_regulars", "few_regulars"),
                            ("equal_regulars", "equal_regulars"),
                            ("mostly_guests", "mostly_guests"),
                        ],
                        max_length=16,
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
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ArchivedRating",
            fields=[
                ("added", models.BigIntegerField()),
                ("rating", models.FloatField()),
                ("deviation", models.FloatField()),
                ("volatility", models.FloatField()),
                ("peak", models.FloatField(help_text="The best rating since the last reset.")),
                ("best", models.FloatField(help_text="The best rating ever.")),
                ("day_change", models.FloatField(help_text="The sum of the changes on their latest day of play.")),
                ("last_played", models.BigIntegerField()),
                ("games", models.IntegerField()),
                ("wins", models.IntegerField()),
                ("losses", models.IntegerField()),
                (
                    "season",
                    models.IntegerField(
                        help_text="The season of their latest change, which the next three count within."
                    ),
                ),
                ("season_games", models.IntegerField()),
                ("season_wins", models.IntegerField()),
                ("season_losses", models.IntegerField()),
                ("form", models.CharField(help_text="The latest outcomes, oldest first.", max_length=5)),
                ("score", models.FloatField(help_text="What the board orders by.")),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "player",
                        "playlist",
                        "season",
                        "added",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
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
                "indexes": [
                    models.Index(
                        fields=["playlist", "season", "added", "-score", "player", "games"], name="archive_order"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                ("added", models.BigIntegerField()),
                ("rating", models.FloatField()),
                ("deviation", models.FloatField()),
                ("volatility", models.FloatField()),
                ("peak", models.FloatField(help_text="The best rating since the last reset.")),
                ("best", models.FloatField(help_text="The best rating ever.")),
                ("day_change", models.FloatField(help_text="The sum of the changes on their latest day of play.")),
                ("last_played", models.BigIntegerField()),
                ("games", models.IntegerField()),
                ("wins", models.IntegerField()),
                ("losses", models.IntegerField()),
                (
                    "season",
                    models.IntegerField(
                        help_text="The season of their latest change, which the next three count within."
                    ),
                ),
                ("season_games", models.IntegerField()),
                ("season_wins", models.IntegerField()),
                ("season_losses", models.IntegerField()),
                ("form", models.CharField(help_text="The latest outcomes, oldest first.", max_length=5)),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "playlist",
                        "player",
                        "at",
                        "entry_id",
                        "added",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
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
                ("at", models.BigIntegerField()),
                ("entry_id", models.BigIntegerField(help_text="0 for a close on the calendar, which needs no entry.")),
                ("rating_before", models.FloatField()),
                ("deviation_before", models.FloatField()),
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
                "indexes": [
                    models.Index(
                        condition=models.Q(("season_games", 1)), fields=["playlist", "season"], name="season_players"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Rating",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("added", models.BigIntegerField()),
                ("rating", models.FloatField()),
                ("deviation", models.FloatField()),
                ("volatility", models.FloatField()),
                ("peak", models.FloatField(help_text="The best rating since the last reset.")),
                ("best", models.FloatField(help_text="The best rating ever.")),
                ("day_change", models.FloatField(help_text="The sum of the changes on their latest day of play.")),
                ("last_played", models.BigIntegerField()),
                ("games", models.IntegerField()),
                ("wins", models.IntegerField()),
                ("losses", models.IntegerField()),
                (
                    "season",
                    models.IntegerField(
                        help_text="The season of their latest change, which the next three count within."
                    ),
                ),
                ("season_games", models.IntegerField()),
                ("season_wins", models.IntegerField()),
                ("season_losses", models.IntegerField()),
                ("form", models.CharField(help_text="The latest outcomes, oldest first.", max_length=5)),
                ("score", models.FloatField(help_text="What the board orders by.")),
                (
                    "retired",
                    models.BigIntegerField(help_text="The first generation that no longer sees it.", null=True),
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
                "indexes": [
                    models.Index(
                        condition=models.Q(("games__gte", 0)),
                        fields=["playlist", "-score", "player", "games", "added", "retired"],
                        name="board_order",
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("playlist", "player", "added"), name="one_rating_a_player")
                ],
            },
        ),
        migrations.RunPython(mark_for_replay),
    ]

from typing import Any

import django.db.models.deletion
from django.db import migrations, models

from integrations.database import load_rows
from ratings.ledger.revisions import struck_players


def note_struck_seats(apps: Any, schema_editor: Any) -> None:
    revisions, last = apps.get_model("ratings", "Revision").objects.select_related("entry").order_by("id"), 0
    while some := list(revisions.filter(id__gt=last)[:2000]):
        rows = [
            (each.playlist_id, player, each.entry.at, each.entry_id, each.pk, each.added)
            for each in some
            for player in struck_players(each.entry.body, each.body, voided=each.voided)
        ]
        load_rows("ratings_struckseat", ["playlist_id", "player_id", "at", "entry_id", "revision_id", "added"], rows)
        last = some[-1].pk


class Migration(migrations.Migration):
    dependencies = [
        ("playlists", "0004_bad_nights"),
        ("ratings", "0006_name_search"),
    ]

    operations = [
        migrations.CreateModel(
            name="Shift",
            fields=[
                ("added", models.BigIntegerField()),
                ("at", models.BigIntegerField()),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "playlist", "player", "added", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("before", models.FloatField()),
                ("after", models.FloatField()),
                (
                    "cause",
                    models.CharField(
                        blank=True,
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
                        help_text="Empty for a mixture.",
                        max_length=10,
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
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="StruckSeat",
            fields=[
                ("added", models.BigIntegerField()),
                ("at", models.BigIntegerField()),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "playlist",
                        "player",
                        "at",
                        "entry_id",
                        "revision",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("entry_id", models.BigIntegerField()),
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
                (
                    "revision",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ratings.revision",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.RunPython(note_struck_seats),
    ]

from collections import defaultdict
from typing import Any

import django.db.models.deletion
from django.db import migrations, models

import integrations.database.fields
from integrations.database import load_rows
from ratings.models.names import fold, public_name, search_terms


def index_names(apps: Any, schema_editor: Any) -> None:
    players = apps.get_model("ratings", "Player").objects
    merged_keys = defaultdict(list)
    for person, key in players.filter(merged_into__isnull=False).values_list("merged_into", "key"):
        merged_keys[person].append(key)
    named, last = players.exclude(name="").order_by("id").values_list("id", "owner", "key", "name"), 0
    with schema_editor.connection.cursor() as cursor:
        while some := list(named.filter(id__gt=last)[:5000]):
            cursor.executemany(
                "UPDATE ratings_player SET public_name = %s, search_name = %s WHERE id = %s",
                [
                    (public_name(name, filter(None, [key, *merged_keys.get(pk, ())])), fold(name), pk)
                    for pk, _, key, name in some
                ],
            )
            terms = [(owner, pk, *term) for pk, owner, _, name in some for term in search_terms(name).items()]
            load_rows("ratings_nameterm", ["owner_id", "player_id", "term", "is_whole"], terms)
            last = some[-1][0]


class Migration(migrations.Migration):
    dependencies = [
        ("integrations", "0004_bad_nights"),
        ("ratings", "0005_inactivity"),
    ]

    operations = [
        migrations.AddField(
            model_name="player",
            name="public_name",
            field=models.CharField(db_default="", editable=False, help_text="Empty if pages mask it.", max_length=64),
        ),
        migrations.AddField(
            model_name="player",
            name="search_name",
            field=models.TextField(db_default="", editable=False),
        ),
        migrations.AlterField(
            model_name="player",
            name="hidden",
            field=models.BooleanField(
                default=False, help_text="The pages and the API keep their place, but not their name."
            ),
        ),
        migrations.CreateModel(
            name="NameTerm",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "owner",
                        "term",
                        "is_whole",
                        "player",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("term", integrations.database.fields.IdentifierField(max_length=24)),
                ("is_whole", models.BooleanField()),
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
                    "player",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ratings.player",
                    ),
                ),
            ],
        ),
        migrations.RunPython(index_names),
    ]

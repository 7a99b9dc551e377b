from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def copy_states(apps: Any, schema_editor: Any) -> None:
    entries = apps.get_model("ratings", "Entry").objects
    revisions = apps.get_model("ratings", "Revision").objects
    for playlist_id, generation_id in apps.get_model("playlists", "Playlist").objects.values_list("id", "generation"):
        published = revisions.filter(entry=models.OuterRef("pk"), added__lte=generation_id)
        latest = published.order_by("-added", "-id").values("voided")[:1]
        revised = entries.filter(id__in=revisions.filter(playlist=playlist_id).values("entry"))
        revised.alias(voided=models.Subquery(latest)).filter(voided=True).update(state="V")


class Migration(migrations.Migration):
    dependencies = [
        ("playlists", "0006_imports"),
        ("ratings", "0014_vowel_marks"),
    ]

    operations = [
        migrations.AddField(
            model_name="entry",
            name="state",
            field=models.CharField(
                choices=[("C", "Counts"), ("U", "Unsettled"), ("V", "Voided")], db_default="C", max_length=1
            ),
        ),
        migrations.AlterField(
            model_name="revision",
            name="entry",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="revisions",
                to="ratings.entry",
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(state__lt="V"),
                fields=["playlist", "at", "id"],
                name="entries_not_voided",
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(condition=models.Q(("state", "U")), fields=["playlist"], name="unsettled_entries"),
        ),
        migrations.AddIndex(
            model_name="revision",
            index=models.Index(fields=["entry", "added", "id"], name="revisions_of_an_entry"),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(state__gt="C"), fields=["playlist", "at", "id"], name="entries_perhaps_voided"
            ),
        ),
        migrations.AddIndex(
            model_name="revision",
            index=models.Index(condition=~models.Q(body=""), fields=["playlist", "entry"], name="amendments"),
        ),
        migrations.RunPython(copy_states, migrations.RunPython.noop),
    ]

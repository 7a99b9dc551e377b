import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("integrations", "0009_microseconds"),
        ("playlists", "0007_plain_help"),
        ("ratings", "0030_job_results"),
    ]

    operations = [
        migrations.CreateModel(
            name="OtherName",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "player", "name", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("name", models.CharField(max_length=64)),
                (
                    "player",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="other_names",
                        to="ratings.player",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="integrations.owner",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PlayerBan",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("source", models.BigIntegerField(help_text="This is the id of the correction that banned them.")),
                ("until", models.BigIntegerField(db_index=True, null=True)),
                (
                    "player",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ratings.player",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="integrations.owner"
                    ),
                ),
            ],
        ),
        migrations.RemoveIndex(
            model_name="player",
            name="bans_that_end",
        ),
        migrations.AddField(
            model_name="revision",
            name="stored_causes",
            field=models.JSONField(default=list, help_text="These are the causes that void the entry now."),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("match_id", None)), fields=["correction"], name="entries_of_a_correction"
            ),
        ),
        migrations.AddIndex(
            model_name="player",
            index=models.Index(condition=models.Q(("hidden", True)), fields=["owner", "id"], name="hidden_players"),
        ),
    ]

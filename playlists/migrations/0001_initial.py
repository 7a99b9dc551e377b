import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("integrations", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Generation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "horizon",
                    models.BigIntegerField(
                        default=-4611686018427387904, help_text="Calendar boundaries up to here have been applied."
                    ),
                ),
                ("season", models.PositiveIntegerField(default=1, help_text="The number of the open season.")),
            ],
        ),
        migrations.CreateModel(
            name="Playlist",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("slug", models.CharField(max_length=64, verbose_name="id")),
                ("name", models.CharField(max_length=120)),
                ("game", models.CharField(blank=True, max_length=64)),
                (
                    "teams",
                    models.PositiveSmallIntegerField(
                        default=2,
                        validators=[
                            django.core.validators.MinValueValidator(2),
                            django.core.validators.MaxValueValidator(64),
                        ],
                    ),
                ),
                (
                    "team_size",
                    models.PositiveSmallIntegerField(
                        default=1,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(64),
                        ],
                    ),
                ),
                ("published", models.BooleanField(default=False, help_text="Lets anybody read this playlist's pages.")),
                (
                    "declared",
                    models.JSONField(
                        default=dict, editable=False, help_text="What a lobby last sent to rating/define."
                    ),
                ),
                (
                    "sealed_at",
                    models.BigIntegerField(
                        default=-4611686018427387904, editable=False, help_text="Every new filing is dated after this."
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "generation",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="playlists.generation",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="playlists",
                        to="integrations.owner",
                        verbose_name="app or server",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="generation",
            name="playlist",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="generations", to="playlists.playlist"
            ),
        ),
        migrations.CreateModel(
            name="RuleSet",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("version", models.PositiveIntegerField()),
                ("settings_json", models.TextField()),
                (
                    "since",
                    models.BigIntegerField(
                        help_text="Microseconds. Settles which version a calendar boundary falls under."
                    ),
                ),
                ("added", models.BigIntegerField(default=0, help_text="The first generation that may use it.")),
                ("actor", models.CharField(max_length=200)),
                (
                    "playlist",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="rule_sets", to="playlists.playlist"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="playlist",
            name="rule_set",
            field=models.ForeignKey(
                editable=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name="+", to="playlists.ruleset"
            ),
        ),
        migrations.AddField(
            model_name="generation",
            name="base_rule_set",
            field=models.ForeignKey(
                help_text="Stands in for all earlier versions.",
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="playlists.ruleset",
            ),
        ),
        migrations.AddConstraint(
            model_name="ruleset",
            constraint=models.UniqueConstraint(fields=("playlist", "version"), name="one_rule_set_a_version"),
        ),
        migrations.AddConstraint(
            model_name="playlist",
            constraint=models.UniqueConstraint(fields=("owner", "slug"), name="one_playlist_an_id"),
        ),
    ]

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("playlists", "0006_imports"),
    ]

    operations = [
        migrations.AlterField(
            model_name="generation",
            name="base_rule_set",
            field=models.ForeignKey(
                help_text="These rules replace all earlier versions.",
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="playlists.ruleset",
            ),
        ),
        migrations.AlterField(
            model_name="generation",
            name="corrected",
            field=models.BigIntegerField(
                default=0, help_text="Corrections have added or changed this many entries so far."
            ),
        ),
        migrations.AlterField(
            model_name="generation",
            name="season",
            field=models.PositiveIntegerField(default=1, help_text="This is the number of the open season."),
        ),
        migrations.AlterField(
            model_name="playlist",
            name="declared",
            field=models.JSONField(default=dict, editable=False, help_text="A lobby last sent this to rating/define."),
        ),
        migrations.AlterField(
            model_name="playlist",
            name="import_layout",
            field=models.JSONField(
                default=dict, editable=False, help_text="Its last sheet was read with these options."
            ),
        ),
        migrations.AlterField(
            model_name="playlist",
            name="published",
            field=models.BooleanField(default=False, help_text="Anybody can read this playlist's pages."),
        ),
        migrations.AlterField(
            model_name="playlist",
            name="unlisted_key",
            field=models.CharField(
                editable=False,
                help_text="Anybody who has this secret can read the pages.",
                max_length=22,
                null=True,
                unique=True,
            ),
        ),
        migrations.AlterField(
            model_name="ruleset",
            name="added",
            field=models.BigIntegerField(default=0, help_text="This is the first generation that may use it."),
        ),
        migrations.AlterField(
            model_name="ruleset",
            name="since",
            field=models.BigIntegerField(help_text="Seasons that end after this microsecond use these rules."),
        ),
        migrations.AlterField(
            model_name="ruleset",
            name="supersedes",
            field=models.BigIntegerField(help_text="This is a copy of that version, made by a re-rating.", null=True),
        ),
    ]

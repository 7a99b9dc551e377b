from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("playlists", "0003_replay_in_proportion"),
    ]

    operations = [
        migrations.AddField(
            model_name="ruleset",
            name="supersedes",
            field=models.BigIntegerField(
                help_text="A version from before a re-rating that lives on as this.", null=True
            ),
        ),
    ]

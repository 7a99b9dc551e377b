from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("playlists", "0002_guessable_names"),
    ]

    operations = [
        migrations.AddField(
            model_name="generation",
            name="corrected",
            field=models.BigIntegerField(
                default=0, help_text="How many entries corrections have added or changed so far."
            ),
        ),
        migrations.AddField(
            model_name="generation",
            name="replayed_from",
            field=models.BigIntegerField(
                default=-4611686018427387904, help_text="It replaces all that was derived from this time on."
            ),
        ),
        migrations.AddField(
            model_name="playlist",
            name="being_deleted",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="playlist",
            name="needs_replay",
            field=models.BooleanField(default=False, editable=False, help_text="An upgrade has dropped its ratings."),
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("playlists", "0004_bad_nights"),
    ]

    operations = [
        migrations.AddField(
            model_name="playlist",
            name="unlisted_key",
            field=models.CharField(
                editable=False, help_text="Lets whoever has it read them too.", max_length=22, null=True, unique=True
            ),
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("playlists", "0005_sharing"),
    ]

    operations = [
        migrations.AddField(
            model_name="playlist",
            name="import_layout",
            field=models.JSONField(default=dict, editable=False, help_text="How its last sheet was read."),
        ),
    ]

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("playlists", "0001_initial"),
    ]

    operations = [
        migrations.RenameField(
            model_name="playlist",
            old_name="sealed_at",
            new_name="watermark",
        ),
    ]

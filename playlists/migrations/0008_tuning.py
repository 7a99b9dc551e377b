from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("playlists", "0007_plain_help"),
    ]

    operations = [
        migrations.AddField(
            model_name="ruleset",
            name="reason",
            field=models.TextField(blank=True, db_default="", help_text="It is given if the settings came from a fit."),
        ),
    ]

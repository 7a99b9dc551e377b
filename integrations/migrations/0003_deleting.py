from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("integrations", "0002_guessable_names"),
    ]

    operations = [
        migrations.AddField(
            model_name="organization",
            name="being_deleted",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="owner",
            name="being_deleted",
            field=models.BooleanField(default=False, editable=False),
        ),
    ]

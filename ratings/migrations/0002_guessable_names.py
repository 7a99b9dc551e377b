from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("integrations", "0002_guessable_names"),
        ("ratings", "0001_initial"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="player",
            index=models.Index(
                condition=models.Q(("merged_into__isnull", False)), fields=["owner"], name="aliases_of_an_owner"
            ),
        ),
    ]

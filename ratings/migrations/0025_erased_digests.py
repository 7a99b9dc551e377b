from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ratings", "0024_replaced_imports"),
    ]

    operations = [
        migrations.AddField(
            model_name="player",
            name="erased_digests",
            field=models.JSONField(
                editable=False, help_text="An import recognizes an erased player's keys and names by these.", null=True
            ),
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ratings", "0018_delivery_outcomes"),
    ]

    operations = [
        migrations.AddField(
            model_name="webhook",
            name="stuck_on",
            field=models.BigIntegerField(
                editable=False, help_text="The number of the event that is failing.", null=True
            ),
        ),
        migrations.AlterField(
            model_name="delivery",
            name="outcome",
            field=models.CharField(
                choices=[
                    ("delivered", "Delivered"),
                    ("failed", "Failed"),
                    ("refused", "Refused and passed over"),
                    ("skipped", "Skipped"),
                ],
                default="failed",
                max_length=10,
            ),
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("integrations", "0003_deleting"),
    ]

    operations = [
        migrations.AddField(
            model_name="installation",
            name="probed_at",
            field=models.BigIntegerField(default=0, help_text="Rewritten by the health check, to see that it can be."),
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("integrations", "0001_initial"),
    ]

    operations = [
        migrations.RenameField(
            model_name="usage",
            old_name="leased",
            new_name="reserved",
        ),
        migrations.AlterField(
            model_name="usage",
            name="seen_at",
            field=models.BigIntegerField(
                help_text="Unix seconds of the latest reservation: the last contact, to a minute."
            ),
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ratings", "0019_stuck_deliveries"),
    ]

    operations = [
        migrations.AlterField(
            model_name="gamemap",
            name="state",
            field=models.CharField(
                choices=[
                    ("live", "In progress"),
                    ("ended", "Waiting for its last round"),
                    ("replaced", "Left unfinished"),
                    ("filed", "Filed"),
                    ("unrated", "Not rated"),
                ],
                db_index=True,
                default="live",
                max_length=8,
            ),
        ),
    ]

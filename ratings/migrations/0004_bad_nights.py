from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("integrations", "0004_bad_nights"),
        ("ratings", "0003_replay_in_proportion"),
    ]

    operations = [
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.CharField(
                choices=[
                    ("rebuild", "Rebuild"),
                    ("sweep", "Sweep"),
                    ("preview", "Preview"),
                    ("evaluate", "Evaluate"),
                    ("calibrate", "Calibrate"),
                    ("prune", "Prune"),
                    ("upgrade", "Upgrade"),
                    ("delete", "Delete"),
                    ("redate", "Redate"),
                    ("flush", "Flush"),
                    ("erase", "Erase"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="leased_until",
            field=models.BigIntegerField(default=0, help_text="For one that is queued, when it may be tried again."),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["created_at"], name="jobs_by_age"),
        ),
    ]

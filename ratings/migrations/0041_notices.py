from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ratings", "0040_fair_play_by_seats"),
    ]

    operations = [
        migrations.AddField(
            model_name="finalseason",
            name="corrections_compared",
            field=models.IntegerField(help_text="`differences` allows for this many of them.", null=True),
        ),
        migrations.AddField(
            model_name="finalseason",
            name="corrections_since",
            field=models.IntegerField(db_default=0, default=0, help_text="This many may have changed the season."),
        ),
        migrations.AddField(
            model_name="finalseason",
            name="differences",
            field=models.CharField(
                db_default="",
                default="",
                help_text="This is a digest of what would now differ, if anything.",
                max_length=16,
            ),
        ),
        migrations.AddField(
            model_name="finalseason",
            name="settled_differences",
            field=models.CharField(
                db_default="", default="", help_text="An owner has dealt with these.", max_length=16
            ),
        ),
        migrations.AddField(
            model_name="review",
            name="first_finding",
            field=models.TextField(db_default="", default="", help_text="The admin's home page shows this."),
        ),
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.CharField(
                choices=[
                    ("rebuild", "Rebuild"),
                    ("sweep", "Sweep"),
                    ("preview", "Preview"),
                    ("evaluate", "Evaluate"),
                    ("tune", "Tune"),
                    ("calibrate", "Calibrate"),
                    ("review", "Review"),
                    ("prune", "Prune"),
                    ("upgrade", "Upgrade"),
                    ("delete", "Delete"),
                    ("redate", "Redate"),
                    ("flush", "Flush"),
                    ("finalize", "Finalize"),
                    ("compare", "Compare"),
                    ("erase", "Erase"),
                ],
                max_length=10,
            ),
        ),
    ]

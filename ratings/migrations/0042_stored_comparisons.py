from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ratings", "0041_notices"),
    ]

    operations = [
        migrations.AddField(
            model_name="finalseason",
            name="differing",
            field=models.IntegerField(db_default=0, default=0, help_text="This many rows would now differ."),
        ),
        migrations.AddField(
            model_name="finalseason",
            name="first_differing",
            field=models.JSONField(default=list, help_text="These are the players of the first such rows."),
        ),
        migrations.AddField(
            model_name="finalseason",
            name="in_another_division",
            field=models.IntegerField(db_default=0, default=0),
        ),
        migrations.RunSQL("UPDATE ratings_finalseason SET corrections_compared = NULL", migrations.RunSQL.noop),
    ]

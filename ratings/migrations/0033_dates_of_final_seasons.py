from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ratings", "0032_fill_causes"),
    ]

    operations = [
        migrations.AddField(
            model_name="finalseason",
            name="opened_at",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="finalseason",
            name="previous_close",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AlterField(
            model_name="finalseason",
            name="closed_at",
            field=models.BigIntegerField(),
        ),
    ]

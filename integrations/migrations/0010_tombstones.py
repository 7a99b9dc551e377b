import django.core.serializers.json
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("integrations", "0009_microseconds"),
    ]

    operations = [
        migrations.CreateModel(
            name="Tombstone",
            fields=[
                ("organization", models.BigIntegerField(primary_key=True, serialize=False)),
                ("erased_players", models.JSONField(default=list)),
                (
                    "access",
                    models.JSONField(
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        help_text="By table and row, what gave access at the deletion.",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="nonce",
            name="credential_id",
            field=models.BigIntegerField(db_default=0, help_text="It is 0 for a form that a browser sent."),
        ),
    ]

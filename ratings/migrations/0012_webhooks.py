import django.db.models.deletion
from django.db import migrations, models

import ratings.models.webhooks


class Migration(migrations.Migration):
    dependencies = [
        ("integrations", "0005_recording"),
        ("ratings", "0011_events"),
    ]

    operations = [
        migrations.CreateModel(
            name="Webhook",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.CharField(blank=True, help_text="Such as the channel that it posts to.", max_length=60),
                ),
                ("url", models.CharField(max_length=2000, verbose_name="URL")),
                (
                    "format",
                    models.CharField(
                        choices=[
                            ("json", "Signed JSON, for your own program"),
                            ("discord", "Messages in a Discord channel"),
                        ],
                        max_length=10,
                    ),
                ),
                ("playlists", models.JSONField(blank=True, default=list)),
                ("types", models.JSONField(blank=True, default=list)),
                (
                    "secret",
                    models.CharField(default=ratings.models.webhooks.new_signing_secret, editable=False, max_length=64),
                ),
                ("old_secret", models.CharField(editable=False, max_length=64)),
                ("old_secret_until", models.BigIntegerField(default=0, editable=False)),
                (
                    "position",
                    models.BigIntegerField(
                        default=0, editable=False, help_text="The last event's number that is done."
                    ),
                ),
                (
                    "missed",
                    models.BigIntegerField(
                        default=0, editable=False, help_text="Events deleted before their turn came."
                    ),
                ),
                ("why_paused", models.CharField(editable=False, max_length=200)),
                ("wants_test", models.BooleanField(default=False, editable=False)),
                ("failures", models.IntegerField(default=0, editable=False)),
                ("held_from", models.BigIntegerField(default=0, editable=False)),
                ("held_until", models.BigIntegerField(default=0, editable=False)),
                ("holder", models.CharField(editable=False, max_length=32)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="webhooks",
                        to="integrations.owner",
                        verbose_name="app or server",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField()),
                ("event_type", models.CharField(max_length=20)),
                ("status", models.IntegerField(help_text="Null if there was no answer.", null=True)),
                ("answer", models.CharField(max_length=200)),
                (
                    "webhook",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="deliveries", to="ratings.webhook"
                    ),
                ),
            ],
        ),
    ]

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("integrations", "0007_roles"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="organization",
            name="rate_limit",
            field=models.PositiveIntegerField(
                db_default=0,
                default=0,
                help_text="All of its credentials together may make this many requests a minute. Use 0 for no limit.",
            ),
        ),
        migrations.AddField(
            model_name="organization",
            name="requires_two_factor",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="Every member must then set up an authenticator app before they can do anything else.",
                verbose_name="require two-factor sign-in",
            ),
        ),
        migrations.AddField(
            model_name="organization",
            name="suspended",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="Its API, recording links and public pages stop, and its members can only look. Nothing is deleted.",
            ),
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.CharField(
                        help_text="Say whom it is for. Only the owners see this.", max_length=120, verbose_name="for"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[("viewer", "Viewer"), ("moderator", "Moderator"), ("owner", "Owner")],
                        default="moderator",
                        max_length=9,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("revoked_at", models.DateTimeField(editable=False, null=True)),
                (
                    "organization",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invitations",
                        to="integrations.organization",
                    ),
                ),
                (
                    "used_by",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="OrganizationUsage",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "organization", "day", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("day", models.IntegerField(help_text="This counts days since 1970, in UTC.")),
                ("requests", models.BigIntegerField()),
                ("minute", models.BigIntegerField()),
                ("reserved", models.BigIntegerField()),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="usage",
                        to="integrations.organization",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="when")),
                ("actor", models.CharField(max_length=400, verbose_name="who")),
                (
                    "topic",
                    models.CharField(
                        choices=[
                            ("members", "Members"),
                            ("credentials", "Credentials"),
                            ("rules", "Rules"),
                            ("sharing", "Sharing"),
                            ("webhooks", "Webhooks"),
                            ("corrections", "Corrections"),
                            ("exports", "Exports"),
                            ("deletions", "Deletions"),
                            ("settings", "Settings"),
                        ],
                        max_length=11,
                    ),
                ),
                ("text", models.TextField(verbose_name="what")),
                (
                    "player_id",
                    models.BigIntegerField(
                        help_text="A player is named only by id, so an erasure reaches it.", null=True
                    ),
                ),
                (
                    "organization",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="integrations.organization",
                    ),
                ),
            ],
            options={
                "verbose_name": "audit entry",
                "verbose_name_plural": "audit log",
                "indexes": [models.Index(fields=["organization", "id"], name="audit_log_order")],
            },
        ),
    ]

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("integrations", "0006_plain_help"), migrations.swappable_dependency(settings.AUTH_USER_MODEL)]

    operations = [
        # The table of an organization's staff stays, and gets a model of its own.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name="Membership",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                            ),
                        ),
                        (
                            "organization",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="memberships",
                                to="integrations.organization",
                            ),
                        ),
                        (
                            "user",
                            models.ForeignKey(
                                limit_choices_to={"is_staff": True},
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="memberships",
                                to=settings.AUTH_USER_MODEL,
                            ),
                        ),
                    ],
                    options={
                        "verbose_name": "member",
                        "db_table": "integrations_organization_staff",
                        "unique_together": {("organization", "user")},
                    },
                ),
                migrations.AlterField(
                    model_name="organization",
                    name="staff",
                    field=models.ManyToManyField(
                        related_name="organizations", through="integrations.Membership", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ]
        ),
        migrations.AddField(
            model_name="membership",
            name="role",
            field=models.CharField(
                choices=[("viewer", "Viewer"), ("moderator", "Moderator"), ("owner", "Owner")],
                default="owner",
                max_length=9,
            ),
        ),
    ]

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import integrations.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Credential",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=120)),
                ("scopes", models.CharField(help_text="No scope implies another.", max_length=200)),
                (
                    "rate_limit",
                    models.PositiveIntegerField(default=6000, help_text="Requests a minute; 0 is no limit."),
                ),
                (
                    "allowed_addresses",
                    models.TextField(
                        blank=True,
                        help_text="Addresses or networks such as 203.0.113.0/24, one a line. Empty allows any.",
                        max_length=4000,
                        validators=[integrations.models.validate_networks],
                    ),
                ),
                ("expires_at", models.DateTimeField(blank=True, null=True)),
                ("revoked_at", models.DateTimeField(editable=False, null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Installation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("player_key_fingerprint", models.CharField(max_length=64)),
                ("one_time_password_hash", models.CharField(blank=True, max_length=128)),
            ],
        ),
        migrations.CreateModel(
            name="Nonce",
            fields=[
                (
                    "digest",
                    models.UUIDField(help_text="Of the credential and the nonce.", primary_key=True, serialize=False),
                ),
                ("request_digest", models.UUIDField()),
                (
                    "answer",
                    models.TextField(help_text="JSON, for the routes whose answer a retry cannot work out again."),
                ),
                ("spent_at", models.BigIntegerField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Usage",
            fields=[
                (
                    "credential",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="usage",
                        serialize=False,
                        to="integrations.credential",
                    ),
                ),
                ("minute", models.BigIntegerField()),
                ("leased", models.BigIntegerField()),
                (
                    "seen_at",
                    models.BigIntegerField(
                        help_text="Unix seconds of the latest lease: the last contact, to a minute."
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Organization",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("slug", models.SlugField(help_text="What the command line calls it.", unique=True)),
                ("name", models.CharField(max_length=120)),
                (
                    "staff",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Users with staff status who run this organization and see nothing of any other.",
                        limit_choices_to={"is_staff": True},
                        related_name="organizations",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["slug"],
            },
        ),
        migrations.AddField(
            model_name="credential",
            name="organization",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="credentials", to="integrations.organization"
            ),
        ),
        migrations.CreateModel(
            name="Owner",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("slug", models.SlugField(db_index=False, help_text="What the command line calls it.")),
                ("name", models.CharField(max_length=120)),
                (
                    "organization",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="owners",
                        to="integrations.organization",
                    ),
                ),
            ],
            options={
                "verbose_name": "app or server",
                "verbose_name_plural": "apps and servers",
            },
        ),
        migrations.AddField(
            model_name="credential",
            name="owner",
            field=models.ForeignKey(
                blank=True,
                help_text="Leave empty for an organization's credential, which mints keys and erases but cannot rate.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="credentials",
                to="integrations.owner",
                verbose_name="app or server",
            ),
        ),
        migrations.CreateModel(
            name="App",
            fields=[],
            options={
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("integrations.owner",),
        ),
        migrations.CreateModel(
            name="Server",
            fields=[],
            options={
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("integrations.owner",),
        ),
        migrations.CreateModel(
            name="RefusedRequest",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("route", models.CharField(max_length=64)),
                ("status", models.PositiveSmallIntegerField()),
                ("code", models.CharField(max_length=40)),
                ("reason", models.TextField()),
                ("address", models.CharField(max_length=64)),
                (
                    "credential",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="refusals",
                        to="integrations.credential",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("retires_at", models.DateTimeField(null=True)),
                (
                    "credential",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tokens", to="integrations.credential"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="owner",
            name="app",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="servers", to="integrations.app"
            ),
        ),
        migrations.AddConstraint(
            model_name="owner",
            constraint=models.UniqueConstraint(
                condition=models.Q(("app", None)), fields=("organization", "slug"), name="one_app_a_slug"
            ),
        ),
        migrations.AddConstraint(
            model_name="owner",
            constraint=models.UniqueConstraint(fields=("app", "slug"), name="one_server_a_slug"),
        ),
    ]

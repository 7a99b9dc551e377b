from django.conf import settings
from django.db import migrations, models

import integrations.models


class Migration(migrations.Migration):
    dependencies = [
        ("integrations", "0005_recording"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AlterField(
            model_name="credential",
            name="allowed_addresses",
            field=models.TextField(
                blank=True,
                help_text="List addresses or networks such as 203.0.113.0/24, one on each line. Leave empty to allow any.",
                max_length=4000,
                validators=[integrations.models.validate_networks],
            ),
        ),
        migrations.AlterField(
            model_name="credential",
            name="rate_limit",
            field=models.PositiveIntegerField(
                default=6000, help_text="It may make this many requests a minute. Use 0 for no limit."
            ),
        ),
        migrations.AlterField(
            model_name="installation",
            name="probed_at",
            field=models.BigIntegerField(
                default=0, help_text="The health check rewrites this, to see that it can write."
            ),
        ),
        migrations.AlterField(
            model_name="nonce",
            name="answer",
            field=models.TextField(help_text="This JSON is kept when a retry could not work it out again."),
        ),
        migrations.AlterField(
            model_name="nonce",
            name="digest",
            field=models.UUIDField(
                help_text="This is a hash of the credential and the nonce.", primary_key=True, serialize=False
            ),
        ),
        migrations.AlterField(
            model_name="organization",
            name="slug",
            field=models.SlugField(help_text="Commands use this name for it.", unique=True),
        ),
        migrations.AlterField(
            model_name="organization",
            name="staff",
            field=models.ManyToManyField(
                blank=True,
                help_text="These users, who need staff status, run this organization and see nothing of any other.",
                limit_choices_to={"is_staff": True},
                related_name="organizations",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AlterField(
            model_name="owner",
            name="slug",
            field=models.SlugField(db_index=False, help_text="Commands use this name for it."),
        ),
        migrations.AlterField(
            model_name="usage",
            name="seen_at",
            field=models.BigIntegerField(help_text="It was last used within a minute of this Unix time."),
        ),
    ]

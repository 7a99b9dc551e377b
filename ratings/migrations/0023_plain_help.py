from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ratings", "0022_bans"),
    ]

    operations = [
        migrations.AlterField(
            model_name="archivedrating",
            name="best",
            field=models.FloatField(help_text="This is the best rating ever."),
        ),
        migrations.AlterField(
            model_name="archivedrating",
            name="day_change",
            field=models.FloatField(help_text="The rating moved this much on their latest day of play."),
        ),
        migrations.AlterField(
            model_name="archivedrating",
            name="form",
            field=models.CharField(help_text="These are the latest outcomes, oldest first.", max_length=5),
        ),
        migrations.AlterField(
            model_name="archivedrating",
            name="peak",
            field=models.FloatField(help_text="This is the best rating since the last reset."),
        ),
        migrations.AlterField(
            model_name="archivedrating",
            name="score",
            field=models.FloatField(help_text="The board is ordered by this."),
        ),
        migrations.AlterField(
            model_name="archivedrating",
            name="season",
            field=models.IntegerField(help_text="The next three fields count within this season."),
        ),
        migrations.AlterField(
            model_name="calibration",
            name="corrected",
            field=models.BigIntegerField(default=0, help_text="This many entries had been corrected at the time."),
        ),
        migrations.AlterField(
            model_name="change",
            name="best",
            field=models.FloatField(help_text="This is the best rating ever."),
        ),
        migrations.AlterField(
            model_name="change",
            name="day_change",
            field=models.FloatField(help_text="The rating moved this much on their latest day of play."),
        ),
        migrations.AlterField(
            model_name="change",
            name="entry_id",
            field=models.BigIntegerField(help_text="This is 0 for a close on the calendar, which has no entry."),
        ),
        migrations.AlterField(
            model_name="change",
            name="figures",
            field=models.TextField(help_text="The engine worked out the change from this JSON."),
        ),
        migrations.AlterField(
            model_name="change",
            name="form",
            field=models.CharField(help_text="These are the latest outcomes, oldest first.", max_length=5),
        ),
        migrations.AlterField(
            model_name="change",
            name="peak",
            field=models.FloatField(help_text="This is the best rating since the last reset."),
        ),
        migrations.AlterField(
            model_name="change",
            name="season",
            field=models.IntegerField(help_text="The next three fields count within this season."),
        ),
        migrations.AlterField(
            model_name="correction",
            name="added",
            field=models.BigIntegerField(default=0, help_text="This is 0 unless it came with an imported history."),
        ),
        migrations.AlterField(
            model_name="correction",
            name="arguments",
            field=models.JSONField(default=dict, help_text="Only a draft's newcomers appear here by name."),
        ),
        migrations.AlterField(
            model_name="correction",
            name="latest_entry_id",
            field=models.BigIntegerField(
                default=4611686018427387904, help_text="This was the last entry at the request."
            ),
        ),
        migrations.AlterField(
            model_name="delivery",
            name="status",
            field=models.IntegerField(help_text="This is null if there was no answer.", null=True),
        ),
        migrations.AlterField(
            model_name="entry",
            name="body",
            field=models.TextField(help_text="This is a Result or an Adjustment as JSON."),
        ),
        migrations.AlterField(
            model_name="event",
            name="number",
            field=models.BigIntegerField(help_text="It gets this place in the feed once it has committed.", null=True),
        ),
        migrations.AlterField(
            model_name="feed",
            name="old_since",
            field=models.BigIntegerField(
                help_text="Since this time, it has had events that are due for deletion.", null=True
            ),
        ),
        migrations.AlterField(
            model_name="gamemap",
            name="label",
            field=models.CharField(help_text="Its server calls it this, which need not be unique.", max_length=100),
        ),
        migrations.AlterField(
            model_name="gamemap",
            name="progress",
            field=models.TextField(help_text="This JSON has its rounds. Keys and names go when it is over."),
        ),
        migrations.AlterField(
            model_name="job",
            name="key",
            field=models.CharField(
                help_text="This stops two servers from scheduling one run.", max_length=100, null=True
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="leased_until",
            field=models.BigIntegerField(default=0, help_text="A queued job waits until this time."),
        ),
        migrations.AlterField(
            model_name="player",
            name="named_at",
            field=models.BigIntegerField(
                editable=False,
                help_text="The name was right at this time, so an older one does not replace it.",
                null=True,
            ),
        ),
        migrations.AlterField(
            model_name="player",
            name="public_name",
            field=models.CharField(
                db_default="", editable=False, help_text="This is empty if pages hide the name.", max_length=64
            ),
        ),
        migrations.AlterField(
            model_name="rating",
            name="best",
            field=models.FloatField(help_text="This is the best rating ever."),
        ),
        migrations.AlterField(
            model_name="rating",
            name="day_change",
            field=models.FloatField(help_text="The rating moved this much on their latest day of play."),
        ),
        migrations.AlterField(
            model_name="rating",
            name="form",
            field=models.CharField(help_text="These are the latest outcomes, oldest first.", max_length=5),
        ),
        migrations.AlterField(
            model_name="rating",
            name="peak",
            field=models.FloatField(help_text="This is the best rating since the last reset."),
        ),
        migrations.AlterField(
            model_name="rating",
            name="retired",
            field=models.BigIntegerField(help_text="This is the first generation that no longer sees it.", null=True),
        ),
        migrations.AlterField(
            model_name="rating",
            name="score",
            field=models.FloatField(help_text="The board is ordered by this."),
        ),
        migrations.AlterField(
            model_name="rating",
            name="season",
            field=models.IntegerField(help_text="The next three fields count within this season."),
        ),
        migrations.AlterField(
            model_name="recordinglink",
            name="name",
            field=models.CharField(
                help_text="Say where its QR code hangs, for example. Its matches show this name.", max_length=60
            ),
        ),
        migrations.AlterField(
            model_name="revision",
            name="action",
            field=models.CharField(
                blank=True,
                db_default="",
                help_text="An import or its undoing sets void, restore or amend.",
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="revision",
            name="body",
            field=models.TextField(blank=True, help_text="This is the amended Result. It is empty for the one filed."),
        ),
        migrations.AlterField(
            model_name="revision",
            name="moved_from",
            field=models.BigIntegerField(help_text="The match had this time before the amendment.", null=True),
        ),
        migrations.AlterField(
            model_name="season",
            name="entry_id",
            field=models.BigIntegerField(help_text="This entry closed it. It is 0 for a close on the calendar."),
        ),
        migrations.AlterField(
            model_name="shift",
            name="cause",
            field=models.CharField(
                blank=True,
                choices=[
                    ("void", "Void"),
                    ("restore", "Restore"),
                    ("amend", "Amend"),
                    ("adjust", "Adjust"),
                    ("ban", "Ban"),
                    ("unban", "Lift a ban"),
                    ("merge", "Merge"),
                    ("erase", "Erase"),
                    ("close", "Close season"),
                    ("calendar", "Close season on the calendar"),
                    ("rerate", "Re-rate"),
                    ("recompute", "Recompute"),
                    ("import", "Import"),
                    ("undo", "Undo an import"),
                    ("late", "Late result"),
                ],
                help_text="This is empty for several causes.",
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="webhook",
            name="missed",
            field=models.BigIntegerField(
                default=0, editable=False, help_text="This many events were deleted before they were sent."
            ),
        ),
        migrations.AlterField(
            model_name="webhook",
            name="name",
            field=models.CharField(
                blank=True, help_text="Name it after the channel that it posts to, for example.", max_length=60
            ),
        ),
        migrations.AlterField(
            model_name="webhook",
            name="position",
            field=models.BigIntegerField(default=0, editable=False, help_text="Events up to this number are done."),
        ),
        migrations.AlterField(
            model_name="webhook",
            name="refusals",
            field=models.IntegerField(
                default=0, editable=False, help_text="Discord refused this many messages in a row."
            ),
        ),
        migrations.AlterField(
            model_name="webhook",
            name="stuck_on",
            field=models.BigIntegerField(editable=False, help_text="The event with this number is failing.", null=True),
        ),
    ]

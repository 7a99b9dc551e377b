from typing import Any

from django.db import migrations, models

from playlists.models import BEGINNING_OF_TIME


def review_again(apps: Any, _: Any) -> None:
    """Open flags and health figures came from other detectors, so each playlist gets a whole review."""
    apps.get_model("ratings", "Review").objects.update(changed_from=BEGINNING_OF_TIME)


class Migration(migrations.Migration):
    dependencies = [
        ("ratings", "0039_nights"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="flag",
            name="rarity",
        ),
        migrations.RemoveField(
            model_name="review",
            name="matches",
        ),
        migrations.AddField(
            model_name="review",
            name="seats",
            field=models.IntegerField(
                default=0, help_text="The matches that the last review read had this many players in all."
            ),
        ),
        migrations.AlterField(
            model_name="flag",
            name="kind",
            field=models.CharField(
                choices=[
                    ("farming", "One-sided meetings"),
                    ("trading", "Wins taken in turn"),
                    ("throwing", "A run of losses"),
                    ("carrying", "Wins beside one team-mate"),
                    ("leaving", "Frequent leaving"),
                    ("padding", "Stats without wins"),
                    ("underrated", "An underrated newcomer"),
                ],
                max_length=10,
                verbose_name="pattern",
            ),
        ),
        migrations.RunPython(review_again, migrations.RunPython.noop),
    ]

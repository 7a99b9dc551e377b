from typing import Any

from django.db import migrations, models


def update_jobs(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("ratings", "Job").objects
    jobs.filter(kind="dry-run").update(kind="preview")
    for job in jobs.filter(kind="evaluate", state="done"):
        # An evaluation used to be fitted on all of the first 70% of the matches.
        job.result.setdefault("fittedOn", int(job.result.get("matches", 0) * 0.7))
        job.save(update_fields=["result"])


class Migration(migrations.Migration):
    dependencies = [("ratings", "0029_scores_in_history")]

    operations = [
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.CharField(
                choices=[
                    ("rebuild", "Rebuild"),
                    ("sweep", "Sweep"),
                    ("preview", "Preview"),
                    ("evaluate", "Evaluate"),
                    ("calibrate", "Calibrate"),
                    ("review", "Review"),
                    ("prune", "Prune"),
                    ("upgrade", "Upgrade"),
                    ("delete", "Delete"),
                    ("redate", "Redate"),
                    ("flush", "Flush"),
                    ("finalize", "Finalize"),
                    ("erase", "Erase"),
                ],
                max_length=10,
            ),
        ),
        migrations.RunPython(update_jobs),
    ]

from django.db import models
from django.db.models import Q

from integrations.models import Owner


class Job(models.Model):
    class Kind(models.TextChoices):
        REBUILD = "rebuild"
        SWEEP = "sweep"
        PREVIEW = "preview"
        EVALUATE = "evaluate"
        TUNE = "tune"
        CALIBRATE = "calibrate"
        REVIEW = "review"
        PRUNE = "prune"
        UPGRADE = "upgrade"
        DELETE = "delete"
        REDATE = "redate"
        FLUSH = "flush"
        FINALIZE = "finalize"
        COMPARE = "compare"
        # An erasure runs within its request, so a job of this kind is only ever stored as done.
        ERASE = "erase"

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    owner = models.ForeignKey(Owner, models.CASCADE, null=True, related_name="jobs", verbose_name="app or server")
    kind = models.CharField(max_length=10, choices=Kind)
    arguments = models.JSONField(default=dict)
    key = models.CharField(max_length=100, null=True, help_text="This stops two servers from scheduling one run.")
    state = models.CharField(max_length=7, choices=State, default=State.QUEUED)
    progress = models.FloatField(default=0)
    result = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    attempts = models.IntegerField(default=0)
    lease = models.CharField(max_length=32, blank=True)
    leased_until = models.BigIntegerField(default=0, help_text="A queued job waits until this time.")
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    organization_path = "owner__organization"

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key"], name="one_job_a_key")]
        indexes = [
            models.Index(fields=["id"], condition=Q(finished_at=None), name="unfinished_jobs"),
            models.Index(fields=["created_at"], name="jobs_by_age"),
        ]

    def __str__(self) -> str:
        return f"Job {self.pk}"


class Upload(models.Model):
    """A file that waits to be imported, and is deleted after. It is in the database so that any server can read it."""

    correction = models.OneToOneField("Correction", models.CASCADE, primary_key=True, related_name="upload")
    gzipped = models.BinaryField()
    options = models.JSONField(default=dict)

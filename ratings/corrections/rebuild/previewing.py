"""The job that says what a correction would do."""

from integrations import database
from ratings.corrections.previews import preview
from ratings.imports.uploads import preview_upload
from ratings.jobs.leases import Lease
from ratings.models import Correction


def run_preview(lease: Lease) -> None:
    [job] = lease.jobs
    with database.snapshot():
        correction = Correction.objects.get(preview=job)
        if correction.kind == Correction.Kind.IMPORT:
            lease.results[job.pk] = preview_upload(correction, lease.report)
        else:
            lease.results[job.pk] = {"playlists": preview(correction, lease.report)}

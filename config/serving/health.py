import time

from django.core.cache import cache
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse

from integrations import database
from integrations.api.errors import failure_response
from integrations.database import disk_alarm
from integrations.models import Installation
from integrations.refusal import unavailable
from integrations.times import microseconds

# Anybody may call /healthz, so the result is cached to keep a flood of calls from becoming a flood of writes.
PROBE_SECONDS = 2


def healthz(request: HttpRequest) -> HttpResponse:
    trouble = find_trouble()
    return failure_response(unavailable(trouble)) if trouble else JsonResponse({"ok": True})


def find_trouble() -> str:
    """Why a match could not be filed now, or an empty string if it could."""
    try:
        Installation.objects.exists()
    except DatabaseError:
        return "The database does not answer."
    if disk_alarm.is_sounding():
        return "The database's disk is full. Ratings can be read, but nothing can be filed."
    return cache.get_or_set("write-probe", _probe_writing, PROBE_SECONDS) or ""


def _probe_writing() -> str:
    try:
        with database.write():
            Installation.objects.update(probed_at=microseconds(time.time()))
    except DatabaseError as error:
        cause = "its disk is full" if database.is_out_of_space(error) else "it is locked or read-only"
        return f"The database takes no writes: {cause}."
    return ""

from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse

from integrations.api.errors import failure_response
from integrations.models import Installation
from integrations.refusal import unavailable


def healthz(request: HttpRequest) -> HttpResponse:
    try:
        Installation.objects.exists()
    except DatabaseError:
        return failure_response(unavailable("The database does not answer."))
    return JsonResponse({"ok": True})

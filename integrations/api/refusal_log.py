"""Keep each credential's latest refused requests, so that an operator can see why a lobby is failing."""

import logging
import re
import time
from collections import Counter
from datetime import timedelta
from functools import lru_cache

from django.db import Error as DatabaseError
from django.db.models import Max, QuerySet
from django.http import HttpRequest
from django.utils import timezone

from integrations import database
from integrations.addresses import client_address
from integrations.api import sql
from integrations.api.authentication import credential_id_of
from integrations.api.codecs import RAW_BODY
from integrations.api.decoding import parse_json
from integrations.api.wire import ACCOUNT_PREFIX, API_ROOT, MATCH_ID_PATTERN, MAX_BODY_BYTES
from integrations.models import RefusalCount, RefusedRequest
from integrations.refusal import Refusal

log = logging.getLogger("ladderkeep.api")

# The limit is for each error code of a credential, so that one code cannot push another out of the log.
KEPT_PER_CODE = 200
KEPT_FOR = timedelta(days=30)
# A flood of one refusal must not become a flood of writes.
PER_MINUTE_AND_CODE = 50
# After 1,000 refusals with one code in a minute, a worker writes the count only once for every 100.
COUNTED_SINGLY = 1000
FLOOD_STEP = 100
# Logged in place of a route that does not exist. Usually another addon's call, and harmless.
UNKNOWN_ROUTE = "(none)"
# A lobby with a wrong URL, whose results are not arriving.
UNKNOWN_RATING_ROUTE = "rating/(none)"


def record_refusal(request: HttpRequest, refusal: Refusal, part: object = None) -> None:
    """Count a refusal and log it. If only one match of a batch was refused, `part` is what was sent for it."""
    try:
        credential_id = credential_id_of(request)
        if credential_id is None:
            return
        minute = int(time.time()) // 60
        counts = _counts_in(minute)
        counts[credential_id, refusal.code] += 1
        so_far = counts[credential_id, refusal.code]
        step = 1 if so_far <= COUNTED_SINGLY else FLOOD_STEP
        if so_far % step:
            return
        with database.write():
            sql.COUNT_REFUSALS(credential_id, minute, step)
            if so_far > (1 if refusal.status == 429 else PER_MINUTE_AND_CODE):
                return
            RefusedRequest.objects.create(
                credential_id=credential_id,
                route=_logged_route(request, refusal),
                status=refusal.status,
                code=refusal.code,
                reason=refusal.for_admin + _subject(_fields_sent(request) if part is None else part),
                address=client_address(request) or "",
            )
            _trim(RefusedRequest.objects.filter(credential=credential_id, code=refusal.code))
    except DatabaseError:
        # The caller must get their answer even if the log cannot be written.
        log.warning("Could not record a refusal", extra={"fields": {"code": refusal.code}})


def latest_of_each_kind(refusals: QuerySet[RefusedRequest]) -> list[RefusedRequest]:
    """Each credential's latest refusal for each route and code, so that one that repeats hides no other.

    The newest comes first, except that calls to unknown routes come last.
    """
    kinds = refusals.order_by().values("credential", "route", "code")
    latest_ids = kinds.annotate(latest=Max("id")).values("latest")
    latest = RefusedRequest.objects.filter(id__in=latest_ids).select_related("credential")
    return sorted(latest, key=lambda refusal: (refusal.route == UNKNOWN_ROUTE, -refusal.pk))


def _trim(refusals: QuerySet[RefusedRequest]) -> None:
    """Delete rows until KEPT_PER_CODE are left.

    The most repeated reason loses its oldest row. If no reason repeats, the busiest route does.
    """
    rows = list(refusals.order_by("id").only("route", "reason"))
    while len(rows) > KEPT_PER_CODE:
        repeats = Counter((row.route, row.reason) for row in rows)
        routes = Counter(row.route for row in rows)
        # Of equal rows, max() returns the first, which is the oldest.
        surplus = max(rows, key=lambda row: (repeats[row.route, row.reason], routes[row.route]))
        rows.remove(surplus)
        surplus.delete()


def _logged_route(request: HttpRequest, refusal: Refusal) -> str:
    if refusal.code != "no_route":
        return route_of(request)
    return UNKNOWN_RATING_ROUTE if "/rating/" in request.path else UNKNOWN_ROUTE


@lru_cache(maxsize=1)
def _counts_in(minute: int) -> Counter[tuple[int, str]]:
    """This worker's refusals by credential and code. The cache keeps the counts until the minute changes."""
    return Counter()


def _fields_sent(request: HttpRequest) -> object:
    if request.method != "POST":
        return request.GET
    try:
        return parse_json(request.META.get(RAW_BODY) or request.read(MAX_BODY_BYTES))
    except (Refusal, OSError):
        return None


def _subject(sent: object) -> str:
    """Name the request's playlist and match, if their ids are valid, so that a dropped result can be filed again."""
    named = []
    for field in ("playlist", "matchId"):
        value = sent.get(field) if isinstance(sent, dict) else None
        if isinstance(value, str) and re.fullmatch(MATCH_ID_PATTERN, value.strip()) and ACCOUNT_PREFIX not in value:
            named.append(f"{field} {value.strip()}")
    return f" ({', '.join(named)})" if named else ""


def route_of(request: HttpRequest) -> str:
    """The URL pattern, such as `jobs/<id>`, and never the URL itself."""
    return request.resolver_match.route.removeprefix(API_ROOT) if request.resolver_match else ""


def prune_refusals() -> None:
    with database.write():
        RefusedRequest.objects.filter(at__lt=timezone.now() - KEPT_FOR).delete()
        RefusalCount.objects.filter(minute__lt=int(time.time()) // 60 - 24 * 60).delete()

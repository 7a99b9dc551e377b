"""List an instance's routes, pages and admin screens. Run this in that instance's `shell`, to see its rows."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import msgspec
from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import Max, Model
from django.urls import URLPattern, URLResolver, get_resolver

from benchmarks.everything.listing import HOST, Listing, Page, Route
from benchmarks.harness.staff import PASSWORD
from integrations.api.wire import API_ROOT
from integrations.models import Organization
from integrations.owners import ensure_owner
from playlists.models import Playlist
from ratings.analysis.matchmaking.nights import MOST_PRESENT, change_night, draw_round
from ratings.api.examples import ANN, BO
from ratings.engines.base import Result, Seat
from ratings.filing.manual_entry import FormToken, ManualMatch
from ratings.filing.recording_links import record_from_link
from ratings.ledger.entries import live_matches
from ratings.models import Correction, Flag, Job, Match, Player, RecordingLink, Webhook

# Catch-all paths, and views that Django's admin adds and we do not use.
NOT_SCREENS = ("^api/", "admin/(?P<url>.*)$", "admin/r/", "admin/autocomplete/", "admin/logout/", "admin/^(?P<app")
_PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")


def add_admin_rows() -> None:
    """Add the rows that only the admin can make, so that their screens have something to show."""
    organization = Organization.objects.get(slug="harness")
    User.objects.create_superuser(HOST, password=PASSWORD)
    organization.staff.add(User.objects.create_user("colleague", is_staff=True))
    organization.invitations.create(name="A guest")
    server = ensure_owner(organization, app="game", server="server")
    server.webhooks.create(name="This one has no events to send", url="http://127.0.0.1:9/", format="json")
    Playlist.objects.update(published=True)
    link = Playlist.objects.get(slug="example").recording_links.create(name="A poster")
    duel = Result([[Seat(Player.objects.get(key=key).pk)] for key in (ANN, BO)], [1, 2])
    record_from_link(link, ManualMatch(duel, [], None), FormToken("a", "b"))
    present = Player.objects.filter(banned=False, merged_into=None).values_list("pk", flat=True)[:MOST_PRESENT]
    change_night(link, coming=list(present), going=[], tables=12, side_size=2)
    draw_round(link, 0, again=False)


def print_listing() -> None:
    routes: list[Route] = []
    pages: list[Page] = []
    values = _values()
    for path, pattern in _patterns(get_resolver().url_patterns):
        if path.startswith(API_ROOT):
            view = pattern.callback.cls  # type: ignore[attr-defined]
            handler = getattr(view, "post", None) or view.get
            routes.append(Route(path.removeprefix(API_ROOT), hasattr(view, "post"), handler.operation.example))
        elif not path.startswith(NOT_SCREENS) and not path.endswith("<path:object_id>/"):
            pages += _pages(path, pattern, values)
    print(msgspec.json.encode(Listing(routes, pages)).decode())


def _patterns(patterns: list[Any], prefix: str = "") -> Iterator[tuple[str, URLPattern]]:
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from _patterns(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern), pattern


def _values() -> dict[str, object]:
    """Return a value for each parameter of a path. A page with a new parameter stops the benchmark until it is here."""
    playlist = Playlist.objects.get(slug="example")
    link = RecordingLink.objects.get()
    return {
        "address": playlist.pk,
        "public_id": Player.objects.get(key=ANN).public_id,
        "entry_id": playlist.entries.get(match_id="old-100").pk,
        "season": 2,
        "secret": link.secret,
        "match_id": link.recordings.values_list("entry__match_id", flat=True).first(),
        "owner_id": playlist.owner_id,
    }


def _pages(path: str, pattern: URLPattern, values: dict[str, object]) -> Iterator[Page]:
    name = "/" + _PARAMETER.sub("*", path)
    if not {"pk", "id", "object_id"} & set(_PARAMETER.findall(path)):
        yield Page(name, "/" + _PARAMETER.sub(lambda parameter: str(values[parameter[1]]), path))
        return
    [model] = [model for model in admin.site._registry if path.startswith(_admin_path(model))]
    for label, pk in _samples(model).items():
        yield Page(name, "/" + _PARAMETER.sub(str(pk), path), label)


def _admin_path(model: type[Model]) -> str:
    return f"admin/{model._meta.app_label}/{model._meta.model_name}/"


def _samples(model: type[Model]) -> dict[str, int]:
    """Choose the rows whose screens are timed: the one with the most behind it, or some of each kind."""
    playlist = Playlist.objects.get(slug="example")
    if model is Playlist:
        return {"": playlist.pk}
    if model is Player:
        return {"a veteran": Player.objects.get(key=ANN).pk, "banned": Player.objects.filter(banned=True)[0].pk}
    if model is Match:
        first = live_matches(playlist.generation).earliest("at")
        by_id = {"voided": "old-1", "a large lobby": "large-0"}
        return {"the first": first.pk} | {name: playlist.entries.get(match_id=pk).pk for name, pk in by_id.items()}
    if model is Correction:
        return _numbered_within_kinds(Correction.objects.made_here().exclude(kind=Correction.Kind.LATE))
    if model is Flag:
        return _latest_of_each_kind(Flag.objects.all()) | dict(
            Flag.objects.exclude(state="open").values_list("state", "pk")
        )
    if model is Job:
        return _latest_of_each_kind(Job.objects.all())
    if model is Webhook:
        return {"paused" if webhook.why_paused else "": webhook.pk for webhook in Webhook.objects.all()}
    latest = model._default_manager.order_by("pk").last()
    return {"": latest.pk} if latest else {}


def _latest_of_each_kind(rows: Any) -> dict[str, int]:
    return dict(rows.order_by("kind").values_list("kind").annotate(Max("pk")))


def _numbered_within_kinds(rows: Any) -> dict[str, int]:
    counts = Counter[str]()
    samples = {}
    for kind, pk in rows.order_by("pk").values_list("kind", "pk"):
        counts[kind] += 1
        samples[f"{kind} {counts[kind]}"] = pk
    return samples

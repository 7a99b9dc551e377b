from typing import Any, TypeVar

from django.db.models import QuerySet

from integrations import database
from integrations.models import App, Organization
from integrations.owners import free_slug
from integrations.refusal import UserError
from playlists.defining import define_playlist
from playlists.models import Playlist, Visibility
from playlists.sharing import set_visibility
from ratings.models import RecordingLink
from ratings.models.names import is_same_name, tidy

CLUB_APP = "club"

Named = TypeVar("Named", Organization, Playlist)


def start_ladder(
    club: Organization | str, name: str, settings: dict[str, Any], actor: str
) -> tuple[RecordingLink, bool]:
    """Return a recording link for the club's ladder of this name, and whether the ladder is new.

    A club that is given by name is created if it does not exist. Its ladders share one app, and so share their players.
    """
    with database.write():
        if isinstance(club, str):
            known = _find_by_name(tidy(club), Organization.objects.filter(being_deleted=False))
            club = known or Organization.objects.create(
                name=tidy(club), slug=free_slug(club, Organization.objects.all())
            )
        app, _ = App.objects.get_or_create(organization=club, slug=CLUB_APP, defaults={"name": "Club"})
        playlist = _find_by_name(tidy(name), app.playlists.filter(being_deleted=False))
        is_new = playlist is None
        if playlist is None:
            slug = free_slug(name, app.playlists.all())
            fields = {"id": slug, "name": tidy(name), "preset": "club", **settings}
            playlist, _ = define_playlist(owner_id=app.pk, fields=fields, actor=actor)
            set_visibility(playlist, Visibility.UNLISTED)
        link = playlist.recording_links.filter(revoked_at=None).first()
        return link or playlist.recording_links.create(name="Club night"), is_new


def _find_by_name(name: str, among: QuerySet[Named]) -> Named | None:
    """Return the row that has this name in any letter case. If several have it, the exact spelling decides."""
    called = [row for row in among if is_same_name(row.name, name)]
    if len(called) > 1:
        called = [row for row in called if row.name == name]
        if len(called) != 1:
            kinds = among.model._meta.verbose_name_plural
            raise UserError(f"Several {kinds} are called “{name}”. Rename one of them first.")
    return called[0] if called else None

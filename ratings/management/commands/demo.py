from io import BytesIO
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.urls import reverse

from integrations import database
from integrations.commands import InstalledCommand
from integrations.database import as_json
from integrations.models import Organization
from integrations.owners import ensure_owner
from playlists.defining import define_playlist
from playlists.models import Playlist
from ratings.corrections.kinds import Finalize
from ratings.imports.files import HistoryFile
from ratings.imports.options import ImportOptions
from ratings.imports.uploads import draft_import
from ratings.ledger.reading import current_generation
from ratings.management.base import apply_now
from ratings.management.simulation import DEMO_PLAYLISTS, simulate
from ratings.models.times import SECOND

DEMO_NAME = "Demo (simulated)"


class Command(InstalledCommand):
    help = "Fill a sample organization with a few seasons of simulated play on every model, and publish its pages."
    may_install = True

    def run(self, **options: Any) -> None:
        organization, _ = Organization.objects.get_or_create(slug="demo", defaults={"name": DEMO_NAME})
        if organization.name != DEMO_NAME:
            raise CommandError('An organization called "demo" exists and is not the sample one, so it is left alone.')
        owner = ensure_owner(organization, app="simulated")
        now = database.clock() // SECOND
        for fields, style in DEMO_PLAYLISTS:
            playlist, _ = define_playlist(owner_id=owner.pk, fields=fields, actor="the demo")
            if not playlist.entries.exists():
                lines = "\n".join(map(as_json, simulate(style, until=now))).encode()
                apply_now(draft_import(playlist, HistoryFile.read(BytesIO(lines), ImportOptions())), playlist.name)
                Playlist.objects.filter(pk=playlist.pk).update(published=True)
                if style.is_ranked:
                    _finalize_all_but_the_last_season(playlist)
            self.stdout.write(f"{playlist.name}: {settings.PUBLIC_URL}{reverse('pages:board', args=[playlist.pk])}")
        self.stdout.write("The server's front page links to them all.")


def _finalize_all_but_the_last_season(playlist: Playlist) -> None:
    for season in range(1, current_generation(playlist.pk).season - 1):
        apply_now(Finalize(season).draft(playlist), f"Season {season}")

from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from integrations import database
from integrations.commands import InstalledCommand, add_owner_arguments
from integrations.owners import find_owner
from playlists.lookup import find_playlist, playlists
from playlists.models import Playlist
from ratings.ledger.verifying import dated_after, differences
from ratings.lifecycle.redating import TOLERANCE
from ratings.management.base import progress_bar

SHOWN_PER_PLAYLIST = 100


class Command(InstalledCommand):
    help = "Replay ledgers without writing. Exits with 1, listing what differs, if a stored number is not exact."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_owner_arguments(parser, required=False)
        parser.add_argument("--playlist", metavar="ID")

    def run(self, **options: Any) -> None:
        chosen = _chosen(options["org"], options["app"], options["server"], options["playlist"])
        faulty = 0
        for playlist in chosen:
            title = f"{playlist.owner} / {playlist.slug}"
            with progress_bar(title) as progress:
                found = dated_after(playlist, database.clock() + TOLERANCE) + differences(playlist, progress)
            faulty += bool(found)
            self.stdout.write(f"{title}: {f'{len(found)} differences' if found else 'clean'}")
            for difference in found[:SHOWN_PER_PLAYLIST]:
                self.stdout.write(f"  {difference}")
        if faulty:
            raise CommandError(
                f"{faulty} of {len(chosen)} playlists differ from their ledgers. Recompute mends a number, "
                "and a running server whose clock is right mends dates in the future."
            )
        if not chosen:
            self.stdout.write("There are no playlists.")


def _chosen(org: str | None, app: str | None, server: str | None, slug: str | None) -> list[Playlist]:
    if not any((org, app, server, slug)):
        return list(playlists().order_by("id"))
    if not (org and app):
        raise CommandError("Give both --org and --app, or nothing to verify everything.")
    owner = find_owner(org=org, app=app, server=server)
    return [find_playlist(owner.pk, slug)] if slug else list(playlists().filter(owner=owner).order_by("id"))

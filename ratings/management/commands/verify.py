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
    help = "Check stored ratings against a replay, without writing. List any differences and exit with status 1."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_owner_arguments(parser, required=False)
        parser.add_argument("--playlist", metavar="ID")

    def run(self, **options: Any) -> None:
        selected = _select_playlists(options["org"], options["app"], options["server"], options["playlist"])
        faulty = 0
        for playlist in selected:
            title = f"{playlist.owner} / {playlist.slug}"
            with progress_bar(title) as progress:
                problems = dated_after(playlist, database.clock() + TOLERANCE) + differences(playlist, progress)
            if problems:
                faulty += 1
            self.stdout.write(f"{title}: {len(problems)} differences" if problems else f"{title}: clean")
            for difference in problems[:SHOWN_PER_PLAYLIST]:
                self.stdout.write(f"  {difference}")
        if faulty:
            raise CommandError(
                f"{faulty} of {len(selected)} playlists differ from their ledgers. Run recompute to fix wrong numbers. "
                "A running server with a correct clock fixes dates that are in the future."
            )
        if not selected:
            self.stdout.write("There are no playlists.")


def _select_playlists(org: str | None, app: str | None, server: str | None, slug: str | None) -> list[Playlist]:
    if not any((org, app, server, slug)):
        return list(playlists().order_by("id"))
    if not (org and app):
        raise CommandError("Give both --org and --app, or nothing to verify everything.")
    owner = find_owner(org=org, app=app, server=server)
    return [find_playlist(owner.pk, slug)] if slug else list(playlists().filter(owner=owner).order_by("id"))

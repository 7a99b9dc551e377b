from collections import Counter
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
from integrations.times import SECOND
from playlists.defining import define_playlist
from playlists.models import Playlist
from ratings.analysis.fair_play.reviewing import review
from ratings.corrections.kinds import Finalize
from ratings.ledger.entries import current_generation
from ratings.ledger.replay import no_progress
from ratings.management.base import apply_now
from ratings.management.simulated_abuse import planted_cases
from ratings.management.simulation import DEMO_PLAYLISTS, Style, simulate
from ratings.transfer.imports.files import HistoryFile
from ratings.transfer.imports.uploads import draft_import
from ratings.transfer.options import ImportOptions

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
                lines = "\n".join(map(as_json, _history(style, now))).encode()
                apply_now(draft_import(playlist, HistoryFile.read(BytesIO(lines), ImportOptions())), playlist.name)
                Playlist.objects.filter(pk=playlist.pk).update(published=True)
                if style.is_ranked:
                    _finalize_all_but_the_last_season(playlist)
                review(playlist, no_progress, is_whole=True)
            self.stdout.write(f"{playlist.name}: {settings.PUBLIC_URL}{reverse('pages:board', args=[playlist.pk])}")
        self.stdout.write("The server's front page links to them all.")


def _history(style: Style, now: int) -> list[dict[str, Any]]:
    lines = list(simulate(style, until=now))
    if not style.has_abuse:
        return lines
    games = Counter(seat["name"] for line in lines for side in line["sides"] for seat in side)
    regulars = [name for name, _ in games.most_common(style.players // 2)]
    planted = planted_cases(regulars, team_size=style.team_size, until=now)
    return sorted([*lines, *planted], key=lambda line: line["playedAt"])


def _finalize_all_but_the_last_season(playlist: Playlist) -> None:
    for season in range(1, current_generation(playlist.pk).season - 1):
        apply_now(Finalize(season).draft(playlist), f"Season {season}")

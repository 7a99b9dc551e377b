from itertools import islice
from typing import Any

from django.core.management import CommandError

from integrations.times import shown_in
from playlists.models import Playlist
from ratings.corrections.kinds import Void, WholeSeeding
from ratings.corrections.kinds.seeding import is_in_effect
from ratings.management.base import PlaylistCommand, apply_now
from ratings.models import Correction
from ratings.transfer.imports.history import imports_in_effect
from ratings.transfer.imports.kinds import UndoImport


class Command(PlaylistCommand):
    help = "Undo a playlist's latest import of matches or of ratings. Use the admin to undo an earlier one."

    def run_on(self, playlist: Playlist, /, **options: Any) -> None:
        seedings = playlist.corrections.requested().filter(kind=Correction.Kind.SEED).order_by("-job")
        from_files = (
            seeding for seeding in seedings.exclude(arguments__has_key="seeds") if is_in_effect(seeding, playlist)
        )
        standing = [*imports_in_effect(playlist.pk)[-1:], *islice(from_files, 1)]
        if not standing:
            raise CommandError("This playlist has no import to undo.")
        latest = max(standing, key=lambda correction: correction.job_id or 0)
        undo = Void(WholeSeeding(latest.pk)) if latest.kind == Correction.Kind.SEED else UndoImport(latest.pk)
        apply_now(undo.draft(playlist), "Undoing")
        named = latest.arguments.get("file") or "a file"
        self.stdout.write(f"Undid the import of {named}, made on {shown_in(latest.at, playlist.rules.zone)}.")

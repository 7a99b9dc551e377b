from typing import Any

from django.core.management import CommandError

from playlists.models import Playlist
from ratings.imports.history import imports_in_effect
from ratings.imports.kinds import Import, UndoImport
from ratings.management.base import PlaylistCommand, apply_now
from ratings.models.times import shown_in


class Command(PlaylistCommand):
    help = "Undo a playlist's latest import that is not yet undone. Use the admin to undo an earlier one."

    def run_on(self, playlist: Playlist, /, **options: Any) -> None:
        standing = imports_in_effect(playlist.pk)
        if not standing:
            raise CommandError("This playlist has no import to undo.")
        latest = standing[-1]
        apply_now(UndoImport(latest.pk).draft(playlist), "Undoing")
        named = Import.read(latest).file or "a file"
        self.stdout.write(f"Undid the import of {named}, made on {shown_in(latest.at, playlist.rules.zone)}.")

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from integrations.models import Owner
from integrations.player_keys import key_minter
from playlists.models import Playlist
from ratings.imports.dry_run import DryRun
from ratings.imports.files import HistoryFile
from ratings.imports.formats.sheets.dates import DATE_ORDERS
from ratings.imports.formats.sheets.layout import meaning_called, meanings
from ratings.imports.options import NEW_PLAYER, ImportOptions
from ratings.imports.problems import BadFile, quoted
from ratings.imports.report import ImportReport
from ratings.imports.uploads import draft_import
from ratings.ledger.roster import player_by_key
from ratings.management.base import PlaylistCommand, apply_now, progress_bar
from ratings.models.names import normalized_name
from ratings.queries.picking import Candidates

YES_OR_NO = {
    "header": "whether the table's first row holds headers",
    "joined": "whether a cell such as 'Ann & Bo' holds team-mates",
    "mirrored": "whether each match is listed twice",
    "level_are_team": "whether players who share a result are team-mates",
    "already_recorded": "whether a row that agrees with a match recorded by hand is that match",
    "lowest_wins": "whether the lowest score wins",
    "doubled_is_single": "whether a name that stands twice on one side is one player, who played alone",
}


class Command(PlaylistCommand):
    help = "Import a spreadsheet or JSON Lines into a playlist. A bad row stops the import, unless it is skipped."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", type=Path, help="CSV, .xlsx or .ods of up to 64 MiB, or JSON Lines of up to 256 MiB"
        )
        super().add_arguments(parser)
        parser.add_argument(
            "--dry-run", action="store_true", help="show how it is read and what would happen, and write nothing"
        )
        parser.add_argument(
            "--column", action="append", default=[], metavar="MEANING=HEADER", help="say what a column holds"
        )
        parser.add_argument("--sheet", default="", help="the workbook's sheet to read")
        parser.add_argument("--encoding", default="", help="the encoding of a text file (default: UTF-8)")
        parser.add_argument("--date", default="", help="the date of every row, if the sheet has no dates")
        parser.add_argument("--date-order", choices=DATE_ORDERS, default="", help="how to read 01/02/2024")
        parser.add_argument("--time-zone", default="", help="the zone of the times (default: the playlist's)")
        for name, meaning in YES_OR_NO.items():
            parser.add_argument(f"--{name.replace('_', '-')}", choices=["yes", "no"], help=meaning)
        parser.add_argument(
            "--player", action="append", default=[], metavar="NAME=WHO", help="WHO is a key, another name or 'new'"
        )
        parser.add_argument("--skip-bad-rows", action="store_true", help="leave out the bad rows, and import the rest")
        version = parser.add_mutually_exclusive_group()
        version.add_argument(
            "--replace", action="store_const", const=True, help="the file is a new version of an earlier one"
        )
        version.add_argument("--replaces", type=int, metavar="NUMBER", help="the file is a new version of this import")
        version.add_argument("--add", action="store_const", const=False, dest="replace", help="it holds other matches")

    def run_on(self, playlist: Playlist, /, *, file: Path, dry_run: bool, **options: Any) -> None:
        answers = ImportOptions(
            file_name=Path(file).name.encode(errors="replace").decode(),
            columns=tuple(map(_column, options["column"])),
            skip_bad_rows=options["skip_bad_rows"],
            players=dict(_player(playlist.owner, option) for option in options["player"]),
            **{name: options[name] for name in ("sheet", "encoding", "date", "date_order", "time_zone")},
            replace=True if options["replaces"] is not None else options["replace"],
            replaced_import=options["replaces"],
            **{name: options[name] == "yes" for name in YES_OR_NO if options[name]},
        )
        try:
            with Path(file).open("rb") as source:
                history = HistoryFile.read(source, answers)
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}.") from error
        trial = DryRun(playlist, history, in_full=dry_run)
        with progress_bar("Checking") as progress:
            trial.run(progress)
        report = trial.checker.report
        if report.adds_anything and not dry_run:
            report = ImportReport(**apply_now(draft_import(playlist, history), "Importing").result["import"])
        self.stdout.write(f"{'Would import' if dry_run else 'Imported'} {report.summary()}")
        lines = trial.checker.reasons_for_skipping()
        for name, reason in trial.checker.unused_options().items():
            flag = {"columns": "column", "players": "player"}.get(name, name.replace("_", "-"))
            lines.append(f"--{flag} changes nothing, because {reason}.")
        lines += _preview(trial) if dry_run else trial.warnings()
        for line in lines:
            self.stdout.write("".join(char if char.isprintable() else "?" for char in line))


def _preview(trial: DryRun) -> list[str]:
    lines = trial.lines()
    for heading, matches, others in trial.match_lists:
        lines += [f"{heading}:", *(f"  {played}: {result}" for result, played in matches)]
        if others:
            lines.append(f"  And {others:,} more.")
    return [*lines, "The top of the board that results:", *trial.board()]


def _column(option: str) -> tuple[str, str]:
    name, equals, header = option.partition("=")
    if not equals or not (meaning := meaning_called(name)):
        raise CommandError(f"{option!r} is not MEANING=HEADER, with a meaning among {', '.join(meanings(2))}.")
    return meaning, header.strip()


def _player(owner: Owner, option: str) -> tuple[str, str]:
    """Parse NAME=WHO into the key that is made from the name, and the key of the player it means or NEW_PLAYER."""
    name, _, who = map(str.strip, option.rpartition("="))
    if not name or not who:
        raise BadFile("--player takes NAME=KEY, NAME=OTHER NAME or NAME=new.")
    key_of = key_minter(owner.key_scope)
    if who != NEW_PLAYER and not player_by_key(owner.pk, who):
        players = Candidates(owner.pk).called(who)
        if len(players) > 1:
            raise BadFile(f"Several players are called {quoted(who)}, so give the key of one.")
        who = players[0].handle if players else key_of(normalized_name(who))
    return key_of(normalized_name(name)), who

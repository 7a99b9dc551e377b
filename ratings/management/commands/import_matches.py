from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from integrations import database
from playlists.models import Playlist
from ratings.corrections.previews import Preview
from ratings.management.base import PlaylistCommand, apply_now, printable, progress_bar
from ratings.management.file_options import add_file_options, file_options, read_file
from ratings.transfer.imports.dry_run import DryRun
from ratings.transfer.imports.files import HistoryFile
from ratings.transfer.imports.history import ImportRecord
from ratings.transfer.imports.outcomes import ImportOutcome
from ratings.transfer.imports.report import ImportReport
from ratings.transfer.imports.uploads import draft_import
from ratings.transfer.options import ImportOptions
from ratings.transfer.sheets.headers import plain
from ratings.transfer.sheets.layout import meaning_called, meanings
from ratings.transfer.sheets.words import ANSWERS, word_key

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
        add_file_options(parser)
        parser.add_argument("--date", default="", help="the date of every row, if the sheet has no dates")
        for name, meaning in YES_OR_NO.items():
            parser.add_argument(f"--{name.replace('_', '-')}", choices=["yes", "no"], help=meaning)
        parser.add_argument(
            "--word",
            action="append",
            default=[],
            metavar="WORD=MEANING",
            help=f"MEANING is one of {', '.join(ANSWERS)}",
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
            **file_options(playlist.owner, file, options),
            columns=tuple(map(_column, options["column"])),
            words=dict(map(_word, options["word"])),
            skip_bad_rows=options["skip_bad_rows"],
            date=options["date"],
            replace=True if options["replaces"] is not None else options["replace"],
            replaced_import=options["replaces"],
            **{name: options[name] == "yes" for name in YES_OR_NO if options[name]},
        )
        history = read_file(file, answers)
        report, lines = _check(playlist, history, in_full=dry_run)
        if report.adds_anything and not dry_run:
            draft = draft_import(playlist, history)
            # The job reads the stored copy, and a large file should not be in memory twice.
            del history
            report = ImportOutcome.of(apply_now(draft, "Importing")).report or report
        self.stdout.write(report.summary(is_done=not dry_run))
        for line in lines:
            self.stdout.write(printable(line))


def _check(playlist: Playlist, history: HistoryFile, *, in_full: bool) -> tuple[ImportReport, list[str]]:
    """Return what the file would add, and what else there is to say about it."""
    with progress_bar("Checking") as progress, database.snapshot():
        trial = DryRun(Preview(playlist.owner_id, progress), ImportRecord().draft(playlist), history)
        if in_full:
            trial.run()
        else:
            trial.check()
    lines = trial.checker.reasons_for_skipping()
    for name, reason in trial.checker.unused_options().items():
        flag = {"columns": "column", "players": "player", "words": "word"}.get(name, name.replace("_", "-"))
        lines.append(f"--{flag} changes nothing, because {reason}.")
    return trial.checker.report, lines + (_preview(trial) if in_full else trial.warnings())


def _preview(trial: DryRun) -> list[str]:
    lines = trial.lines()
    for heading, matches, others in trial.match_lists:
        lines += [f"{heading}:", *(f"  {played}: {result}" for result, played in matches)]
        if others:
            lines.append(f"  And {others:,} more.")
    return [*lines, "The top of the board that results:", *trial.board()]


def _word(option: str) -> tuple[str, str]:
    word, _, answer = option.rpartition("=")
    answer = next((name for name in ANSWERS if plain(name) == plain(answer)), "")
    if not word.strip() or not answer:
        raise CommandError(f"{option!r} is not WORD=MEANING, with a meaning among {', '.join(ANSWERS)}.")
    return word_key(word), answer


def _column(option: str) -> tuple[str, str]:
    name, equals, header = option.partition("=")
    meaning = meaning_called(name)
    if not equals or not meaning:
        raise CommandError(f"{option!r} is not MEANING=HEADER, with a meaning among {', '.join(meanings(2))}.")
    return meaning, header.strip()

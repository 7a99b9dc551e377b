from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from playlists.models import Playlist
from ratings.management.base import PlaylistCommand, apply_now, progress_bar
from ratings.transfer.checking import Report
from ratings.transfer.files import HistoryFile
from ratings.transfer.formats.sheets.dates import DATE_ORDERS
from ratings.transfer.formats.sheets.table import CsvOptions, parse_column_options
from ratings.transfer.importing import check_file, draft_import


class Command(PlaylistCommand):
    help = "File a history from JSON Lines or CSV into a declared playlist, all or nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="JSON Lines of up to 256 MiB, or CSV of up to 64 MiB")
        super().add_arguments(parser)
        parser.add_argument("--dry-run", action="store_true", help="report what would happen, and write nothing")
        parser.add_argument(
            "--column", action="append", default=[], metavar="FIELD=HEADER", help="read a field from this CSV column"
        )
        parser.add_argument("--date-order", choices=DATE_ORDERS, default="", help="for dates such as 01/02/2024")
        parser.add_argument("--time-zone", help="of CSV times that name none (default: the playlist's)")

    def run_on(self, playlist: Playlist, /, *, file: Path, dry_run: bool, **options: Any) -> None:
        time_zone = options["time_zone"] or playlist.rules.time_zone
        csv_options = CsvOptions(parse_column_options(options["column"]), options["date_order"], time_zone)
        try:
            with Path(file).open("rb") as source:
                history = HistoryFile.read(source, csv_options)
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}.") from error
        with progress_bar("Checking") as progress:
            report = check_file(playlist, history, progress)
        if report.adds_anything and not dry_run:
            report = Report(**apply_now(draft_import(playlist, history), "Importing").result["import"])
        self.stdout.write(f"{'Would import' if dry_run else 'Imported'} {report.summary()}")

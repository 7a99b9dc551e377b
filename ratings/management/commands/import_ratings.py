from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from integrations import database
from integrations.api.decoding import convert
from playlists.models import Playlist
from ratings.corrections.outcomes import Outcome
from ratings.corrections.previews import Preview
from ratings.management.base import PlaylistCommand, apply_now, printable, progress_bar
from ratings.management.file_options import add_file_options, file_options, read_file
from ratings.models import Player
from ratings.queries.points import whole_points
from ratings.transfer.imports.uploads import draft_with_file
from ratings.transfer.options import ImportOptions
from ratings.transfer.records import Count
from ratings.transfer.seeds.columns import MEANINGS
from ratings.transfer.seeds.kinds import Seeding, SeedingOutcome
from ratings.transfer.seeds.scales import DEFAULT_START_MU, SCALES, StartMu


class Command(PlaylistCommand):
    help = "Give players the ratings that they had elsewhere, from a table. A bad row stops it, and nothing is written."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="CSV of up to 256 MiB, .xlsx or .ods")
        super().add_arguments(parser)
        parser.add_argument("--scale", choices=SCALES, default="", help="read mu and sigma, as this system has them")
        parser.add_argument("--start-mu", type=float, default=DEFAULT_START_MU, help="a new player's mu (default: 25)")
        parser.add_argument("--games", type=int, help="how many games to assume for a row that gives none")
        add_file_options(parser)

    def run_on(self, playlist: Playlist, /, *, file: Path, dry_run: bool, **options: Any) -> None:
        answers = ImportOptions(
            **file_options(playlist.owner, file, options), columns=tuple(map(_column, options["column"]))
        )
        table = read_file(file, answers, is_streamed=True)
        seeding = Seeding(
            file=answers.file_name,
            scale=options["scale"],
            start_mu=convert(options["start_mu"], StartMu, within="--start-mu"),
            games=None if options["games"] is None else convert(options["games"], Count, within="--games"),
        )
        if dry_run:
            with progress_bar("Checking") as progress, database.snapshot():
                preview = Preview(playlist.owner_id, progress)
                seeding.plan_file(seeding.draft(playlist, at=database.clock()), preview, table)
                outcome = preview.outcome(with_board=True)
            ending = ["The top of the board that results:", *_board(outcome)]
        else:
            job = apply_now(draft_with_file(seeding, playlist, table), "Seeding")
            outcome = SeedingOutcome.of(job)
            ending = ["To take it back, run undo_import."]
        for line in (*outcome.in_words(is_done=not dry_run), *ending):
            self.stdout.write(printable(line))


def _column(option: str) -> tuple[str, str]:
    meaning, equals, header = option.partition("=")
    if not equals or meaning not in MEANINGS:
        raise CommandError(f"{option!r} is not MEANING=HEADER, with a meaning among {', '.join(MEANINGS)}.")
    return meaning, header.strip()


def _board(outcome: Outcome) -> list[str]:
    leaders = outcome.playlists[0].leaders
    names = Player.objects.in_bulk([row.player for row in leaders]) | outcome.newcomers
    return [
        f"  {row.rank or '–':>3}  {names[row.player]}: {whole_points(row.rating)}, after {row.games} games"
        for row in leaders
    ]

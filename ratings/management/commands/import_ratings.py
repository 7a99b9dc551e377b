from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from integrations import database
from integrations.api.decoding import convert
from playlists.models import Playlist
from playlists.rules.base import RatingValue
from ratings.corrections.kinds.base import playlist_of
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
from ratings.transfer.seeds.scales import SCALES, Positive

NUMBERS: dict[str, tuple[Any, str]] = {
    "start_mu": (Positive, "a new player's mu in TrueSkill or OpenSkill (default: 25)"),
    "beta": (Positive, "the beta of TrueSkill or OpenSkill (default: 25/6)"),
    "start_rating": (RatingValue, "the rating that becomes the playlist's start (default: the table's mean)"),
    "stretch": (Positive, "the points here for each one there (default: what gives a usual spread)"),
}


class Command(PlaylistCommand):
    help = "Give players the ratings that they had elsewhere, from a table. A bad row stops it, and nothing is written."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="CSV of up to 256 MiB, .xlsx or .ods")
        super().add_arguments(parser)
        parser.add_argument("--scale", choices=SCALES, help="what the table's numbers are, or what to do with them")
        for name, (_, meaning) in NUMBERS.items():
            parser.add_argument(_flag(name), type=float, help=meaning)
        parser.add_argument("--overwrite", action="store_true", help="also seed players who have rated matches")
        parser.add_argument("--games", type=int, help="how many games to assume for a row that gives none")
        add_file_options(parser)

    def run_on(self, playlist: Playlist, /, *, file: Path, dry_run: bool, **options: Any) -> None:
        answers = ImportOptions(
            **file_options(playlist.owner, file, options), columns=tuple(map(_column, options["column"]))
        )
        table = read_file(file, answers, is_streamed=True)
        numbers: dict[str, Any] = {
            name: convert(options[name], kind, within=_flag(name))
            for name, (kind, _) in (NUMBERS | {"games": (Count, "")}).items()
            if options[name] is not None
        }
        seeding = Seeding(file=answers.file_name, scale=options["scale"], overwrite=options["overwrite"], **numbers)
        if dry_run:
            with progress_bar("Checking") as progress, database.snapshot():
                preview = Preview(playlist.owner_id, progress)
                draft = seeding.draft(playlist, at=database.clock())
                seeding.plan_table(draft, preview, seeding.table_in(table, playlist_of(draft)))
                outcome = preview.outcome(with_board=True)
            ending = ["The top of the board that results:", *_board(outcome)]
        else:
            job = apply_now(draft_with_file(seeding, playlist, table), "Seeding")
            outcome = SeedingOutcome.of(job)
            ending = ["To take it back, run undo_import."]
        for line in (*outcome.in_words(is_done=not dry_run), *ending):
            self.stdout.write(printable(line))


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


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

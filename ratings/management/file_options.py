from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from integrations.models import Owner
from integrations.player_keys import key_minter
from ratings.ledger.roster import player_by_key
from ratings.models.names import normalized_name
from ratings.queries.picking import Candidates
from ratings.transfer.imports.files import HistoryFile
from ratings.transfer.options import NEW_PLAYER, ImportOptions
from ratings.transfer.problems import BadFile, quoted
from ratings.transfer.sheets.dates import DATE_ORDERS


def add_file_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--dry-run", action="store_true", help="show how it is read and what would happen, and write nothing"
    )
    parser.add_argument(
        "--column", action="append", default=[], metavar="MEANING=HEADER", help="say what a column holds"
    )
    parser.add_argument("--sheet", default="", help="the workbook's sheet to read")
    parser.add_argument("--encoding", default="", help="the encoding of a text file (default: UTF-8)")
    parser.add_argument("--date-order", choices=DATE_ORDERS, default="", help="how to read 01/02/2024")
    parser.add_argument("--time-zone", default="", help="the zone of the times (default: the playlist's)")
    parser.add_argument(
        "--player", action="append", default=[], metavar="NAME=WHO", help="WHO is a key, another name or 'new'"
    )


def file_options(owner: Owner, file: Path, options: dict[str, Any]) -> dict[str, Any]:
    return {
        "file_name": Path(file).name.encode(errors="replace").decode(),
        "players": dict(_player(owner, option) for option in options["player"]),
        **{name: options[name] for name in ("sheet", "encoding", "date_order", "time_zone")},
    }


def read_file(file: Path, options: ImportOptions, *, is_streamed: bool = False) -> HistoryFile:
    try:
        with Path(file).open("rb") as source:
            return HistoryFile.read(source, options, is_streamed=is_streamed)
    except OSError as error:
        raise CommandError(f"Cannot read {file}: {error.strerror}.") from error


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

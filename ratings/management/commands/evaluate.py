import json
from argparse import ArgumentParser
from collections.abc import Iterator
from textwrap import fill
from typing import Any

from playlists.models import Playlist
from ratings.analysis.tuning import advice
from ratings.analysis.tuning.evaluating import evaluate
from ratings.management.base import WIDTH, PlaylistCommand, bulleted, progress_bar

ROW = "{:31}{:16}{:10}{}"


class Command(PlaylistCommand):
    help = "Say whether other rules would forecast a playlist's matches better, and what they show about the game."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--json", action="store_true", help="print the whole report as JSON")

    def run_on(self, playlist: Playlist, /, **options: Any) -> None:
        with progress_bar("Evaluating") as progress:
            report = evaluate(playlist, progress)
        self.stdout.write(json.dumps(report, indent=2) if options["json"] else "\n\n".join(_paragraphs(report)))


def _paragraphs(report: dict[str, Any]) -> Iterator[str]:
    yield fill(report["verdict"], WIDTH)
    if winner := advice.winner(report):
        yield _how_to_adopt(report, winner)
    if not report["scored"]:
        return
    if report["learned"]:
        yield bulleted("What these matches show:", report["learned"])
    rows = advice.table(report)
    lines = [
        ROW.format(row.name, row.called_rightly, row.log_loss, f"{row.judgement:16}{row.difference}") for row in rows
    ]
    yield "\n".join([ROW.format("Rules", "Called rightly", "Log loss", "Against yours"), *map(str.rstrip, lines)])
    yield fill(advice.method(report), WIDTH)
    yield bulleted("Settings:", [f"{row.name} ({row.model}): {_format_settings(row.settings)}" for row in rows])
    yield bulleted("Terms:", [f"{term}: {meaning}" for term, meaning in advice.TERMS.items()])


def _how_to_adopt(report: dict[str, Any], winner: dict[str, Any]) -> str:
    rerate = (
        "Nothing has been changed. To re-rate with it, after a preview, press Evaluate on the playlist in the admin."
    )
    if winner["model"] != report["model"]:
        return fill(rerate, WIDTH)
    declaration = json.dumps({"playlists": [{"id": report["playlist"], **winner["settings"]}]})
    return fill(f"{rerate} To use it only from now on, send this to rating/define:", WIDTH) + f"\n{declaration}"


def _format_settings(settings: dict[str, Any]) -> str:
    return ", ".join(f"{name}={_format_value(value)}" for name, value in settings.items() if value != {})


def _format_value(value: Any) -> str:
    return json.dumps(value) if isinstance(value, dict | None) else f"{value:g}"

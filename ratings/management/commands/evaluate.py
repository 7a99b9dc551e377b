import json
from argparse import ArgumentParser
from typing import Any

from playlists.models import Playlist
from ratings.forecasts.evaluating import evaluate
from ratings.management.base import PlaylistCommand, progress_bar

COLUMNS = {"logLoss": "log loss", "brier": "Brier score", "accuracy": "accuracy"}


class Command(PlaylistCommand):
    help = "Score a playlist's forecasts on its last 30% of matches, beside other models and settings."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--json", action="store_true", help="print the whole report as JSON")

    def run_on(self, playlist: Playlist, /, **options: Any) -> None:
        with progress_bar("Evaluating") as progress:
            report = evaluate(playlist, progress)
        self.stdout.write(json.dumps(report, indent=2) if options["json"] else "\n".join(_lines(report)))


def _lines(report: dict[str, Any]) -> list[str]:
    return [
        f"Matches: {report['matches']}. Scored, from the last 30%: {report['scored']}. Figures are raw / calibrated.",
        "",
        "".join(f"{title:17}" for title in COLUMNS.values()) + f"{'against own (95%)':21}rules",
        _line(report, "own rules"),
        *(
            _line(each, "{:+.4f} to {:+.4f}".format(*each["interval"]) if each["interval"] else "")
            for each in report["alternatives"]
        ),
        "",
        report["verdict"],
    ]


def _line(scores: dict[str, Any], comparison: str) -> str:
    pairs = [" / ".join("-" if each is None else f"{each:.4f}" for each in scores[name].values()) for name in COLUMNS]
    settings = " ".join(f"{name}={value:g}" for name, value in scores["settings"].items())
    return "".join(f"{pair:17}" for pair in pairs) + f"{comparison:21}{scores['model']} {settings}"

import re
from collections.abc import Iterator
from contextlib import contextmanager

from integrations.refusal import UserError

MOST_LISTED = 20
# How each question is answered: on the command line, and on the admin's form.
WAYS_TO_ANSWER = {
    "columns": ("Say what a column holds with --column MEANING=HEADER.", "Choose what each column holds, below."),
    "date": (
        "Give --date to file the rows under, or --column date=HEADER.",
        "Give a date to file the rows under, below.",
    ),
    "date_order": ("Give --date-order dmy or --date-order mdy.", "Choose the order of dates, below."),
    "encoding": (
        'Save it as "CSV UTF-8", or name its encoding, as in --encoding cp1252 or --encoding utf-16.',
        'Save it as "CSV UTF-8", or name its encoding below, such as cp1252 or utf-16.',
    ),
    "sheet": ("Choose with --sheet NAME.", "Choose the sheet, below."),
    "joined": ("Give --joined yes for team-mates, or --joined no for one name.", "Say which, below."),
    "mirrored": ("Give --mirrored yes for one match, or --mirrored no for two.", "Say which, below."),
    "level_are_team": ("Give --level-are-team yes or no, or --column side=HEADER.", "Say which, below."),
    "edition": (
        "Give --replace if it is a new edition of that file, or --add if not.",
        "Say whether it replaces that, below.",
    ),
    "players": ('Give --player "NAME=KEY", or --player "NAME=new".', "Choose who that is, below."),
}


class BadFile(UserError):
    """A history file cannot be read as it stands."""


class Question(BadFile):
    """It could be read in more than one way."""

    def __init__(self, doubt: str, topic: str) -> None:
        super().__init__(*(f"{doubt} {way}" for way in WAYS_TO_ANSWER[topic]))
        self.topic = topic


class Problems:
    """Gathers bad rows, so that they can all be mended at once."""

    def __init__(self) -> None:
        self._found: list[str] = []

    @contextmanager
    def gathering(self, place: str = "") -> Iterator[None]:
        """`place` is the line or row to put in front of whatever is refused within."""
        try:
            yield
        except Question:
            raise
        except UserError as error:
            self._found.append(f"{place}: {error.message}" if place else error.message)
            if len(self._found) == MOST_LISTED:
                raise BadFile("\n".join([*self._found, f"Reading stopped at these {MOST_LISTED}."])) from None

    def raise_any(self) -> None:
        if self._found:
            raise BadFile("\n".join(sorted(self._found, key=_place_in_the_file)))


def _place_in_the_file(problem: str) -> int:
    found = re.match(r"(?:Row|Line)s? (\d+)", problem)
    return int(found[1]) if found else 0


def quoted(cell: str) -> str:
    return repr(cell if len(cell) <= 80 else cell[:80] + "…")

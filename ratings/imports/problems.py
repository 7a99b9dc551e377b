import re
from collections.abc import Iterator
from contextlib import contextmanager

from integrations.refusal import UserError

MOST_LISTED = 20
# Each topic has two instructions for answering: one for the command line, and one for the admin's form.
WAYS_TO_ANSWER = {
    "columns": ("Say what a column holds with --column MEANING=HEADER.", "Choose what each column holds, below."),
    "date": (
        "Give --date with a date for all the rows, or --column date=HEADER.",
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
    "replace": ("Give --replace if it is a new version, or --add if it holds other matches.", "Say which, below."),
    "already_recorded": (
        "Give --already-recorded yes to leave these out, or --already-recorded no if they are other matches.",
        "Say below whether they are the same matches.",
    ),
    "replaces": ("Say which with --replaces and the import's number.", "Say which, below."),
    "players": ('Give --player "NAME=KEY", or --player "NAME=new".', "Choose who that is, below."),
}


class BadFile(UserError):
    """A history file cannot be read as it stands."""


class Question(BadFile):
    """A file could be read in more than one way, so the user must choose."""

    def __init__(self, doubt: str, topic: str) -> None:
        super().__init__(*(f"{doubt} {way}" for way in WAYS_TO_ANSWER[topic]))
        self.topic = topic


class Problems:
    """This collects the errors of bad rows, so that the user can fix them all at once."""

    def __init__(self) -> None:
        self._messages: list[str] = []

    @contextmanager
    def collect(self, place: str = "") -> Iterator[None]:
        """Record a UserError from the block and carry on, with `place` before its message. A Question is raised."""
        try:
            yield
        except Question:
            raise
        except UserError as error:
            self._messages.append(f"{place}: {error.message}" if place else error.message)
            if len(self._messages) == MOST_LISTED:
                raise BadFile(
                    "\n".join([*self._messages, f"Reading stopped at these {MOST_LISTED} problems."])
                ) from None

    def raise_any(self) -> None:
        if self._messages:
            raise BadFile("\n".join(sorted(self._messages, key=_place_in_the_file)))


def _place_in_the_file(problem: str) -> int:
    number = re.match(r"(?:Row|Line)s? (\d+)", problem)
    return int(number[1]) if number else 0


def quoted(cell: str) -> str:
    return repr(cell if len(cell) <= 80 else cell[:80] + "…")

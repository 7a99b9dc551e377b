import re
from collections.abc import Iterator
from contextlib import contextmanager

from integrations.refusal import UserError

MOST_LISTED = 20
MOST_BAD_ROWS = 50_000
_QUOTED = re.compile(r"""(?<!\w)('([^'\\]|\\.)*'|"([^"\\]|\\.)*"|“[^”]*”)""")
# How to answer each topic: on the command line, and in the admin's form.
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
    "header": ("Give --header yes if it holds headers, or --header no if it is a match.", "Say which, below."),
    "doubled_is_single": (
        "Give --doubled-is-single yes for a player who played alone, or --doubled-is-single no for a mistake.",
        "Say which, below.",
    ),
    "skip_bad_rows": (
        "Correct the file, or give --skip-bad-rows to import the other matches.",
        "Correct the file and upload it again, or choose below to leave the bad rows out.",
    ),
    "replace": ("Give --replace if it is a new version, or --add if it holds other matches.", "Say which, below."),
    "already_recorded": (
        "Give --already-recorded yes to leave these out, or --already-recorded no if they are other matches.",
        "Say below whether they are the same matches.",
    ),
    "replaces": ("Say which with --replaces and the import's number.", "Say which, below."),
    "system": ("Give --scale trueskill, --scale openskill or --scale glicko2.", "Say what its numbers are, below."),
    "scale": (
        "Give --scale shift, --scale stretch or --scale as_is. With --dry-run, you see what each would give.",
        "Say what its numbers are, below. The preview then shows where a newcomer would stand.",
    ),
    "beta": ("Give it with --beta.", "Give it below."),
    "lowest_wins": ("Give --lowest-wins yes or --lowest-wins no.", "Say which, below."),
    "words": (
        'Say what each means, as in --word "WORD=not_played". It can be win, loss, draw, side_1, side_2, forfeit, '
        "not_played or ignore.",
        "Say what each means, below.",
    ),
    "players": ('Give --player "NAME=KEY", or --player "NAME=new".', "Choose who that is, below."),
}


class BadFile(UserError):
    """A history file cannot be read as it stands."""


class Question(BadFile):
    """A file could be read in more than one way, so the user must choose."""

    def __init__(self, doubt: str, topic: str) -> None:
        super().__init__(*(f"{doubt} {way}" for way in WAYS_TO_ANSWER[topic]))
        self.doubt = doubt
        self.topic = topic


class Problems:
    """The errors of bad rows, collected so that the user can fix them all at once, or leave the rows out."""

    def __init__(self, *, skip_bad_rows: bool = False) -> None:
        self._skip_bad_rows = skip_bad_rows
        # Messages by row number. A fatal problem cannot be left out.
        self._bad: dict[int, str] = {}
        self._fatal: dict[int, str] = {}
        self._rows_of_match: dict[int, list[int]] = {}

    @contextmanager
    def collect(self, place: str = "", *, can_skip: bool = True) -> Iterator[None]:
        """Record a UserError from the block and carry on, with `place` before its message. A Question is raised."""
        try:
            yield
        except Question:
            raise
        except UserError as error:
            self.add(f"{place}: {error.message}" if place else error.message, can_skip=can_skip)

    def add(self, message: str, *, can_skip: bool = True) -> None:
        """Record a problem. Its message starts with its place, such as “Row 3”."""
        number = _row_number(message)
        problems = self._bad if can_skip and number else self._fatal
        problems.setdefault(number, message)
        if len(self._fatal) >= MOST_LISTED or len(self._bad) > MOST_BAD_ROWS:
            raise BadFile(f"{_listed(problems)}\nThere are too many problems, so the rest of the file was not read.")

    def join(self, numbers: list[int]) -> None:
        """Note that these rows are one match, so that they are left out together."""
        joined = {self._rows_of_match[number][0] for number in numbers if number in self._rows_of_match}
        rows = sorted({*numbers, *(number for first in joined for number in self._rows_of_match[first])})
        self._rows_of_match |= dict.fromkeys(rows, rows)

    @property
    def has_any(self) -> bool:
        return bool(self._bad or self._fatal)

    def is_bad(self, place: str) -> bool:
        return _row_number(place) in self._bad

    def reasons(self) -> list[str]:
        return [message for _, message in sorted(self._bad.items())]

    def bad_rows(self) -> list[int]:
        return sorted(number for rows in self._bad_matches() for number in rows)

    def raise_any(self, good_matches: int) -> None:
        """Raise the problems, unless all of them are bad rows that the user has chosen to leave out."""
        if self._fatal:
            advice = "Only a bad match can be left out, so correct the file."
            raise BadFile(
                f"{_listed(self._fatal)}\n{advice}" if self._skip_bad_rows else _listed(self._bad | self._fatal)
            )
        # If most rows are bad, the file is probably misread, and then the rest cannot be trusted either.
        if len(self._bad_matches()) > good_matches:
            advice = "Most of the matches are bad, so they cannot be left out. Correct the file, or how it is read."
            raise BadFile(f"{_listed(self._bad)}\n{advice}")
        if self._bad and not self._skip_bad_rows:
            raise Question(f"{_listed(self._bad)}\nNothing was imported.", "skip_bad_rows")

    def _bad_matches(self) -> list[list[int]]:
        matches = (self._rows_of_match.get(number, [number]) for number in self._bad)
        return list({rows[0]: rows for rows in matches}.values())


def _row_number(place: str) -> int:
    number = re.match(r"(?:Row|Line)s? (\d+)", place)
    return int(number[1]) if number else 0


def _listed(problems: dict[int, str]) -> str:
    lines = [problems[number] for number in sorted(problems)[:MOST_LISTED]]
    if len(problems) > MOST_LISTED:
        lines.append(f"These are the first {MOST_LISTED} of {len(problems):,} problems.")
    return "\n".join(lines)


def quoted(cell: str) -> str:
    return repr(cell if len(cell) <= 80 else cell[:80] + "…")


def without_cells(reason: str) -> str:
    """Take the quoted cells out of a bad row's reason. The label of its column stays."""
    place, colon, problem = reason.partition("': " if ", column '" in reason else ": ")
    return place + colon + _QUOTED.sub("the cell's text", problem)

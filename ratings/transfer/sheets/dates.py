"""Read dates as people write them. The order of day and month is decided once for a whole file."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dateutil import parser, tz

from ratings.transfer.problems import BadFile, Question, quoted

DATE_ORDERS = ("dmy", "mdy", "ymd")
# dateutil is slow to refuse long text.
LONGEST_DATE = 100
SPREADSHEET_DAY_ZERO = datetime(1899, 12, 30, tzinfo=UTC)

_YEAR_LAST = re.compile(r"(?<![\d:/._-])(\d{1,2})(?:[/-]|\. ?| )(\d{1,2})(?:[/-]|\. ?| )(?:\d{4}|\d\d)(?![\d:])")


class Dates:
    def __init__(self, order: str, time_zone: str, used_options: set[str]) -> None:
        """The name of each option that a date turns out to depend on is added to `used_options`."""
        try:
            self.zone = ZoneInfo(time_zone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise BadFile(f"{quoted(time_zone)} is not a time zone such as Europe/Paris.") from None
        self.order = order
        self._used_options = used_options
        self.moment = lru_cache(maxsize=1024)(self._moment)

    def timestamp(self, moment: datetime, time_of_day: time | None) -> float:
        if time_of_day is not None:
            moment = datetime.combine(moment, time_of_day, moment.tzinfo)
        if moment.tzinfo is None:
            self._used_options.add("time_zone")
            moment = moment.replace(tzinfo=self.zone)
        return moment.timestamp()

    def _moment(self, cell: str) -> datetime:
        try:
            moment = self._parse(cell) if len(cell) <= LONGEST_DATE else None
        except (ValueError, OverflowError):
            moment = None
        if moment is None or moment.year < 1000:
            raise ValueError(
                f"{quoted(cell)} is not a complete, valid date; write it like 2024-03-31 or 2024-03-31T18:30+02:00"
            )
        return moment

    def _parse(self, cell: str) -> datetime | None:
        # Five digits are a spreadsheet's count of days. More are Unix time, in seconds or milliseconds.
        if re.fullmatch(r"\d{5}([.,]\d+)?", cell):
            day_seconds = round(float(cell.replace(",", ".")) * 86400)
            return (SPREADSHEET_DAY_ZERO + timedelta(seconds=day_seconds)).replace(tzinfo=None)
        if re.fullmatch(r"-?\d{9,10}(\.\d+)?|\d{13}", cell):
            return datetime.fromtimestamp(float(cell) / (1000 if len(cell) == 13 and cell.isdigit() else 1), UTC)
        # File names write a time like 2024-03-31_18-30.
        cell = re.sub(
            r"^(\d{4}-\d\d-\d\d)[_ T](\d\d)[-_.](\d\d)(?:[-_.](\d\d))?$",
            lambda at: f"{at[1]}T{at[2]}:{at[3]}:{at[4] or '00'}",
            cell,
        )
        with suppress(ValueError):
            return datetime.fromisoformat(cell)
        # dateutil reads GMT+2 the POSIX way, as two hours behind.
        cell = re.sub(r"(?:GMT|UTC) ?(?=[+-]\d)", "", cell)
        numeric = _YEAR_LAST.search(cell)
        if numeric:
            self._used_options.add("date_order")
        day_first, year_first = (bool(numeric) and self.order == order for order in ("dmy", "ymd"))
        if numeric and int(numeric[1 if self.order == "mdy" else 2]) > 12:
            return None
        # dateutil fills in missing parts from a default, so two different defaults agree only on a complete date.
        first, second = (
            parser.parse(cell, default=default, dayfirst=day_first, yearfirst=year_first, tzinfos=_offset_only)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001
        )
        return first if first == second else None


def _offset_only(name: str | None, offset: int | None) -> tzinfo | None:
    if name and offset is None:
        raise ValueError("abbreviations such as CST name several zones")
    return None if offset is None else tz.tzoffset(name, offset)


def time_of_day(cell: str) -> time:
    with suppress(ValueError, OverflowError):
        if re.fullmatch(r"\d{1,2}(:\d\d){1,2}(\.\d+)? ?([ap]m)?|\d{1,2} ?[ap]m", cell, re.IGNORECASE):
            return parser.parse(cell).time()
    raise ValueError(f"{quoted(cell)} is not a time of day such as 18:30")


def detect_order(dates: Iterable[tuple[int, str]], column: str, remembered: str) -> str:
    """Return the date order that the numbered cells prove, or else the remembered one. Ask if it is ambiguous."""
    proofs: dict[str, tuple[int, str]] = {}
    ambiguous = None
    for number, cell in dates:
        if numeric := _YEAR_LAST.search(cell):
            first, second = int(numeric[1]), int(numeric[2])
            if max(first, second) > 12:
                proofs.setdefault("dmy" if first > 12 else "mdy", (number, cell))
            elif first != second:
                ambiguous = ambiguous or (number, cell)
    if len(proofs) == 2:
        number, cell = proofs["mdy"]
        other, _ = proofs["dmy"]
        raise BadFile(
            f"Row {number}, column {quoted(column)}: {quoted(cell)} has the month first, and row {other} the day."
        )
    if ambiguous and not proofs and not remembered:
        number, cell = ambiguous
        place = f"Row {number}, column {quoted(column)}: {quoted(cell)}"
        raise Question(f"{place} is ambiguous: the day or the month could be first.", "date_order")
    return remembered if remembered == "ymd" else next(iter(proofs), remembered)

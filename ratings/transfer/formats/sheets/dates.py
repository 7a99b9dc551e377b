"""Dates as people write them. Which of day and month comes first is settled for a whole file, never guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dateutil import parser, tz

from ratings.transfer.formats.sheets.table import CsvOptions, Row
from ratings.transfer.problems import BadFile, quoted

DATE_ORDERS = ("dmy", "mdy", "ymd")
SPREADSHEET_DAY_ZERO = datetime(1899, 12, 30, tzinfo=UTC)

_YEAR_LAST = re.compile(r"(?<![\d:/.-])(\d{1,2})(?:[/-]|\. ?| )(\d{1,2})(?:[/-]|\. ?| )(?:\d{4}|\d\d)(?![\d:])")


class Dates:
    def __init__(self, rows: Iterable[Row], options: CsvOptions) -> None:
        try:
            self.zone = ZoneInfo(options.time_zone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise BadFile(f"{quoted(options.time_zone)} is not a time zone such as Europe/Paris.") from None
        self.order = options.date_order or _evident_order(rows)

    def seconds(self, row: Row) -> float:
        moment = row.required("date", self._moment)
        if (time_of_day := row.optional("time", _time_of_day)) is not None:
            moment = datetime.combine(moment, time_of_day, moment.tzinfo)
        moment = moment.replace(tzinfo=moment.tzinfo or self.zone)
        if moment > datetime.now(UTC):
            raise row.problem("date", f"{quoted(row['date'])} is in the future")
        return moment.timestamp()

    def _moment(self, cell: str) -> datetime:
        try:
            moment = self._parse(cell)
        except (ValueError, OverflowError):
            moment = None
        if moment is None or moment.year < 1000:
            raise ValueError(f"{quoted(cell)} is not a whole date; write it like 2024-03-31 or 2024-03-31T18:30+02:00")
        return moment

    def _parse(self, cell: str) -> datetime | None:
        if re.fullmatch(r"\d{5}([.,]\d+)?", cell):
            day_seconds = round(float(cell.replace(",", ".")) * 86400)
            return (SPREADSHEET_DAY_ZERO + timedelta(seconds=day_seconds)).replace(tzinfo=None)
        if re.fullmatch(r"-?\d{9,10}(\.\d+)?|\d{13}", cell):
            return datetime.fromtimestamp(float(cell) / (1000 if len(cell) == 13 and cell.isdigit() else 1), UTC)
        with suppress(ValueError):
            return datetime.fromisoformat(cell)
        # dateutil reads GMT+2 the POSIX way, as two hours behind.
        cell = re.sub(r"(?:GMT|UTC) ?(?=[+-]\d)", "", cell)
        numeric = _YEAR_LAST.search(cell)
        day_first, year_first = (bool(numeric) and self.order == order for order in ("dmy", "ymd"))
        if numeric and int(numeric[1 if self.order == "mdy" else 2]) > 12:
            return None
        # dateutil takes what is missing from a default, so two defaults agree only on a whole date.
        one, other = (
            parser.parse(cell, default=default, dayfirst=day_first, yearfirst=year_first, tzinfos=_offset_only)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001
        )
        return one if one == other else None


def _offset_only(name: str | None, offset: int | None) -> tzinfo | None:
    if name and offset is None:
        raise ValueError("abbreviations such as CST name several zones")
    return None if offset is None else tz.tzoffset(name, offset)


def _time_of_day(cell: str) -> time:
    with suppress(ValueError, OverflowError):
        if re.fullmatch(r"\d{1,2}(:\d\d){1,2}(\.\d+)? ?([ap]m)?|\d{1,2} ?[ap]m", cell, re.IGNORECASE):
            return parser.parse(cell).time()
    raise ValueError(f"{quoted(cell)} is not a time of day such as 18:30; --column time= leaves this column unread")


def _evident_order(rows: Iterable[Row]) -> str:
    proofs: dict[str, Row] = {}
    doubtful = None
    for row in rows:
        if found := _YEAR_LAST.search(row["date"]):
            first, second = int(found[1]), int(found[2])
            if max(first, second) > 12:
                proofs.setdefault("dmy" if first > 12 else "mdy", row)
            elif first != second:
                doubtful = doubtful or row
    if len(proofs) == 2:
        message = f"{quoted(proofs['mdy']['date'])} has the month first, and row {proofs['dmy'].number} the day"
        raise proofs["mdy"].problem("date", message)
    if doubtful and not proofs:
        message = "is ambiguous: the day or the month could be first. Give --date-order dmy or --date-order mdy"
        raise doubtful.problem("date", f"{quoted(doubtful['date'])} {message}")
    return next(iter(proofs), "dmy")

"""Days, months and quarters in a playlist's time zone."""

from datetime import datetime
from zoneinfo import ZoneInfo

from playlists.rules import Rules
from ratings.models.times import DAY_SECONDS, SECOND, from_datetime, to_datetime

MONTHS_IN = {"monthly": 1, "quarterly": 3}


def day_start(seconds: int, rules: Rules) -> int:
    if rules.time_zone == "UTC":
        return seconds - seconds % DAY_SECONDS
    local = to_datetime(seconds * SECOND).astimezone(rules.zone)
    return from_datetime(local.replace(hour=0, minute=0, second=0, fold=0)) // SECOND


def month_after(at: int, zone: ZoneInfo) -> int:
    local = to_datetime(at).astimezone(zone)
    months = local.year * 12 + local.month
    # Where clocks go back across a month's first midnight, that month has begun while the date says otherwise.
    return next(start for each in (months, months + 1) if (start := _month_start(each, zone)) > at)


def period_start(at: int, rules: Rules) -> int | None:
    """When the month or the quarter that holds `at` began. None under seasons that are closed by hand."""
    length = MONTHS_IN.get(rules.season_length)
    if length is None:
        return None
    local = to_datetime(at).astimezone(rules.zone)
    months = local.year * 12 + local.month - 1
    return _month_start(months - months % length, rules.zone)


def season_opening(rules: Rules, previous_close: int | None, first_match: int | None) -> int | None:
    """A period with no matches makes no season, so one on the calendar opens with its first match's period."""
    start = None if first_match is None else period_start(first_match, rules)
    if start is None:
        return first_match if previous_close is None else previous_close
    return start if previous_close is None else max(start, previous_close)


def _month_start(months_since_year_0: int, zone: ZoneInfo) -> int:
    year, month = divmod(months_since_year_0, 12)
    return from_datetime(datetime(year, month + 1, 1, tzinfo=zone))

from datetime import datetime
from zoneinfo import ZoneInfo

from integrations.times import DAY_SECONDS, SECOND, from_datetime, to_datetime
from playlists.rules import Rules

MONTHS_IN = {"monthly": 1, "quarterly": 3}


def day_start(seconds: int, rules: Rules) -> int:
    if rules.time_zone == "UTC":
        return seconds - seconds % DAY_SECONDS
    local = to_datetime(seconds * SECOND).astimezone(rules.zone)
    return from_datetime(local.replace(hour=0, minute=0, second=0, fold=0)) // SECOND


def month_after(at: int, zone: ZoneInfo) -> int:
    local = to_datetime(at).astimezone(zone)
    months = local.year * 12 + local.month
    # If clocks go back across a month's first midnight, the month has begun while the date still shows the last one.
    start = _month_start(months, zone)
    return start if start > at else _month_start(months + 1, zone)


def period_start(at: int, rules: Rules) -> int | None:
    """Return the start of the month or quarter that contains `at`, or None if seasons are closed by hand."""
    length = MONTHS_IN.get(rules.season_length)
    if length is None:
        return None
    local = to_datetime(at).astimezone(rules.zone)
    months = local.year * 12 + local.month - 1
    return _month_start(months - months % length, rules.zone)


def period_end(at: int, rules: Rules) -> int | None:
    """Return the end of the month or quarter that contains `at`, or None if seasons are closed by hand."""
    end = period_start(at, rules)
    for _ in range(MONTHS_IN.get(rules.season_length, 0)):
        end = end and month_after(end, rules.zone)
    return end


def season_opening(rules: Rules, previous_close: int | None, first_match: int | None) -> int | None:
    """Return when a season opened. A calendar season opens with the month or quarter of its first match."""
    start = None if first_match is None else period_start(first_match, rules)
    if start is None:
        return first_match if previous_close is None else previous_close
    return start if previous_close is None else max(start, previous_close)


def _month_start(months_since_year_0: int, zone: ZoneInfo) -> int:
    year, month = divmod(months_since_year_0, 12)
    return from_datetime(datetime(year, month + 1, 1, tzinfo=zone))

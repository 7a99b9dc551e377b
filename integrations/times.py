"""A time that is stored as a number is in microseconds since 1970. The API and files use seconds."""

from datetime import UTC, datetime, timedelta, tzinfo

SECOND = 1_000_000
DAY_SECONDS = 86_400
# Later than any time that a ledger can hold.
NEVER = 2**62
# No match can be dated before this, which is in the year 2.
EARLIEST_SECONDS = -62_100_000_000

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def to_datetime(at: int) -> datetime:
    return _EPOCH + timedelta(microseconds=at)


def from_datetime(moment: datetime) -> int:
    return (moment - _EPOCH) // timedelta(microseconds=1)


def microseconds(seconds: float) -> int:
    whole = int(seconds)
    return whole * SECOND + round((seconds - whole) * SECOND)


def seconds(at: int) -> float:
    return at / SECOND if at % SECOND else at // SECOND


def shown_in(at: int, zone: tzinfo) -> str:
    local = to_datetime(at).astimezone(zone)
    return f"{local.day} {local:%b %Y, %H:%M %Z}"

from datetime import UTC, datetime

DAY = 86_400


def at(*date):
    return int(datetime(*date, tzinfo=UTC).timestamp())

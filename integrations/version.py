from functools import cache
from importlib.metadata import PackageNotFoundError, version


@cache
def our_version() -> str:
    try:
        return version("ladderkeep")
    except PackageNotFoundError:
        # The code is running from a checkout that was never installed.
        return "0"

"""The season reset: the regulars' range is mapped onto a band, and nobody overtakes anybody."""

from collections.abc import Callable, Collection, Sequence


def squish(regulars: Collection[float], band: Sequence[float]) -> Callable[[float], float] | None:
    """The mapping for everybody, or None if ratings carry over. Guests never stretch the range."""
    weakest, strongest = min(regulars, default=0), max(regulars, default=0)
    if weakest == strongest:
        return None
    low, high = band
    return lambda old: min(high, max(low, low + (old - weakest) / (strongest - weakest) * (high - low)))

import gc


def collect_garbage_less_often() -> None:
    """Call this in a process that scans a ledger. By default, a review spends a sixth of its time collecting."""
    gc.set_threshold(20_000)

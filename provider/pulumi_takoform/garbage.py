"""Keep Python's garbage collector from walking, again and again, objects that are all alive."""

import gc

RARE_COLLECTIONS = 100_000


def collect_rarely() -> None:
    """Raise the collector's first threshold.

    With Python's own, the collector takes a third of a large program's time, on the SDK's pending futures. It takes a
    quarter of a short command's, on the modules that it imports, and a sixth of a busy host's, on the calls in flight.
    """
    if 0 < gc.get_threshold()[0] < RARE_COLLECTIONS:
        gc.set_threshold(RARE_COLLECTIONS)

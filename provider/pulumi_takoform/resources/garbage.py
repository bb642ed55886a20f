"""Keep Python's garbage collector out of a preview's way."""

import gc

RARE_COLLECTIONS = 100_000


def collect_rarely() -> None:
    """Raise the collector's first threshold.

    A large program otherwise spends a third of its time in the collector, which walks the SDK's pending futures again
    and again, and finds them all alive. The provider's process does the same with the modules that it imports.
    """
    if 0 < gc.get_threshold()[0] < RARE_COLLECTIONS:
        gc.set_threshold(RARE_COLLECTIONS)

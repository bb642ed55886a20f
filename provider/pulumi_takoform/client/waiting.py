"""How long the client waits: between two tries of a request, and for a change that a host has accepted."""

import random
import sys
import time

from pulumi_takoform.client.errors import UncertainError
from pulumi_takoform.text import duration

RETRY_SETTING = "takoform:retrySeconds, TAKOFORM_RETRY_SECONDS"
_FIRST_BACKOFF_SECONDS = 0.1
_LONGEST_BACKOFF_SECONDS = 4.0
_JITTER_SECONDS = 0.1

_OPERATION_FACTOR = 20  # Takoserver first tries an unconfirmed operation again after 60 s, and may need several tries.
_LONGEST_OPERATION_SECONDS = 3600.0
_POLL_SECONDS = 0.25
_FIRST_PROGRESS_SECONDS = 10.0
_PROGRESS_EVERY_SECONDS = 60.0


class Backoff:
    """The waits between the tries of one request. Each is twice the last, up to 4 s."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._next_seconds = _FIRST_BACKOFF_SECONDS

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started

    def wait(self, limit: float, retry_after: float | None = None) -> bool:
        """Sleep until the next try. Returns False at once if that would be over `limit` seconds after the first."""
        remaining = limit - self.elapsed
        if remaining <= (retry_after or 0):
            return False
        time.sleep(retry_after or min(self._next_seconds + random.uniform(0, _JITTER_SECONDS), remaining))
        self._next_seconds = min(2 * self._next_seconds, _LONGEST_BACKOFF_SECONDS)
        return True


class OperationWait:
    """The waits between the polls of one accepted operation. A long one is reported on standard error."""

    def __init__(self, retry_seconds: float) -> None:
        self._started = time.monotonic()
        self._limit = min(_OPERATION_FACTOR * retry_seconds, _LONGEST_OPERATION_SECONDS)
        self._progress_due = _FIRST_PROGRESS_SECONDS

    def wait(self, operation: str, retry_after: float | None) -> None:
        """Sleep until the next poll. Raises if that is past the limit. `operation` describes it, fit to show."""
        seconds = max(retry_after or 0, _POLL_SECONDS)
        waited = time.monotonic() - self._started
        unfinished = f"{operation} is unfinished" + (f" after {duration(waited)}." if waited >= 1 else ".")
        if waited + seconds > self._limit:
            raise UncertainError(
                f"{unfinished} The next look is due in {duration(seconds)}, which is past the limit of "
                f"{duration(self._limit)} ({_OPERATION_FACTOR} times {RETRY_SETTING}; an hour at most). "
                "It may still finish."
            )
        if waited + seconds >= self._progress_due:
            print(f"{unfinished} Waiting, for up to {duration(self._limit)} in all.", file=sys.stderr, flush=True)
            self._progress_due = waited + seconds + _PROGRESS_EVERY_SECONDS
        time.sleep(seconds)

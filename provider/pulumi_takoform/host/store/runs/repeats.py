"""Whether and when a run is tried again. This reads and writes nothing."""

from enum import Enum, auto

from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.host.store.runs.call import Call, NextTry
from pulumi_takoform.protocol import Verdict

NO_TIME_LEFT = "No time was left for another try."
LATE_SECONDS = 600
"""A run that is still being tried this long after its match makes its trigger failing."""

_FIRST_WAIT_SECONDS = 0.5
_LONGEST_WAIT_IN_A_MINUTE = 4
_LONGEST_WAIT_SECONDS = 300
_LAST_TRY_SECONDS = 5  # With `retry_for`, the last try is due this long before the end.
_BETWEEN_RETRIES_SECONDS = 60


class Ground(Enum):
    """On what ground a try may be repeated."""

    NO_WORK_STARTED = auto()
    ALLOWED = auto()
    """Work may have started, but the worker lists the reply's status, or the call may never have left."""
    RETRIES = auto()
    """Work may have started, so a repeat uses one of the worker's `retries`."""


def plan(
    call: Call, verdict: Verdict, ground: Ground, first_try_at: float, now: float, least_wait: float = 0
) -> tuple[Verdict, NextTry | None]:
    """Return the run's next try or, if it has none, None. The verdict says so if only time was lacking."""
    retries, retry_for = (call.worker.settings.retries, call.worker.settings.retry_for) if call.worker else (0, 0)
    retries_used = call.retries_used
    if ground is Ground.RETRIES:
        if call.manual or retries_used >= retries:
            return verdict, None
        retries_used, least_wait = retries_used + 1, max(least_wait, _BETWEEN_RETRIES_SECONDS)
    # The tries count from the match. A run that began later, such as one that is caught up, has its own.
    begins_at = call.scheduled_for if first_try_at < call.scheduled_for + WINDOW_SECONDS else first_try_at
    seconds = WINDOW_SECONDS if call.manual else max(retry_for, WINDOW_SECONDS)
    closes_at = begins_at + seconds
    wait = _FIRST_WAIT_SECONDS * 2 ** min(call.tries, 10)
    if seconds == WINDOW_SECONDS:
        wait = min(wait, _LONGEST_WAIT_IN_A_MINUTE)
    else:
        wait = min(wait, _LONGEST_WAIT_SECONDS, max(closes_at - _LAST_TRY_SECONDS - now, _LAST_TRY_SECONDS))
    if (retry_at := now + max(wait, least_wait)) >= closes_at:
        return verdict._replace(detail=f"{verdict.detail} {NO_TIME_LEFT}"), None
    late_at = begins_at + LATE_SECONDS if seconds > LATE_SECONDS else None
    repeated = call.repeated or ground is not Ground.NO_WORK_STARTED
    return verdict, NextTry(retry_at, closes_at, late_at, retries_used, int(repeated))

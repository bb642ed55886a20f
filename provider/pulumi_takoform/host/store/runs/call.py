"""A run as the replica that calls it sees it, and what came of a try."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.form.endpoint import RunIdentity
from pulumi_takoform.host.store.workers.versions import CallableWorker
from pulumi_takoform.protocol import Verdict


@dataclass(slots=True)
class Call:
    run_id: int
    worker_id: int
    worker: CallableWorker | None
    """None if the worker was deleted after the match was claimed."""
    scheduled_for: int
    closes_at: float
    """The moment after which this try does not start."""
    manual: bool = False
    repeated: bool = False
    """An earlier try may have started work."""
    tries: int = 0
    """How many tries have ended."""
    retries_used: int = 0
    """How many of its worker's `retries` the run has had."""
    first_try_at: float | None = None
    answering: bool = False
    """The worker's last call got a reply."""
    claimed_at: float = 0
    """When this replica took the run. Its call is no earlier, so it comes after any failure that was known by then."""
    identity: RunIdentity | None = None
    """Set only for a call to an HttpEndpoint."""
    marked_at: float = -math.inf
    """When the database was last told that the call may be sent, by the monotonic clock."""
    lost: bool = False
    """Another replica has taken the run over."""

    def is_open(self, now: float) -> bool:
        """Whether the call may still start. Not if the clock has been put back by more than a minute."""
        return self.scheduled_for - WINDOW_SECONDS < now < self.closes_at


class NextTry(NamedTuple):
    """What a run waits for. The fields are its columns."""

    retry_at: float
    closes_at: float
    late_at: float | None
    retries_used: int
    repeated: int
    """As a number, which both databases read from JSON as a boolean."""


class CallResult(NamedTuple):
    call: Call
    verdict: Verdict
    url: str | None
    started_at: float | None
    """When this try began. None if no call was made."""
    answered_at: float
    replied: bool | None = None
    """Whether the worker replied. None if it was not tried."""
    status: int | None = None
    request_id: str | None = None
    next_try: NextTry | None = None
    """Set if the run is not over."""


class Taken(NamedTuple):
    """The runs that a replica has taken in one transaction."""

    calls: list[Call]
    more: bool = False
    """Whether more may be left to take."""

"""Make one try at a run's call, and decide whether and when there is to be another."""

import asyncio
from collections.abc import Awaitable, Callable

from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.form.endpoint import RunIdentity
from pulumi_takoform.host.firing.attempts import Attempt, Reach
from pulumi_takoform.host.firing.marker import Marker
from pulumi_takoform.host.store.db.clock import Clock
from pulumi_takoform.host.store.runs.calls import DELETED, NO_TIME_LEFT, WINDOW_CLOSED, Call, CallResult
from pulumi_takoform.host.store.workers.versions import CallTarget
from pulumi_takoform.protocol import Outcome, Verdict, failed

Send = Callable[[CallTarget, float, RunIdentity | None], Awaitable[Attempt]]
"""`Caller.call`."""

_FIRST_WAIT_SECONDS = 0.5
_LONGEST_WAIT_IN_A_MINUTE = 4
_LONGEST_WAIT_SECONDS = 300
_LAST_TRY_SECONDS = 5  # With `retry_for`, the last try is due this long before the end.
_REFUSALS = (429, 502, 503, 521)
_QUICK_SECONDS = 5
"""A refusal that comes later may be from a proxy that gave up on work which had started."""
_NO_WORK_DONE = (Outcome.SKIPPED, Outcome.MISSED)
_EARLIER_CALL = "An earlier call for this run may have started work, whose result is unknown. At the repeat: "


class Delivery:
    def __init__(self, clock: Clock, send: Send, marker: Marker, stopping: asyncio.Event) -> None:
        self._clock, self._send, self._marker, self._stopping = clock, send, marker, stopping

    async def deliver(self, call: Call) -> CallResult | None:
        """Try a call once. None if the run is left to the database: it is another replica's, or this one stops."""
        if call.worker is None:
            return self.result(call, Verdict(Outcome.MISSED, DELETED))
        target = call.worker.pick()
        if target.problem:
            return self.result(call, failed(target.problem))
        while call.is_open(now := self._clock.now()):
            if call.lost or self._stopping.is_set():
                return None
            if now < (opens_at := max(call.scheduled_for, call.claimed_at)):  # The clock has stepped back.
                await self._clock.sleep(opens_at - now, unless=self._stopping)
            elif not self._marker.is_fresh(call):
                await asyncio.shield(self._marker.request([call]))
            else:
                attempt = await self._send(target, call.closes_at - now, call.identity)
                return self._result_of(call, attempt, target, now)
        return self.too_late(call, WINDOW_CLOSED)

    def too_late(self, call: Call, why: str) -> CallResult | None:
        """End a call that could not start in time. None for a retry: the database has its last try's detail."""
        return None if call.tries else self.result(call, Verdict(Outcome.MISSED, why))

    def result(self, call: Call, verdict: Verdict) -> CallResult:
        """Make the result of a run that ends with no call."""
        return CallResult(call, _allowing_for_repeat(call, verdict), None, None, self._clock.now())

    def _result_of(self, call: Call, attempt: Attempt, target: CallTarget, started_at: float) -> CallResult:
        verdict, replied, now, retry_at = attempt.verdict, attempt.reach is Reach.REPLIED, self._clock.now(), None
        if _may_repeat(call, attempt, target, now - started_at):
            call.repeated |= replied
            if call.repeated or not call.manual:  # Whoever fires by hand wants to hear at once that nothing listens.
                retry_at = _next_try_at(call, now, attempt.retry_after)
                if retry_at is None:
                    verdict = failed(f"{verdict.detail} {NO_TIME_LEFT}")
        return CallResult(call, _allowing_for_repeat(call, verdict), target.url, started_at, now, replied, retry_at)


def _may_repeat(call: Call, attempt: Attempt, target: CallTarget, took: float) -> bool:
    """Whether a try started no work, or got a status that its worker lists."""
    if attempt.reach is Reach.NO_CONNECTION:
        return True
    if target.settings.retry_statuses is not None:
        return attempt.status in target.settings.retry_statuses
    return bool(call.worker and call.worker.retry_for) and attempt.status in _REFUSALS and took <= _QUICK_SECONDS


def _allowing_for_repeat(call: Call, verdict: Verdict) -> Verdict:
    """If an earlier call may have started work, "no work was done" would be a guess."""
    if call.repeated and verdict.outcome in _NO_WORK_DONE:
        return Verdict(Outcome.INTERRUPTED, _EARLIER_CALL + verdict.detail)
    return verdict


def _next_try_at(call: Call, now: float, retry_after: float) -> float | None:
    """Double the wait after each try, up to a limit, but wait at least `retry_after`. None if no time is left."""
    ends_at = call.scheduled_for + call.retry_for
    wait = _FIRST_WAIT_SECONDS * 2 ** min(call.tries, 10)
    if call.retry_for == WINDOW_SECONDS:
        wait = min(wait, _LONGEST_WAIT_IN_A_MINUTE)
    else:
        wait = min(wait, _LONGEST_WAIT_SECONDS, max(ends_at - _LAST_TRY_SECONDS - now, _LAST_TRY_SECONDS))
    retry_at = now + max(wait, retry_after)
    return retry_at if retry_at < ends_at else None

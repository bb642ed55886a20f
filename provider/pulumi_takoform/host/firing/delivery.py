"""Make one try at a run's call, and say on what ground, if any, it may be repeated."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace

from pulumi_takoform.form.endpoint import RunIdentity
from pulumi_takoform.host.firing.attempts import Attempt, Reach
from pulumi_takoform.host.firing.marker import Marker
from pulumi_takoform.host.store.db.clock import Clock
from pulumi_takoform.host.store.runs import repeats
from pulumi_takoform.host.store.runs.call import Call, CallResult
from pulumi_takoform.host.store.runs.repeats import Ground
from pulumi_takoform.host.store.runs.tries import DELETED, WINDOW_CLOSED
from pulumi_takoform.host.store.workers.versions import CallTarget
from pulumi_takoform.protocol import Outcome, Verdict, failed

Send = Callable[[CallTarget, float, RunIdentity | None], Awaitable[Attempt]]
"""`Caller.call`."""

_REFUSALS = (429, 502, 503, 521)
_QUICK_SECONDS = 5
"""A refusal that comes later may be from a proxy that gave up on work which had started."""
_NO_WORK_DONE = (Outcome.SKIPPED, Outcome.MISSED)
_EARLIER_CALL = "An earlier call for this run may have started work, whose result is unknown. At the repeat: "
_MAY_HAVE_STARTED = "An earlier call for this run may have started work."


class Delivery:
    def __init__(self, clock: Clock, send: Send, marker: Marker, stopping: asyncio.Event) -> None:
        self._clock, self._send, self._marker, self._stopping = clock, send, marker, stopping
        self.newly_left: set[int] = set()
        """The runs whose calls are in flight, and that the database does not yet know to have left."""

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
                began = self._clock.monotonic()
                self.newly_left.add(call.run_id)
                try:
                    attempt = await self._send(target, call.closes_at - now, call.identity)
                finally:
                    self.newly_left.discard(call.run_id)
                if attempt.sealed_token:
                    call.worker = replace(call.worker, sealed=[*call.worker.sealed, attempt.sealed_token])
                return self._result_of(call, attempt, target, now, took=self._clock.monotonic() - began)
        return self.too_late(call, WINDOW_CLOSED)

    def too_late(self, call: Call, why: str) -> CallResult | None:
        """End a call that could not start in time. None for a retry: the database has its last try's detail."""
        return None if call.tries else self.result(call, Verdict(Outcome.MISSED, why))

    def result(self, call: Call, verdict: Verdict) -> CallResult:
        """Make the result of a run that ends with no call."""
        return CallResult(call, _allowing_for_repeat(call, verdict), None, None, self._clock.now())

    def _result_of(
        self, call: Call, attempt: Attempt, target: CallTarget, started_at: float, took: float
    ) -> CallResult:
        verdict, now, next_try = _allowing_for_repeat(call, attempt.verdict), self._clock.now(), None
        if call.repeated and attempt.reach in (Reach.NOT_CALLED, Reach.NO_CONNECTION):
            verdict = verdict._replace(detail=f"{verdict.detail} {_MAY_HAVE_STARTED}")
        if verdict.outcome is not Outcome.ACCEPTED and (ground := _ground(call, attempt, target, took)):
            first_try_at = call.first_try_at or started_at
            verdict, next_try = repeats.plan(call, verdict, ground, first_try_at, now, attempt.retry_after)
        replied = None if attempt.reach is Reach.NOT_CALLED else attempt.reach is Reach.REPLIED
        return CallResult(
            call, verdict, target.url, started_at, now, replied, attempt.status, attempt.request_id, next_try
        )


def _ground(call: Call, attempt: Attempt, target: CallTarget, took: float) -> Ground | None:
    """Say on what ground a try that did not go well may be repeated. None if another would only end the same way."""
    status, settings = attempt.status or 0, target.settings
    if attempt.reach is Reach.NO_CONNECTION:  # Whoever fires by hand wants to hear at once that nothing listens.
        return None if call.manual and not call.tries else Ground.NO_WORK_STARTED
    if status in (settings.retry_statuses or ()):
        return Ground.ALLOWED
    is_quick_refusal = status in _REFUSALS and took <= _QUICK_SECONDS
    if is_quick_refusal and settings.retry_for and settings.retry_statuses is None:
        return Ground.NO_WORK_STARTED
    gave_up = status >= 500 or status == 408 or (status in _REFUSALS and not is_quick_refusal)
    if gave_up or attempt.reach is Reach.NO_REPLY or attempt.verdict.outcome is Outcome.FAULT:
        return Ground.RETRIES
    return None


def _allowing_for_repeat(call: Call, verdict: Verdict) -> Verdict:
    """If an earlier call may have started work, "no work was done" would be a guess."""
    if call.repeated and verdict.outcome in _NO_WORK_DONE:
        return Verdict(Outcome.INTERRUPTED, _EARLIER_CALL + verdict.detail)
    return verdict

"""Make all the tries for one run, within its window."""

import asyncio
from collections.abc import Awaitable, Callable

from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.host.firing.marker import Marker
from pulumi_takoform.host.firing.outbound.caller import Attempt
from pulumi_takoform.host.store.db.clock import Clock
from pulumi_takoform.host.store.runs.calls import DELETED, WINDOW_CLOSED, Call, CallResult
from pulumi_takoform.host.store.workers.versions import CallTarget
from pulumi_takoform.protocol import Outcome, Verdict, failed

Send = Callable[[CallTarget, float], Awaitable[Attempt]]
"""`Caller.call`."""

_RETRY_SECONDS = (0.5, 1, 2, 4)
_NEVER_SENT = Verdict(Outcome.MISSED, WINDOW_CLOSED)
_NO_WORK_DONE = (Outcome.SKIPPED, Outcome.MISSED)
_EARLIER_CALL = "An earlier call for this run may have started work, whose result is unknown. At the repeat: "


class Delivery:
    def __init__(self, clock: Clock, send: Send, marker: Marker, stopping: asyncio.Event) -> None:
        self._clock, self._send, self._marker, self._stopping = clock, send, marker, stopping

    async def deliver(self, call: Call) -> CallResult | None:
        """Call until there is a result. None if another replica has taken the run, or this one is stopping."""
        if call.worker is None:
            return self.result(call, Verdict(Outcome.MISSED, DELETED))
        target = call.worker.pick()
        if target.problem:
            return self.result(call, failed(target.problem))
        verdict, started_at, replied, tries = _NEVER_SENT, None, None, 0
        while call.scheduled_for - WINDOW_SECONDS < (now := self._clock.now()) < call.closes_at:
            if call.lost or self._stopping.is_set():
                return None
            if now < call.scheduled_for:  # The clock has stepped back since the claim.
                await self._clock.sleep(call.scheduled_for - now, unless=self._stopping)
            elif not self._marker.is_fresh(call):
                await asyncio.shield(self._marker.request([call]))
            else:
                started_at = now
                verdict, replied, retry_after = await self._send(target, call.closes_at - now)
                if retry_after is None:
                    break
                call.repeated |= replied
                wait = max(retry_after, _RETRY_SECONDS[min(tries, len(_RETRY_SECONDS) - 1)])
                tries += 1
                if (call.manual and not call.repeated) or self._clock.now() + wait >= call.closes_at:
                    break
                await self._clock.sleep(wait, unless=self._stopping)
        return self.result(call, verdict, None if started_at is None else target.url, started_at, replied)

    def result(
        self,
        call: Call,
        verdict: Verdict,
        url: str | None = None,
        started_at: float | None = None,
        replied: bool | None = None,
    ) -> CallResult:
        """Make a result. If an earlier call may have started work, "no work was done" would be a guess."""
        if call.repeated and verdict.outcome in _NO_WORK_DONE:
            verdict = Verdict(Outcome.INTERRUPTED, _EARLIER_CALL + verdict.detail)
        return CallResult(call, verdict, url, started_at, self._clock.now(), replied)

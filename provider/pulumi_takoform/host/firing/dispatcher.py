"""Make the calls for claimed runs: a queue for each worker, so that a stuck one holds up only itself."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.host.firing.caller import RetryError
from pulumi_takoform.host.store.calls import DELETED, WINDOW_CLOSED, Call, Result
from pulumi_takoform.host.store.clock import Clock
from pulumi_takoform.host.store.workers import Target
from pulumi_takoform.protocol import Outcome, Verdict, failed

log = logging.getLogger(__name__)
Send = Callable[[Target, float], Awaitable[Verdict]]
"""`Caller.call`."""
Mark = Callable[[list[int]], Awaitable[set[int] | None]]
"""Stores that these runs' calls are about to be sent. Returns those that must not be, or None if it could not tell."""

_TURN_SECONDS = 0.01
_SPARE_LAG_SECONDS = 0.002
_SPARE_CPU_SHARE = 0.7
_STALL_SECONDS = 0.1
_NEW_LANES_PER_TURN = 64
_RETRY_SECONDS = (0.5, 1, 2, 4)
_NO_RESULT = (Outcome.SKIPPED, Outcome.MISSED)
_EARLIER_CALL = "An earlier call for this run may have started work, whose result is unknown. At the repeat: "


@dataclass(slots=True)
class _Queue:
    calls: deque[Call] = field(default_factory=deque)
    lanes: int = 0
    in_flight: int = 0
    moved_at: float = 0


class Dispatcher:
    """A lane is a task that makes one worker's calls one after another.

    A quick worker is served fastest by few lanes, which reuse their connections. So a worker starts with one, and gets
    twice as many each turn, up to the cap, while the process has time to spare or the worker's queue stands still.

    A call is marked in the database before it is sent, so that after a crash the calls that were never sent are known.
    One transaction marks, for every worker that waits for it, as many calls as could be in flight at once.
    """

    def __init__(self, clock: Clock, send: Send, mark: Mark, cap: int) -> None:
        self.held: set[int] = set()
        """The runs that are waiting, in flight, or finished but not yet recorded."""
        self.results: list[Result] = []
        self.unsent: list[Call] = []
        """The runs that `stop` gave up before any connection was made."""
        self.changed = asyncio.Event()
        self._clock = clock
        self._send = send
        self._mark = mark
        self._cap = cap
        self._unmarked: dict[int, _Queue] = {}
        self._marker: asyncio.Task[None] | None = None
        self._queues: dict[int, _Queue] = {}
        self._growing: dict[int, _Queue] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._opener: asyncio.Task[None] | None = None
        self._stopping = asyncio.Event()

    @property
    def busy(self) -> bool:
        return bool(self._queues)

    def submit(self, calls: Iterable[Call]) -> None:
        for call in calls:
            if call.run_id in self.held:
                continue
            if self._stopping.is_set():
                self.unsent.append(call)
            else:
                self.held.add(call.run_id)
                queue = self._queues.get(call.worker_id) or self._queues.setdefault(call.worker_id, _Queue())
                queue.calls.append(call)
                self._growing[call.worker_id] = queue
        if self._growing and (self._opener is None or self._opener.done()):
            self._opener = asyncio.create_task(self._open_lanes())

    def withdraw(self) -> list[Call]:
        """Forget the calls that have not started, and return their runs."""
        withdrawn = [call for queue in self._queues.values() for call in queue.calls]
        for queue in self._queues.values():
            queue.calls.clear()
        self.held.difference_update(call.run_id for call in withdrawn)
        return withdrawn

    def expire(self) -> None:
        """Record as missed what waits behind stuck calls when its window closes."""
        now = self._clock.now()
        for queue in self._queues.values():
            while queue.calls and queue.calls[0].closes_at <= now:
                busy = f" The worker had {queue.lanes} calls in flight, and --max-calls-per-worker is {self._cap}."
                self._finish(queue.calls.popleft(), Verdict(Outcome.MISSED, WINDOW_CLOSED + busy))

    def stop(self) -> None:
        """Start no more calls. Those in flight go on."""
        self._stopping.set()
        self.unsent += self.withdraw()

    async def cancel(self) -> None:
        tasks = [*self._tasks, *filter(None, (self._opener, self._marker))]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _open_lanes(self) -> None:
        loop = asyncio.get_running_loop()
        lag, spare = 0.0, False
        while True:
            budget = _NEW_LANES_PER_TURN
            stalled_since = loop.time() - _STALL_SECONDS - 5 * lag
            for worker_id, queue in sorted(self._growing.items(), key=lambda item: item[1].lanes):
                room = min(self._cap - queue.lanes, len(queue.calls))
                if room <= 0:
                    del self._growing[worker_id]
                    self._drop_if_done(worker_id, queue)
                elif queue.lanes == 0 or spare or queue.moved_at < stalled_since:
                    count = min(room, max(1, queue.lanes), budget)
                    budget -= count
                    for _ in range(count):
                        self._add_lane(worker_id, queue)
            if not self._growing:
                return
            due, used = loop.time() + _TURN_SECONDS, time.process_time()
            await asyncio.sleep(_TURN_SECONDS)
            lag = loop.time() - due
            spare = lag < _SPARE_LAG_SECONDS and time.process_time() - used < _SPARE_CPU_SHARE * _TURN_SECONDS

    def _add_lane(self, worker_id: int, queue: _Queue) -> None:
        queue.lanes += 1
        task = asyncio.create_task(self._lane(worker_id, queue))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _lane(self, worker_id: int, queue: _Queue) -> None:
        loop = asyncio.get_running_loop()
        try:
            while queue.calls:
                queue.moved_at = loop.time()
                if not queue.calls[0].marked:
                    self._unmarked[worker_id] = queue
                    if self._marker is None or self._marker.done():
                        self._marker = asyncio.create_task(self._mark_next_calls())
                    await asyncio.shield(self._marker)
                    continue
                call = queue.calls.popleft()
                queue.in_flight += 1
                try:
                    await self._deliver(call)
                except Exception:
                    log.exception("call crashed", extra={"fields": {"run": call.run_id}})
                    self._finish(call, failed("The host met an error of its own. See the host's log."))
                queue.in_flight -= 1
        finally:
            queue.lanes -= 1
            self._drop_if_done(worker_id, queue)

    async def _mark_next_calls(self) -> None:
        queues, self._unmarked = self._unmarked.values(), {}
        calls = [call for queue in queues for call in islice(queue.calls, self._cap - queue.in_flight)]
        lost = await self._mark([call.run_id for call in calls if not call.marked])
        if lost is None:
            await asyncio.sleep(_RETRY_SECONDS[0])
            return
        for call in calls:
            call.marked = call.run_id not in lost
        for queue in queues if lost else ():
            self.held -= lost.intersection(call.run_id for call in queue.calls)
            queue.calls = deque(call for call in queue.calls if call.run_id not in lost)

    def _drop_if_done(self, worker_id: int, queue: _Queue) -> None:
        if not queue.lanes and not queue.calls and self._queues.get(worker_id) is queue:
            del self._queues[worker_id]
            self.changed.set()

    async def _deliver(self, call: Call) -> None:
        if call.worker is None:
            self._finish(call, Verdict(Outcome.MISSED, DELETED))
            return
        target = call.worker.pick()
        if target.problem:
            self._finish(call, failed(target.problem))
            return
        verdict, started_at, attempts = Verdict(Outcome.MISSED, WINDOW_CLOSED), None, 0
        while call.scheduled_for - WINDOW_SECONDS < (now := self._clock.now()) < call.closes_at:
            if now < call.scheduled_for:  # The clock has stepped back since the claim.
                pause = call.scheduled_for - now
            else:
                started_at = now
                try:
                    verdict = await self._send(target, call.closes_at - now)
                    break
                except RetryError as error:
                    verdict = failed(str(error))
                    call.repeated |= error.answered
                    pause = max(error.after, _RETRY_SECONDS[min(attempts, len(_RETRY_SECONDS) - 1)])
                attempts += 1
                if (call.manual and not call.repeated) or self._clock.now() + pause >= call.closes_at:
                    break
            with suppress(TimeoutError):
                await asyncio.wait_for(self._stopping.wait(), pause)
                self.held.discard(call.run_id)
                self.unsent.append(call)
                return
        self._finish(call, verdict, None if started_at is None else target.url, started_at)

    def _finish(self, call: Call, verdict: Verdict, url: str | None = None, started_at: float | None = None) -> None:
        if call.repeated and verdict.outcome in _NO_RESULT:
            verdict = Verdict(Outcome.INTERRUPTED, _EARLIER_CALL + verdict.detail)
        self.results.append(Result(call, verdict, url, started_at, self._clock.now()))
        self.changed.set()

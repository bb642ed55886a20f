"""Hold claimed runs until they are recorded, and make their calls: each worker's in lanes of its own."""

import asyncio
import logging
import math
import time
from collections import deque
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from pulumi_takoform.host.firing.delivery import Delivery, Send
from pulumi_takoform.host.firing.lanes import TURN_SECONDS, Backlog, Lanes
from pulumi_takoform.host.firing.limits import Limits
from pulumi_takoform.host.firing.marker import Mark, Marker
from pulumi_takoform.host.store.db.clock import Clock
from pulumi_takoform.host.store.runs.call import Call, CallResult
from pulumi_takoform.host.store.runs.tries import WINDOW_CLOSED
from pulumi_takoform.protocol import failed

log = logging.getLogger(__name__)
_LANE_SECONDS = 1.0  # A lane is given up after this long, if another worker has none.
_MOST_MARKED_AHEAD = 256


class Done(NamedTuple):
    results: list[CallResult]
    unsent: list[Call]
    """The calls that go back to the database with none in flight: all at a stop, and retries that ran out of time."""


class Dispatcher:
    def __init__(self, clock: Clock, send: Send, mark: Mark, limits: Limits) -> None:
        self._clock, self._limits = clock, limits
        self._stopping, self._changed = asyncio.Event(), asyncio.Event()
        self._lanes = Lanes(limits)
        self._marker = Marker(clock, mark)
        self._delivery = Delivery(clock, send, self._marker, self._stopping)
        self._held: dict[int, Call] = {}
        self._backlogs: dict[int, Backlog] = {}
        self._marking: dict[Backlog, asyncio.Task[None]] = {}
        self._done = Done([], [])
        self._first_close = math.inf
        self._tasks: set[asyncio.Task[None]] = set()
        self._opener: asyncio.Task[None] | None = None

    @property
    def calling(self) -> bool:
        """Whether any call is waiting or in flight."""
        return bool(self._backlogs)

    @property
    def empty(self) -> bool:
        """Whether nothing is left to call or to store."""
        return not self._backlogs and not any(self._done)

    @property
    def stopped(self) -> bool:
        """Whether it starts no calls."""
        return self._stopping.is_set()

    @property
    def longest_timeout(self) -> float:
        """The longest `timeout_seconds` among the workers of the runs that it holds; 0 if it holds none."""
        workers = {call.worker_id: call.worker for call in self._held.values()}
        return max((worker.timeout_seconds for worker in workers.values() if worker), default=0)

    @property
    def queued_workers(self) -> list[int]:
        """The ids of the workers whose calls are waiting for a lane."""
        return [worker_id for worker_id, backlog in self._backlogs.items() if backlog.waiting]

    @property
    def newly_left(self) -> set[int]:
        """The runs whose calls have left, which the database has yet to be told. Whoever tells it removes them."""
        return self._delivery.newly_left

    def submit(self, calls: Iterable[Call]) -> None:
        """Queue calls. A run that is held already is not queued again."""
        grown: dict[int, Backlog] = {}
        for call in calls:
            if (held := self._held.get(call.run_id)) and not held.lost:
                held.repeated |= call.repeated
                continue
            self._held[call.run_id] = call
            if self._stopping.is_set():
                self._done.unsent.append(call)
                continue
            if (backlog := self._backlogs.get(call.worker_id)) is None:
                backlog = self._backlogs[call.worker_id] = Backlog(call.worker_id, call.answering)
            backlog.waiting.append(call)
            grown[call.worker_id] = backlog
            self._first_close = min(self._first_close, call.closes_at)
        for backlog in grown.values():
            self._lanes.ask(backlog)
        self._open_lanes()

    def done(self, limit: int) -> Done:
        """Return the oldest of what is to be stored. It is returned again until it is passed to `forget`."""
        if self._clock.now() >= self._first_close:
            self._expire()
        self._changed.clear()
        return Done(self._done.results[:limit], self._done.unsent[:limit])

    def forget(self, done: Done) -> None:
        del self._done.results[: len(done.results)], self._done.unsent[: len(done.unsent)]
        for call in (*(result.call for result in done.results), *done.unsent):
            self._let_go(call)

    async def wait(self) -> None:
        """Wait until something has changed since the last `done`."""
        await self._changed.wait()

    def stop(self) -> None:
        """Start no more calls until `resume`, and give back those that wait. Those in flight go on."""
        self._stopping.set()
        for backlog in list(self._backlogs.values()):
            self._done.unsent.extend(backlog.waiting)
            backlog.waiting.clear()
            self._drop_if_empty(backlog)
        self._changed.set()

    def resume(self) -> None:
        """Start calls again, from the next that is submitted."""
        self._stopping.clear()

    async def cancel(self) -> None:
        self._stopping.set()
        tasks = [*self._tasks, *filter(None, [self._opener])]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, self._marker.cancel(), return_exceptions=True)

    def _open_lanes(self) -> None:
        if (self._opener is None or self._opener.done()) and self._lanes.can_grant and not self._stopping.is_set():
            self._opener = asyncio.create_task(self._grant_lanes())

    async def _grant_lanes(self) -> None:
        due_at = time.monotonic()
        while self._lanes.can_grant:
            now = time.monotonic()
            late_by, due_at = now - due_at, now + TURN_SECONDS
            for backlog in self._lanes.grant(now, late_by):
                task = asyncio.create_task(self._run_lane(backlog))
                self._tasks.add(task)
                task.add_done_callback(self._tasks.discard)
            await asyncio.sleep(TURN_SECONDS)

    async def _run_lane(self, backlog: Backlog) -> None:
        until = self._clock.monotonic() + _LANE_SECONDS
        try:
            while backlog.waiting:
                if not self._marker.is_fresh(backlog.waiting[0]):
                    await self._mark_next(backlog)
                    continue
                await self._call_next(backlog)
                if self._clock.monotonic() >= until and self._lanes.crowded:
                    break
        finally:
            self._lanes.close(backlog)
            self._drop_if_empty(backlog)
            self._open_lanes()

    async def _mark_next(self, backlog: Backlog) -> None:
        """Mark as many calls as could be in flight at once, and one more for each reply that the worker has given."""
        if (task := self._marking.get(backlog)) is None or task.done():
            count = self._limits.per_worker - backlog.in_flight + min(backlog.replies, _MOST_MARKED_AHEAD)
            task = self._marking[backlog] = self._marker.request(islice(backlog.waiting, count))
        backlog.awaits_database = True
        await asyncio.shield(task)
        backlog.awaits_database, backlog.moved_at = False, time.monotonic()

    async def _call_next(self, backlog: Backlog) -> None:
        call = backlog.waiting.popleft()
        backlog.in_flight += 1
        began = time.monotonic()
        try:
            result = await self._delivery.deliver(call)
        except Exception:
            log.exception("call crashed", extra={"fields": {"run": call.run_id}})
            result = self._delivery.result(call, failed("The host met an error of its own. See the host's log."))
        backlog.in_flight -= 1
        backlog.moved_at = time.monotonic()
        backlog.last_took = backlog.moved_at - began
        self._finish(call, result)
        self._changed.set()
        if result and result.replied is not None:
            self._lanes.count_reply(backlog, replied=result.replied)
            if backlog.replies == 1:  # It now ranks higher, and leaves room for one more that has not answered.
                self._open_lanes()

    def _finish(self, call: Call, result: CallResult | None) -> None:
        if result:
            self._done.results.append(result)
        elif call.lost:
            self._let_go(call)
        else:
            self._done.unsent.append(call)

    def _expire(self) -> None:
        """End as missed the calls that still wait when their window closes."""
        now, self._first_close = self._clock.now(), math.inf
        for backlog in list(self._backlogs.values()):
            why = f"{WINDOW_CLOSED} {self._why_it_waited(backlog)}"
            calls, backlog.waiting = backlog.waiting, deque()
            for call in calls:
                if call.closes_at <= now:
                    self._finish(call, self._delivery.too_late(call, why))
                else:
                    backlog.waiting.append(call)
                    self._first_close = min(self._first_close, call.closes_at)
            self._drop_if_empty(backlog)

    def _why_it_waited(self, backlog: Backlog) -> str:
        if backlog.lanes >= self._limits.per_worker:
            return f"The worker had {backlog.lanes} calls in flight, and --max-calls-per-worker is {backlog.lanes}."
        return (
            f"The host had {self._lanes.open:,} calls in flight, {backlog.lanes} of them to this worker. Its limit of "
            f"{self._limits.open_files:,} open files allows {self._limits.calls:,}, some only to workers that answer."
        )

    def _let_go(self, call: Call) -> None:
        if self._held.get(call.run_id) is call:
            del self._held[call.run_id]

    def _drop_if_empty(self, backlog: Backlog) -> None:
        if not backlog.lanes and not backlog.waiting:
            del self._backlogs[backlog.worker_id]
            self._marking.pop(backlog, None)
            self._changed.set()

"""One replica's loop: record what has finished, stay alive, claim what is due."""

import asyncio
import logging
import math
import uuid
from contextlib import suppress

from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.host.errors import ApiError
from pulumi_takoform.host.firing.delivery import Send
from pulumi_takoform.host.firing.dispatcher import Dispatcher
from pulumi_takoform.host.firing.limits import Limits
from pulumi_takoform.host.firing.watch import BEAT_SECONDS, Watch
from pulumi_takoform.host.monitoring import Monitor
from pulumi_takoform.host.store import calls, claims, replicas, reports, schedules
from pulumi_takoform.host.store.calls import Result
from pulumi_takoform.host.store.database import OUTAGES, Database, cause_of
from pulumi_takoform.host.store.matches import minute_of
from pulumi_takoform.protocol import Outcome

log = logging.getLogger(__name__)

_BATCH = 2500
_RECORD_BATCH = 5000
_GATHER_SECONDS = 0.25  # Results that come within this time share one transaction.
_RETRY_SECONDS = 0.5
_STALLED_SECONDS = 10.0
_LAST_TRIES = 20


class Scheduler:
    def __init__(self, database: Database, send: Send, limits: Limits, monitor: Monitor) -> None:
        self.replica = uuid.uuid4().hex[:12]
        self.started = asyncio.Event()
        """Set once the first step has been tried."""
        self._database = database
        self._clock = database.clock
        self.dispatcher = Dispatcher(self._clock, send, self._mark_started, limits)
        self._monitor = monitor
        self._watch = Watch()
        self._lock = asyncio.Lock()
        self._next_beat = -math.inf
        self._stepped_at = -math.inf
        self._in_doubt = False
        self._stopping = False

    @property
    def ready(self) -> bool:
        return (
            not self._stopping and not self._in_doubt and self._clock.monotonic() - self._stepped_at < _STALLED_SECONDS
        )

    def stop(self) -> None:
        """Have `run` finish the calls in flight, leave the others to another replica, and return."""
        self._stopping = True
        self.dispatcher.stop()

    async def run(self) -> None:
        failures = 0
        while not self._stopping or not self.dispatcher.empty:
            try:
                wait = await self.step()
            except Exception as error:
                failures += 1
                if failures == 1 and isinstance(error, OUTAGES):
                    log.error("database unavailable", extra={"fields": {"cause": cause_of(error)}})
                elif failures == 1:
                    log.exception("scheduler step failed")
                if self._stopping and not self.dispatcher.calling and failures > _LAST_TRIES:
                    return
                await asyncio.sleep(_RETRY_SECONDS)
                continue
            finally:
                self.started.set()
            if failures:
                failures = 0
                log.info("scheduler recovered")
            await self._rest(wait)
        with suppress(*OUTAGES):
            await self._database.write(replicas.leave, self.replica)

    async def step(self) -> float:
        """Do what is due, and return how many seconds can pass before the next step."""
        # Taken first, so that a minute which begins during this step is not slept through.
        next_minute = minute_of(self._clock.now()) + WINDOW_SECONDS
        async with self._lock:
            try:
                more = await self._step()
            except BaseException:
                self._doubt()
                raise
        self._stepped_at = self._clock.monotonic()
        self._monitor.heartbeat.set(self._clock.now())
        return 0 if more else max(0, min(self._next_beat - self._stepped_at, next_minute - self._clock.now()))

    async def fire(self, space: str, name: str) -> int | None:
        """Start a manual run, and return its id; None if there is no such trigger."""
        if not self.ready:
            raise ApiError("temporarily_unavailable", "This replica's scheduler is not running.")
        async with self._lock:
            try:
                call = await self._database.write(claims.start_manual_run, self._clock, self.replica, space, name)
            except BaseException:
                self._doubt()
                raise
            self.dispatcher.submit([call] if call else [])
        return call.run_id if call else None

    def _doubt(self) -> None:
        """A transaction that failed may still have committed, and others may have given this replica up."""
        self._in_doubt = True
        self._next_beat = -math.inf
        self._watch.forget()

    async def _step(self) -> bool:
        """Returns whether there is more to do at once."""
        more = self._clock.monotonic() >= self._next_beat and await self._beat()
        done = self.dispatcher.done(_RECORD_BATCH)
        if done.unsent:
            await self._database.write(replicas.release, self.replica, done.unsent)
        if done.results:  # Before the claim, or a call that has ended would seem in flight.
            await self._record(done.results)
        self.dispatcher.forget(done)
        if _RECORD_BATCH in (len(done.results), len(done.unsent)):
            return True
        if not self._stopping:
            claimed = await self._database.write(claims.claim, self._clock, self.replica, _BATCH)
            self.dispatcher.submit(claimed.calls)
            self._monitor.note_ended(claimed.ended)
            more = more or claimed.more
        return more

    async def _beat(self) -> bool:
        counted, others = await self._database.write(
            replicas.beat, self._clock, self.replica, claiming=not self._stopping
        )
        if self._in_doubt or not counted:
            self.dispatcher.submit(await self._database.read(replicas.owned, self.replica))
            self._in_doubt = False
        if silent := self._watch.silent(others, self._clock.monotonic()):
            await self._database.write(replicas.remove_silent, silent)
            log.warning("replicas went silent", extra={"fields": {"replicas": list(silent)}})
        more = False
        if not self._stopping:
            taken, ended = await self._database.write(replicas.take_over, self._clock, self.replica, _BATCH)
            self.dispatcher.submit(taken)
            self._monitor.note_ended(ended)
            overdue = await self._database.write(reports.fail_overdue, self._clock, _BATCH)
            self._monitor.note_ended(overdue)
            if rewound := await self._database.write(schedules.rewind, self._clock, _BATCH):
                log.warning("the clock went back", extra={"fields": {"triggers_planned_again": rewound}})
            if rezoned := await self._database.write(schedules.apply_zone_rules, _BATCH):
                log.info("the zone rules changed", extra={"fields": {"triggers_planned_again": rezoned}})
            more = _BATCH in (len(taken) + len(ended), len(overdue), rewound, rezoned)
        self._next_beat = self._clock.monotonic() + (0 if more else BEAT_SECONDS)
        return more

    async def _rest(self, seconds: float) -> None:
        until = self._clock.monotonic() + seconds
        with suppress(TimeoutError):
            await asyncio.wait_for(self.dispatcher.wait(), seconds)
            await asyncio.sleep(min(_GATHER_SECONDS, until - self._clock.monotonic()))

    async def _record(self, results: list[Result]) -> None:
        unaccepted = await self._database.write(calls.record, self._clock, self.replica, results)
        self._monitor.note_ended(unaccepted, sum(result.verdict.outcome is Outcome.ACCEPTED for result in results))
        for call, _, _, started_at, _, _ in results:
            if started_at is not None and not call.manual:
                self._monitor.lateness.observe(started_at - call.scheduled_for)

    async def _mark_started(self, run_ids: list[int]) -> set[int] | None:
        try:
            return await self._database.write(calls.mark_started, self._clock, self.replica, run_ids)
        except Exception as error:
            if not isinstance(error, OUTAGES):  # `run` logs those.
                log.exception("marking calls failed")
            return None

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
from pulumi_takoform.host.firing.leases import BEAT_SECONDS, LeaseWatch
from pulumi_takoform.host.firing.limits import Limits
from pulumi_takoform.host.monitoring import Monitor
from pulumi_takoform.host.store.db.database import OUTAGES, Database, cause_of
from pulumi_takoform.host.store.runs import calls, replicas, reports, skips
from pulumi_takoform.host.store.runs.calls import CallResult
from pulumi_takoform.host.store.scheduling import claims, retries, schedules
from pulumi_takoform.host.store.scheduling.matches import minute_of
from pulumi_takoform.protocol import Outcome

log = logging.getLogger(__name__)

_BATCH = 2500
_RECORD_BATCH = 5000
_RETRY_BATCH = 500  # Small, so that no number of retries holds up a match.
_SKIP_BATCH = 100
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
        self._leases = LeaseWatch()
        self._lock = asyncio.Lock()
        self._next_beat = -math.inf
        self._stepped_at = -math.inf
        self._retry_due_at = math.inf
        self._uncertain = False
        self._stopping = False

    @property
    def ready(self) -> bool:
        return (
            not self._stopping and not self._uncertain and self._clock.monotonic() - self._stepped_at < _STALLED_SECONDS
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
                self._mark_uncertain()
                raise
        self._stepped_at = self._clock.monotonic()
        self._monitor.heartbeat.set(self._clock.now())
        if more:
            return 0
        now = self._clock.now()
        until_retry = max(self._retry_due_at - now, _GATHER_SECONDS)
        return max(0, min(self._next_beat - self._stepped_at, next_minute - now, until_retry))

    async def fire(self, space: str, name: str, asked_by: str) -> int | None:
        """Start a manual run, and return its id; None if there is no such trigger."""
        if not self.ready:
            raise ApiError("temporarily_unavailable", "This replica's scheduler is not running.")
        async with self._lock:
            try:
                run_id, claimed = await self._database.write(
                    claims.start_manual_run, self.replica, space, name, asked_by
                )
            except BaseException:
                self._mark_uncertain()
                raise
            self.dispatcher.submit(claimed.calls)
            self._monitor.count_ended(claimed.ended)
        return run_id

    def _mark_uncertain(self) -> None:
        """Have the next beat ask the database which runs are ours.

        A transaction that failed may still have committed, and the others may have taken this replica for dead.
        """
        self._uncertain = True
        self._next_beat = -math.inf
        self._leases.forget()

    async def _step(self) -> bool:
        """Beat if it is time, store results and claim. Returns whether there is more to do at once."""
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
            claimed = await self._database.write(claims.claim, self.replica, _BATCH)
            self.dispatcher.submit(claimed.calls)
            self._monitor.count_ended(claimed.ended)
            more = more or claimed.more
            self._retry_due_at = claimed.retry_due_at or math.inf
            if not more and self._retry_due_at <= self._clock.now():
                await self._take_retries()
        return more

    async def _take_retries(self) -> None:
        """Queue the retries that are due. Those of a worker that has a queue already stay in the database."""
        taken = await self._database.write(retries.take_due, self.replica, _RETRY_BATCH, self.dispatcher.queued_workers)
        self.dispatcher.submit(taken.calls)
        self._monitor.count_ended(taken.ended)
        self._retry_due_at = taken.next_due_at or math.inf

    async def _beat(self) -> bool:
        """Stay alive, and tidy up after dead replicas, lost reports, skips and clocks. Returns whether more is left."""
        counted, others = await self._database.write(replicas.beat, self.replica, claiming=not self._stopping)
        was_away = self._uncertain or self._clock.monotonic() - self._stepped_at >= _STALLED_SECONDS
        if self._uncertain or not counted:
            self.dispatcher.submit(await self._database.read(replicas.calls_of, self.replica))
            self._uncertain = False
        if silent := self._leases.silent(others, self._clock.monotonic()):
            await self._database.write(replicas.remove_silent, silent)
            log.warning("replicas went silent", extra={"fields": {"replicas": list(silent)}})
        more = False
        if not self._stopping:
            taken, ended = await self._database.write(replicas.take_over, self.replica, _BATCH)
            self.dispatcher.submit(taken)
            self._monitor.count_ended(ended)
            unreported = await self._database.write(reports.fail_unreported, _BATCH, was_away=was_away)
            self._monitor.count_ended(unreported)
            await self._database.write(skips.judge, _SKIP_BATCH)
            if rewound := await self._database.write(schedules.rewind, _BATCH):
                log.warning("the clock went back", extra={"fields": {"triggers_planned_again": rewound}})
            if rezoned := await self._database.write(schedules.apply_zone_rules, _BATCH):
                log.info("the zone rules changed", extra={"fields": {"triggers_planned_again": rezoned}})
            more = max(len(taken) + len(ended), len(unreported), rewound, rezoned) >= _BATCH
        self._next_beat = self._clock.monotonic() + (0 if more else BEAT_SECONDS)
        return more

    async def _rest(self, seconds: float) -> None:
        until = self._clock.monotonic() + seconds
        with suppress(TimeoutError):
            await asyncio.wait_for(self.dispatcher.wait(), seconds)
            await asyncio.sleep(min(_GATHER_SECONDS, until - self._clock.monotonic()))

    async def _record(self, results: list[CallResult]) -> None:
        unaccepted = await self._database.write(calls.record, self.replica, results)
        self._monitor.count_ended(unaccepted, sum(result.verdict.outcome is Outcome.ACCEPTED for result in results))
        for call, _, _, started_at, *_ in results:
            if started_at is not None and not call.manual and not call.tries:
                self._monitor.lateness.observe(started_at - call.scheduled_for)

    async def _mark_started(self, run_ids: list[int]) -> set[int] | None:
        try:
            return await self._database.write(calls.mark_started, self.replica, run_ids)
        except Exception as error:
            if not isinstance(error, OUTAGES):  # `run` logs those.
                log.exception("marking calls failed")
            return None

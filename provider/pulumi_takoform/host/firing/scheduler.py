"""One replica's loop: record what has finished, stay alive, claim what is due."""

import asyncio
import logging
import math
import uuid
from contextlib import suppress

from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.form.operator_models import FireRequest
from pulumi_takoform.host.access import Principal
from pulumi_takoform.host.errors import ApiError
from pulumi_takoform.host.firing.delivery import Send
from pulumi_takoform.host.firing.dispatcher import Dispatcher
from pulumi_takoform.host.firing.leases import HEARTBEAT_SECONDS, LeaseWatch
from pulumi_takoform.host.firing.limits import Limits
from pulumi_takoform.host.monitoring import Monitor
from pulumi_takoform.host.store.db.database import OUTAGES, Database, cause_of
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.operating import fire
from pulumi_takoform.host.store.runs import replicas, reports, skips, tries
from pulumi_takoform.host.store.runs.call import CallResult
from pulumi_takoform.host.store.scheduling import claims, schedules, takeover, waiting
from pulumi_takoform.host.store.scheduling.matches import minute_of
from pulumi_takoform.host.store.workers.key_holders import KeyShortfall
from pulumi_takoform.protocol import failed

log = logging.getLogger(__name__)

_BATCH = 5000
_RETRY_BATCH = 500  # Small, so that no number of retries holds up a match.
_SKIP_BATCH = 100
_GATHER_SECONDS = 0.25  # Results that come within this time share one transaction.
_RETRY_SECONDS = 0.5
_STALLED_SECONDS = 10.0
_LAST_TRIES = 20
_WRONG_KEY = "This replica cannot read workers' secrets that another replica can. Give it the same TAKOFORM_SECRET_KEY."


class Scheduler:
    def __init__(self, database: Database, send: Send, limits: Limits, monitor: Monitor) -> None:
        self.replica = uuid.uuid4().hex[:12]
        self.started = asyncio.Event()
        """Set once the first step has been tried."""
        self._database = database
        self._clock = database.clock
        self.dispatcher = Dispatcher(self._clock, send, self._mark_sent, limits)
        self._monitor = monitor
        self._leases = LeaseWatch()
        self._lock = asyncio.Lock()
        self._next_heartbeat = -math.inf
        self._stepped_at = -math.inf
        self._retry_due_at = math.inf
        self._uncertain = False
        self._stop_asked_at: float | None = None
        self._key_shortfall = KeyShortfall()

    @property
    def ready(self) -> bool:
        return self.why_not_ready is None

    @property
    def why_not_ready(self) -> str | None:
        if self._stopping:
            return "This replica is stopping."
        if self._uncertain or self._clock.monotonic() - self._stepped_at >= _STALLED_SECONDS:
            return "This replica's scheduler is stalled, or without its database."
        return _WRONG_KEY if self._key_shortfall.has_wrong_key else None

    @property
    def _stopping(self) -> bool:
        return self._stop_asked_at is not None

    def stop(self) -> None:
        """Have `run` return at the first moment that no call is in flight. See `_fires_while_stopping` until then."""
        self._stop_asked_at = self._clock.monotonic()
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
                if self._stopping:
                    self.dispatcher.stop()  # A call that waits for the database would hold up the stop for ever.
                    if not self.dispatcher.calling and failures > _LAST_TRIES:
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
        return max(0, min(self._next_heartbeat - self._stepped_at, next_minute - now, until_retry))

    async def fire(self, principal: Principal, wanted: FireRequest, check: fire.Check | None = None) -> int:
        """Call a trigger by hand, and return the id of the run that says what came of that."""
        if why := self.why_not_ready:
            raise ApiError("temporarily_unavailable", why)
        async with self._lock:
            try:
                fired = await self._database.write(fire.fire, self.replica, principal, wanted, check)
            except ApiError:
                raise
            except BaseException:
                self._mark_uncertain()
                raise
            self.dispatcher.submit(fired.calls)
        return fired.run_id

    def _mark_uncertain(self) -> None:
        """Have the next heartbeat ask the database which runs are ours.

        A transaction that failed may still have committed, and the others may have taken this replica for dead.
        """
        self._uncertain = True
        self._next_heartbeat = -math.inf
        self._leases.forget()

    async def _step(self) -> bool:
        """Stay alive, store results and claim. Returns whether there is more to do at once."""
        more = self._clock.monotonic() >= self._next_heartbeat and await self._heartbeat()
        done = self.dispatcher.done(_BATCH)
        if done.unsent:
            await self._database.write(tries.release, self.replica, done.unsent)
        if done.results:  # Before the claim, or a call that has ended would seem in flight.
            await self._record(done.results)
        self.dispatcher.forget(done)
        if _BATCH in (len(done.results), len(done.unsent)):
            return True
        if not self.dispatcher.stopped:
            claimed = await self._database.write(claims.claim, self.replica, _BATCH, self._key_shortfall.worker_ids)
            self.dispatcher.submit(claimed.calls)
            more = more or claimed.more
            if not more:
                await self._take_retries()
        return more

    async def _take_retries(self) -> None:
        """Queue the retries that are due. Those of a worker that has a queue already stay in the database."""
        due_at = await self._database.read(waiting.next_due_at)
        self._retry_due_at = due_at or math.inf
        if self._retry_due_at <= self._clock.now():
            left = self._key_shortfall.worker_ids.union(self.dispatcher.queued_workers)
            self.dispatcher.submit(await self._database.write(waiting.take_due, self.replica, _RETRY_BATCH, left))

    async def _heartbeat(self) -> bool:
        """Stay alive, and tidy up after dead replicas, lost reports, skips and clocks. Returns whether more is left."""
        left = set(self.dispatcher.newly_left)
        beat = await self._database.write(replicas.heartbeat, self.replica, left, stopping=self._stopping)
        self.dispatcher.newly_left.difference_update(left)
        self._key_shortfall = beat.key_shortfall
        if self._fires_while_stopping(has_successor=beat.has_successor):
            self.dispatcher.resume()
        elif self._stopping:
            self.dispatcher.stop()
        was_away = self._uncertain or self._clock.monotonic() - self._stepped_at >= _STALLED_SECONDS
        if self._uncertain or not beat.was_counted:
            self.dispatcher.submit(await self._database.read(tries.calls_of, self.replica))
            self._uncertain = False
        if silent := self._leases.silent(beat.others, self._clock.monotonic()):
            await self._database.write(replicas.remove_silent, silent)
            log.warning("replicas went silent", extra={"fields": {"replicas": list(silent)}})
        more = False
        if not self.dispatcher.stopped:
            more |= await self._take_over()
            more |= await self._plan_again()
        if not self._stopping:  # Its port is closed by then, so it can tell nothing from silence.
            more |= await self._database.write(_judge_deadlines, was_away=was_away)
        self._next_heartbeat = self._clock.monotonic() + (0 if more else HEARTBEAT_SECONDS)
        return more

    def _fires_while_stopping(self, *, has_successor: bool) -> bool:
        """Whether a replica that waits for its calls is to go on firing, since no other is there to do it.

        It does so for at most the longest time-out among those calls. So a stop ends within twice that.
        """
        if self._stop_asked_at is None or has_successor or not self.dispatcher.calling:
            return False
        return self._clock.monotonic() - self._stop_asked_at < self.dispatcher.longest_timeout

    async def _take_over(self) -> bool:
        """Queue the runs that no replica has. Returns whether more may be left."""
        left = self._key_shortfall.worker_ids
        taken = await self._database.write(takeover.take_over, self.replica, _BATCH, left)
        self.dispatcher.submit(taken.calls)
        return taken.more

    async def _plan_again(self) -> bool:
        """Put right the plans that a clock or a change of zone rules has outdated. Returns whether more may be left."""
        if rewound := await self._database.write(schedules.rewind, _BATCH):
            log.warning("the clock went back", extra={"fields": {"triggers_planned_again": rewound}})
        if rezoned := await self._database.write(schedules.apply_zone_rules, _BATCH):
            log.info("the zone rules changed", extra={"fields": {"triggers_planned_again": rezoned}})
        return max(rewound, rezoned) >= _BATCH

    async def _rest(self, seconds: float) -> None:
        until = self._clock.monotonic() + seconds
        with suppress(TimeoutError):
            await asyncio.wait_for(self.dispatcher.wait(), seconds)
            if self.dispatcher.calling:
                await asyncio.sleep(min(_GATHER_SECONDS, until - self._clock.monotonic()))

    async def _record(self, results: list[CallResult]) -> None:
        """Store results. One that the database refuses is found by halving, and fails its own run and no other."""
        try:
            await self._store(results)
        except OUTAGES:
            raise
        except Exception as error:
            if half := len(results) // 2:
                await self._record(results[:half])
                await self._record(results[half:])
            else:
                await self._store([_as_unstorable(results[0])])
                fields = {"run": results[0].call.run_id, "cause": cause_of(error)}
                log.error("result cannot be stored", extra={"fields": fields})

    async def _store(self, results: list[CallResult]) -> None:
        await self._database.write(tries.record, self.replica, results)
        for call, _, _, started_at, *_ in results:
            if started_at is not None and not call.manual and not call.tries:
                self._monitor.lateness.observe(started_at - call.scheduled_for)

    async def _mark_sent(self, run_ids: list[int]) -> set[int] | None:
        try:
            return await self._database.write(tries.mark_sent, self.replica, run_ids)
        except Exception as error:
            if not isinstance(error, OUTAGES):  # `run` logs those.
                log.exception("marking calls failed")
            return None


def _judge_deadlines(tx: Transaction, *, was_away: bool) -> bool:
    """Fail what is late, silent or overdue, and skips that no work explains. Returns whether more may be left."""
    reports.note_listening(tx, was_away=was_away)
    more = [reports.fail_unreported(tx, _BATCH), waiting.mark_late(tx, _BATCH)]
    skips.judge(tx, _SKIP_BATCH)
    return any(more)


def _as_unstorable(result: CallResult) -> CallResult:
    """Return a failure of the same run, with none of the text that came from the worker."""
    detail = f"The call ended as {result.verdict.outcome}, but its result could not be stored. See the host's log."
    return result._replace(verdict=failed(detail), url=None, request_id=None, next_try=None)

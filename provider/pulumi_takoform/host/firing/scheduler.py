"""One replica's loop: record what has finished, stay alive, claim what is due."""

import asyncio
import logging
import math
import uuid
from collections import Counter
from contextlib import suppress

from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.host.errors import ApiError
from pulumi_takoform.host.firing.dispatcher import Dispatcher
from pulumi_takoform.host.firing.watch import BEAT_SECONDS, Watch
from pulumi_takoform.host.metrics import Metrics
from pulumi_takoform.host.store import calls, replicas, schedules
from pulumi_takoform.host.store.calls import Result
from pulumi_takoform.host.store.database import OUTAGES, Database, cause_of
from pulumi_takoform.protocol import Outcome

log = logging.getLogger(__name__)

_BATCH = 1000
_RECORD_BATCH = 5000
_GATHER_SECONDS = 0.1  # Results that come within this time share one transaction.
_RETRY_SECONDS = 0.5
_STALLED_SECONDS = 10.0
_LAST_TRIES = 20


class Scheduler:
    def __init__(self, database: Database, dispatcher: Dispatcher, metrics: Metrics) -> None:
        self.replica = uuid.uuid4().hex[:12]
        self.started = asyncio.Event()
        """Set once the first step has been tried."""
        self._database = database
        self._clock = database.clock
        self._dispatcher = dispatcher
        self._metrics = metrics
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
        self._dispatcher.stop()
        self._dispatcher.changed.set()

    async def run(self) -> None:
        failures = 0
        while not self._stopping or self._dispatcher.busy or self._dispatcher.results or self._dispatcher.unsent:
            self._dispatcher.changed.clear()
            try:
                wait = await self.step()
            except Exception as error:
                failures += 1
                if failures == 1 and isinstance(error, OUTAGES):
                    log.error("database unavailable", extra={"fields": {"cause": cause_of(error)}})
                elif failures == 1:
                    log.exception("scheduler step failed")
                if self._stopping and not self._dispatcher.busy and failures > _LAST_TRIES:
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
        next_minute = schedules.minute_of(self._clock.now()) + WINDOW_SECONDS
        async with self._lock:
            try:
                more = await self._step()
            except BaseException:
                self._doubt()
                raise
        self._stepped_at = self._clock.monotonic()
        self._metrics.heartbeat.set(self._clock.now())
        return 0 if more else max(0, min(self._next_beat - self._stepped_at, next_minute - self._clock.now()))

    async def fire(self, space: str, name: str) -> int | None:
        """Start a manual run, and return its id; None if there is no such trigger."""
        if not self.ready:
            raise ApiError("temporarily_unavailable", "This replica's scheduler is not running.")
        async with self._lock:
            try:
                call = await self._database.write(schedules.start_manual_run, self._clock, self.replica, space, name)
            except BaseException:
                self._doubt()
                raise
            self._dispatcher.submit([call] if call else [])
        return call.run_id if call else None

    def _doubt(self) -> None:
        """A transaction that failed may still have committed, and others may have given this replica up."""
        self._in_doubt = True
        self._next_beat = -math.inf
        self._watch.forget()

    async def _step(self) -> bool:
        """Returns whether there is more to do at once."""
        more = self._clock.monotonic() >= self._next_beat and await self._beat()
        if self._stopping:
            if unsent := list(self._dispatcher.unsent):
                await self._database.write(replicas.release, self.replica, unsent)
                del self._dispatcher.unsent[: len(unsent)]
        else:
            claimed = await self._database.write(schedules.claim, self._clock, self.replica, _BATCH)
            self._dispatcher.submit(claimed.calls)
            self._note_uncalled(Counter({Outcome.MISSED: claimed.gaps}))
            more = more or claimed.more
        if results := self._dispatcher.results[:_RECORD_BATCH]:
            await self._database.write(calls.record, self.replica, results)
            del self._dispatcher.results[: len(results)]
            self._dispatcher.held.difference_update(result.call.run_id for result in results)
            self._note_results(results)
        return more or len(results) == _RECORD_BATCH

    async def _beat(self) -> bool:
        counted, others = await self._database.write(replicas.beat, self._clock, self.replica)
        if self._in_doubt or not counted:
            self._dispatcher.withdraw()
            self._dispatcher.submit(await self._database.read(replicas.owned, self.replica))
            self._in_doubt = False
        self._dispatcher.expire()
        if silent := self._watch.silent(others, self._clock.monotonic()):
            await self._database.write(replicas.remove_silent, silent)
            log.warning("replicas went silent", extra={"fields": {"replicas": list(silent)}})
        more = False
        if not self._stopping:
            taken, ended = await self._database.write(replicas.take_over, self._clock, self.replica, _BATCH)
            self._dispatcher.submit(taken)
            self._note_uncalled(ended)
            if rewound := await self._database.write(schedules.rewind, self._clock, _BATCH):
                log.warning("the clock went back", extra={"fields": {"triggers_planned_again": rewound}})
            more = _BATCH in (len(taken) + ended.total(), rewound)
        self._next_beat = self._clock.monotonic() + (0 if more else BEAT_SECONDS)
        return more

    async def _rest(self, seconds: float) -> None:
        until = self._clock.monotonic() + seconds
        with suppress(TimeoutError):
            await asyncio.wait_for(self._dispatcher.changed.wait(), seconds)
            await asyncio.sleep(min(_GATHER_SECONDS, until - self._clock.monotonic()))

    def _note_uncalled(self, ended: Counter[Outcome]) -> None:
        for outcome, count in (+ended).items():
            self._metrics.runs.labels(outcome.value).inc(count)
            log.warning("runs ended with no reply", extra={"fields": {"outcome": outcome, "count": count}})

    def _note_results(self, results: list[Result]) -> None:
        outcomes = Counter(result.outcome for result in results)
        for outcome, count in outcomes.items():
            self._metrics.runs.labels(outcome.value).inc(count)
        for call, outcome, detail, url, started_at, _ in results:
            if started_at is not None and not call.manual:
                self._metrics.lateness.observe(started_at - call.scheduled_for)
            if outcome is not Outcome.ACCEPTED:
                fields = {"run": call.run_id, "outcome": outcome, "url": url, "detail": detail[:500]}
                log.warning("run not accepted", extra={"fields": fields})
        log.info("runs recorded", extra={"fields": dict(outcomes)})

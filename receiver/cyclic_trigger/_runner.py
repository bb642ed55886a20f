"""Decide whether a trigger starts the work, and see the work through to its result."""

import asyncio
import atexit
import math
import threading
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from cyclic_trigger import _work
from cyclic_trigger._background import BackgroundRun
from cyclic_trigger._protocol import BUSY, Reply, throttled
from cyclic_trigger._reporter import STOP_SECONDS, Reporter

T = TypeVar("T")


class Runner:
    """Runs one receiver's work, one run at a time."""

    def __init__(
        self,
        work: _work.Work,
        min_interval: float,
        time_limit: float,
        background: bool,
        reporter: Reporter | None,
        clock: Callable[[], float],
    ) -> None:
        self._work = work
        self._min_interval = min_interval
        self._time_limit = time_limit
        self.background = background
        self._reporter = reporter
        self._clock = clock
        self._deciding = threading.Lock()
        self._running = False
        self._last_start = -math.inf
        self._last_fault: str | None = None
        self._background_run: BackgroundRun | None = None  # Set only while its work is running.
        self._tasks: set[asyncio.Task[Any]] = set()  # An event loop holds its tasks only weakly.
        if background:
            atexit.register(self.report_stop)  # A signal can end Python's wait for a thread: gunicorn's time-out does.

    def trigger(self) -> Reply:
        """Answer a proper trigger under WSGI."""
        if not_started := self._begin_run():
            return not_started
        if not self.background:
            return Reply(self._run_work())
        run = self._background_run = BackgroundRun(self._reporter, self._time_limit)
        try:
            run.start_beats()
            _start_thread(lambda: run.report(self._run_work()))
        except RuntimeError:
            return self._fail_to_start(run)
        return run.reply

    async def trigger_async(self, send: Callable[[Reply], Awaitable[None]], wait_for_work: bool) -> None:
        """Answer a proper trigger under ASGI.

        With `wait_for_work`, this returns only once background work has ended. A server that is stopping waits for its
        requests, and so for the work.
        """
        if not_started := self._begin_run():
            await send(not_started)
        elif not self.background:
            await send(Reply(await self._shielded(self._run_work_async())))
        else:
            await self._start_background_async(send, wait_for_work)

    def report_stop(self) -> None:
        """Log and report any background work that is still running, because the process is about to end."""
        run, self._background_run = self._background_run, None
        if run:
            run.report_cut_short()

    def _begin_run(self) -> Reply | None:
        """Take the right to run, or return the reply that says why not."""
        with self._deciding:
            now = self._clock()
            age = now - self._last_start
            if self._running and age > self._time_limit:
                return Reply(
                    f"The work of an earlier call is still running after {age:.0f} s, past its time limit of "
                    f"{self._time_limit:g} s. If it hangs, restart the service."
                )
            if self._running:
                return BUSY
            if age < self._min_interval:
                return throttled(self._last_fault)
            self._running, self._last_start = True, now
            return None

    def _end_run(self, fault: str | None) -> None:
        self._last_fault = fault
        self._background_run = None
        self._running = False  # Last, since from here on another thread may begin a run.

    def _fail_to_start(self, run: BackgroundRun) -> Reply:
        """End a run for which the process could not start a thread."""
        _work.log.exception("The work could not be started")
        run.stop_beats()
        self._end_run(_work.FAILED)
        return Reply(_work.FAILED)

    def _run_work(self) -> str | None:
        fault: str | None = _work.FAILED
        try:
            fault = _work.run(self._work)
        finally:
            self._end_run(fault)
        return fault

    async def _run_work_async(self) -> str | None:
        fault: str | None = _work.FAILED
        try:
            fault = await _work.run_async(self._work)
        finally:
            self._end_run(fault)
        return fault

    async def _start_background_async(self, send: Callable[[Reply], Awaitable[None]], wait_for_work: bool) -> None:
        run = self._background_run = BackgroundRun(self._reporter, self._time_limit)
        try:
            run.start_beats()
        except RuntimeError:
            await send(self._fail_to_start(run))
            return
        try:
            await send(run.reply)
        finally:  # The work comes second, since work that blocks the event loop would hold back the reply.
            finished = self._shielded(self._run_and_report_async(run))
        if wait_for_work:
            await finished  # To be cancelled here proves no stop: some servers do that when the caller has gone.

    async def _run_and_report_async(self, run: BackgroundRun) -> None:
        try:
            fault = await self._run_work_async()
            # The report has a thread of its own, since an hour of tries would starve the loop's small pool.
            reporting = _start_thread(lambda: run.report(fault))
        except BaseException:
            run.stop_beats()  # No report will follow, so silence must tell the host.
            raise
        with suppress(TimeoutError):
            async with asyncio.timeout(STOP_SECONDS):
                while reporting.is_alive():
                    await asyncio.sleep(0.1)

    def _shielded(self, coroutine: Coroutine[None, None, T]) -> asyncio.Future[T]:
        """Run a coroutine that a caller who hangs up cannot cancel. That would let a second run start beside it."""
        task = asyncio.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return asyncio.shield(task)


def _start_thread(function: Callable[[], None]) -> threading.Thread:
    """Start a thread that the process waits for as it exits, even if the server's own threads are daemons."""
    thread = threading.Thread(target=function, name="cyclic-trigger", daemon=False)
    thread.start()
    return thread

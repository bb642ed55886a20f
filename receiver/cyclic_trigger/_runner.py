"""Decide whether a trigger starts the work, and see the work through to its result."""

import asyncio
import atexit
import math
import secrets
import threading
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from cyclic_trigger import _work
from cyclic_trigger._protocol import BUSY, STARTED, THROTTLED, Reply, will_report
from cyclic_trigger._reporter import STOP_SECONDS, Reporter

T = TypeVar("T")


class Runner:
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
        self._ticket: str | None = None  # Of the background work that is running.
        self._tasks: set[asyncio.Task[Any]] = set()  # An event loop holds its tasks only weakly.
        if background:
            atexit.register(self.report_stop)  # A signal can end Python's wait for a thread: gunicorn's time-out does.

    def trigger(self) -> Reply:
        if not_started := self._begin():
            return not_started
        if not self.background:
            return Reply(self._run())
        ticket, started = self._new_ticket()
        try:
            _in_thread(self._run_and_report, ticket)
        except RuntimeError:
            self._end()
            _work.log.exception("The work could not be started")
            return Reply(_work.FAILED)
        return started

    async def trigger_async(self, send: Callable[[Reply], Awaitable[None]], stay: bool) -> None:
        """With `stay`, this outlasts its reply until background work ends: a server that stops waits for requests."""
        if not_started := self._begin():
            await send(not_started)
        elif not self.background:
            await send(Reply(await self._shielded(self._run_async())))
        else:
            ticket, started = self._new_ticket()
            finished = self._shielded(self._run_and_report_async(ticket))
            await send(started)
            if stay:
                await finished  # To be cancelled here proves no stop: some servers do that when the caller has gone.

    def report_stop(self) -> None:
        """The process is about to end. If that cuts background work short, log and report it."""
        ticket, self._ticket = self._ticket, None
        if ticket:
            fault = _work.stopped()
            if self._reporter:
                self._reporter.deliver_once(ticket, fault)

    def _begin(self) -> Reply | None:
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
                return THROTTLED
            self._running, self._last_start = True, now
            return None

    def _end(self) -> None:
        self._ticket = None
        self._running = False

    def _new_ticket(self) -> tuple[str, Reply]:
        self._ticket = ticket = secrets.token_urlsafe(24)
        return ticket, will_report(ticket, self._time_limit) if self._reporter else STARTED

    def _shielded(self, coroutine: Coroutine[None, None, T]) -> asyncio.Future[T]:
        """A caller that hangs up must not stop the work, nor let a second run start beside it."""
        task = asyncio.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return asyncio.shield(task)

    def _run(self) -> str | None:
        try:
            return _work.run(self._work)
        finally:
            self._end()

    async def _run_async(self) -> str | None:
        try:
            return await _work.run_async(self._work)
        finally:
            self._end()

    def _run_and_report(self, ticket: str) -> None:
        fault = self._run()
        if self._reporter:
            self._reporter.deliver(ticket, fault)

    async def _run_and_report_async(self, ticket: str) -> None:
        fault = await self._run_async()
        if self._reporter:
            # A thread of its own, since an hour of tries would starve the loop's small pool.
            thread = _in_thread(self._reporter.deliver, ticket, fault)
            with suppress(TimeoutError):
                async with asyncio.timeout(STOP_SECONDS):
                    while thread.is_alive():
                        await asyncio.sleep(0.1)


def _in_thread(function: Callable[..., None], *arguments: object) -> threading.Thread:
    """Not a daemon, even if the server's own threads are, so that the process waits for it as it exits."""
    thread = threading.Thread(target=function, args=arguments, name="cyclic-trigger", daemon=False)
    thread.start()
    return thread

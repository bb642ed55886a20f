"""Decide whether a trigger starts the work, and run it."""

import asyncio
import inspect
import logging
import math
import threading
from collections.abc import Awaitable, Callable

from cyclic_trigger._protocol import OK, fault

log = logging.getLogger("cyclic_trigger")
_FAILED = "The work failed. See the service's log."


class Fault(Exception):
    """Raise this from the work to report a failure in your own words. Anyone can read them, so keep secrets out."""


class Runner:
    def __init__(
        self, work: Callable[[], object], min_interval: float, background: bool, clock: Callable[[], float]
    ) -> None:
        self._work = work
        self._min_interval = min_interval
        self._background = background
        self._clock = clock
        self._running = threading.Lock()
        self._last_start = -math.inf
        self._task: asyncio.Task[bytes] | None = None  # An event loop holds its tasks only weakly.

    def trigger(self) -> bytes:
        if not self._begin():
            return OK
        if not self._background:
            return self._run()
        try:
            threading.Thread(target=self._run, name="cyclic-trigger").start()
        except RuntimeError as error:
            self._running.release()
            return _report(error)
        return OK

    async def trigger_async(self) -> bytes:
        if not self._begin():
            return OK
        self._task = asyncio.create_task(self._run_async())
        # A caller that hangs up must not stop the work, nor let a second run start beside it.
        return OK if self._background else await asyncio.shield(self._task)

    def _begin(self) -> bool:
        if not self._running.acquire(blocking=False):
            return False
        now = self._clock()
        if now - self._last_start < self._min_interval:
            self._running.release()
            return False
        self._last_start = now
        return True

    def _run(self) -> bytes:
        try:
            result = self._work()
            if inspect.isawaitable(result):
                asyncio.run(_finish(result))
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            return _report(error)
        finally:
            self._running.release()
        return OK

    async def _run_async(self) -> bytes:
        try:
            result = self._work() if inspect.iscoroutinefunction(self._work) else await asyncio.to_thread(self._work)
            if inspect.isawaitable(result):
                await result
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            return _report(error)
        finally:
            self._running.release()
        return OK


async def _finish(work: Awaitable[object]) -> None:
    await work


def _report(error: BaseException) -> bytes:
    if isinstance(error, SystemExit) and not error.code:  # A script's main() that ends with sys.exit(0).
        return OK
    if isinstance(error, Fault):
        log.warning("The work reported a fault: %r", str(error))
        return fault(str(error).strip() or _FAILED)  # A caller takes a blank fault for success.
    log.error("The work raised an exception", exc_info=error)
    return fault(_FAILED)

"""Run the user's function once, and say how it ended: None if it went well, or else a fault's text."""

import asyncio
import inspect
import logging
import threading
import traceback
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncContextDecorator, ContextDecorator
from contextvars import copy_context
from itertools import pairwise
from types import AsyncGeneratorType, GeneratorType

Work = Callable[[], object]

log = logging.getLogger("cyclic_trigger")
FAILED = "The work failed. See the service's log."
_YIELDS = "work contains yield, so a call to it runs none of its code: pass a function that loops over it"


class Fault(Exception):
    """Raise this from the work to report a failure in your own words. The caller reads them, so keep secrets out."""


def check_work(work: Work) -> None:
    """Raise TypeError unless calling `work` with no arguments would run its code."""
    if not callable(work):
        raise TypeError("work must be a function: pass clean_up, not clean_up()")
    if any(inspect.isgeneratorfunction(f) or inspect.isasyncgenfunction(f) for f in (work, type(work).__call__)):
        raise TypeError(_YIELDS)
    try:
        inspect.signature(work, follow_wrapped=False).bind()  # A decorator may supply the arguments.
    except TypeError as error:
        raise TypeError(f"work is called with no arguments ({error}): pass lambda: clean_up(...)") from None
    except ValueError:  # Some built-in functions have no signature.
        return


def run(work: Work) -> str | None:
    """Run the work in this thread. Async work gets an event loop of its own."""
    try:
        result = work()
        _refuse_generator(asyncio.run(_await_fully(result)) if inspect.isawaitable(result) else result)
    except BaseException as error:
        return _fault_for(error)
    return None


async def run_async(work: Work) -> str | None:
    """Run async work on this event loop, and plain work in a thread."""
    try:
        result = work() if inspect.iscoroutinefunction(work) else await _call_in_own_thread(work)
        _refuse_generator(await _await_fully(result) if inspect.isawaitable(result) else result)
    except BaseException as error:
        return _fault_for(error)
    return None


def log_stop() -> str:
    """Log that the server cut the work short, and return the fault that says so."""
    fault = "The server was stopped before the work had finished."
    log.error(fault)
    return fault


async def _call_in_own_thread(work: Work) -> object:
    """Call plain work in a new thread. A few long jobs would fill the loop's own pool, which the app needs too."""

    def call() -> object:
        try:
            return work()
        except StopIteration as error:  # A future cannot carry this one, and would never end.
            raise RuntimeError("the work raised StopIteration") from error

    pool = ThreadPoolExecutor(1, "cyclic-trigger")
    result = pool.submit(copy_context().run, call)
    pool.shutdown(wait=False)
    return await asyncio.wrap_future(result)


async def _await_fully(awaitable: Awaitable[object]) -> object:
    result = await awaitable
    while inspect.iscoroutine(result):  # An async wrapper that returns its call without awaiting it.
        result = await result
    return result


def _refuse_generator(result: object) -> None:
    """Raise a fault if the work returned a generator. A lambda or a decorator hides a `yield` from `check_work`."""
    if isinstance(result, GeneratorType | AsyncGeneratorType | ContextDecorator | AsyncContextDecorator):
        raise Fault(f"The {_YIELDS}.")


def _fault_for(error: BaseException) -> str | None:
    """Log what the work raised, and return the fault that the caller is told. A clean exit is no fault."""
    if isinstance(error, KeyboardInterrupt) and threading.current_thread() is threading.main_thread():
        raise error
    if isinstance(error, SystemExit) and _raised_by_a_signal_handler(error):
        return log_stop()
    if isinstance(error, SystemExit) and error.code in (None, 0):  # A script's main() that ends with sys.exit(0).
        return None
    if isinstance(error, Fault):
        log.warning("The work reported a fault: %r", str(error))
        return str(error).strip() or FAILED  # A caller takes a blank fault for success.
    log.error("The work raised an exception", exc_info=error)
    return FAILED


def _raised_by_a_signal_handler(error: BaseException) -> bool:
    """Say whether an exit came from a signal handler, and not from the work itself.

    gunicorn stops a worker with `sys.exit(0)` in a signal handler, which Python runs on top of the work's stack.
    A handler shows in the traceback as a function that was given the frame below it as an argument.
    """
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    for interrupted, frame in pairwise(frames):
        names, rest, _, values = inspect.getargvalues(frame)
        arguments = [*map(values.get, names), *values.get(rest or "", ())]
        if any(argument is interrupted for argument in arguments):
            return True
    earlier = error.__context__  # The work may have caught the handler's exit, and exited in its turn.
    return isinstance(earlier, SystemExit) and _raised_by_a_signal_handler(earlier)

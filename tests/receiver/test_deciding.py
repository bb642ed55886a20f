"""When a call starts the work, and what the work may not hold up."""

import asyncio
import sys
import threading
from contextlib import contextmanager

import httpx
import pytest

from cyclic_trigger import Fault, Receiver
from scripts.sandbox import wait_for
from tests.receiver.harness import FAILED, GO, said

BUSY, THROTTLED = (None, "skipped;reason=busy"), (None, "skipped;reason=throttled")


class HeldWork:
    def __init__(self):
        self.runs, self.release = 0, threading.Event()

    def __call__(self):
        self.runs += 1
        assert self.release.wait(60)
        raise Fault("It went wrong.")


def test_a_call_within_min_interval_is_skipped(call):
    starts, now = [], 0
    receiver = Receiver(lambda: starts.append(now), min_interval=5, clock=lambda: now)
    for now in (0, 1, 4.9, 5, 9.9, 60):
        assert said(call(receiver)) == ((None, None) if now in starts else THROTTLED)
    assert starts == [0, 5, 60]


def test_a_throttled_call_gets_the_fault_of_the_latest_run(call):
    faults, now = ["The disk is full."], 0

    def work():
        if faults:
            raise Fault(faults.pop())

    receiver = Receiver(work, clock=lambda: now)
    assert said(call(receiver)) == ("The disk is full.", None)
    assert said(call(receiver)) == ("The disk is full.", "skipped;reason=throttled")
    now = 5
    assert said(call(receiver)) == (None, None)
    assert said(call(receiver)) == THROTTLED


def test_a_throttled_call_gets_the_fault_of_background_work(call):
    work = HeldWork()
    receiver = Receiver(work, background=True, report_to=None, clock=lambda: 0)
    said(call(receiver))
    work.release.set()
    wait_for(lambda: said(call(receiver)) != BUSY)
    assert said(call(receiver)) == ("It went wrong.", "skipped;reason=throttled")


def test_a_call_during_a_run_is_skipped_and_past_the_time_limit_is_a_fault(call):
    work, now = HeldWork(), 0
    receiver = Receiver(work, clock=lambda: now)
    first = call(receiver)
    wait_for(lambda: work.runs)
    for now in (1, 43_200):  # noqa: B007 (the clock reads it)
        assert said(call(receiver)) == BUSY
    now = 43_201
    fault, note = said(call(receiver))
    assert "still running after 43201 s, past its time limit of 43200 s" in fault
    assert (note, first.done(), work.runs) == (None, False, 1)
    work.release.set()
    assert said(first) == said(call(receiver)) == ("It went wrong.", None)
    assert work.runs == 2


def test_in_the_background_the_answer_comes_first_and_a_failure_is_logged(call, caplog):
    work = HeldWork()
    receiver = Receiver(work, min_interval=0, background=True, report_to=None)
    assert [said(call(receiver)), said(call(receiver))] == [(None, "started"), BUSY]
    work.release.set()
    wait_for(lambda: "It went wrong." in caplog.text)
    assert work.runs == 1


def rows():
    yield


async def async_rows():
    yield


async def fail():
    raise Fault("It ran.")


async def forgets_to_await():
    return fail()


async def returns_rows():
    return rows()


def raises(error):
    raise error


@pytest.mark.parametrize(
    ("work", "words"),
    [
        (lambda: rows(), "contains yield"),
        (lambda: async_rows(), "contains yield"),
        (returns_rows, "contains yield"),
        (contextmanager(rows), "contains yield"),
        (forgets_to_await, "It ran."),
        (lambda: next(iter([])), FAILED),
        (lambda: raises(asyncio.CancelledError()), FAILED),
        (lambda: raises(BaseException()), FAILED),
        (lambda: sys.exit("Bad arguments."), FAILED),
    ],
)
def test_work_that_did_not_run_to_its_end_is_a_fault_and_can_run_again(call, work, words):
    receiver = Receiver(work, min_interval=0)
    for _ in range(2):
        assert words in said(call(receiver))[0]


def test_a_script_that_exits_with_0_ended_well(call):
    assert said(call(Receiver(lambda: sys.exit(0)))) == (None, None)


def test_a_caller_that_hangs_up_does_not_stop_the_work():
    async def scenario():
        started, release, finished = asyncio.Event(), asyncio.Event(), asyncio.Event()

        async def work():
            started.set()
            await release.wait()
            finished.set()

        async with httpx.AsyncClient(transport=httpx.ASGITransport(Receiver(work).asgi())) as http:
            request = asyncio.create_task(http.post(f"http://service{GO}", content=b"{}"))
            await started.wait()
            request.cancel()
            await asyncio.wait([request])
        release.set()
        return await asyncio.wait_for(finished.wait(), 60)

    assert asyncio.run(scenario())


@pytest.mark.parametrize("kind", ["websocket", "lifespan"])
def test_other_kinds_of_connection_pass_through_untouched(kind):
    given, got = ({"type": kind, "path": GO}, object(), object()), []

    async def app(*arguments):
        got.append(arguments)

    asyncio.run(Receiver(pytest.fail).asgi(app)(*given))
    assert got == [given]

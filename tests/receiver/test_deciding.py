"""When a call starts the work, and what the work may not hold up."""

import asyncio
import math
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from cyclic_trigger import Fault, Receiver
from scripts.sandbox import wait_for

GO = "http://service/.well-known/cyclic-trigger/go"


class HeldWork:
    def __init__(self):
        self.runs, self.release = 0, threading.Event()

    def __call__(self):
        self.runs += 1
        assert self.release.wait(60)
        raise Fault("It went wrong.")


@pytest.fixture
def loop():
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    yield loop
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


@pytest.fixture(params=["asgi", "wsgi"])
def call(request, loop):
    """Starts a call to a receiver, and returns the future of its reply. ASGI calls share one event loop."""

    async def asgi(receiver):
        async with httpx.AsyncClient(transport=httpx.ASGITransport(receiver.asgi())) as http:
            return (await http.post(GO, content=b"{}")).json()

    def wsgi(receiver):
        with httpx.Client(transport=httpx.WSGITransport(receiver.wsgi())) as http:
            return http.post(GO, content=b"{}").json()

    with ThreadPoolExecutor() as pool:
        if request.param == "wsgi":
            yield lambda receiver: pool.submit(wsgi, receiver)
        else:
            yield lambda receiver: asyncio.run_coroutine_threadsafe(asgi(receiver), loop)


def test_a_call_within_min_interval_starts_nothing(call):
    starts, now = [], 0
    receiver = Receiver(lambda: starts.append(now), min_interval=5, clock=lambda: now)
    for now in (0, 1, 4.9, 5, 9.9, 60):  # noqa: B007 (the clock reads it)
        assert call(receiver).result(60) == {}
    assert starts == [0, 5, 60]


def test_a_call_during_a_run_is_answered_and_starts_nothing(call):
    work = HeldWork()
    receiver = Receiver(work, min_interval=0)
    first = call(receiver)
    wait_for(lambda: work.runs)
    assert (call(receiver).result(60), first.done(), work.runs) == ({}, False, 1)
    work.release.set()
    assert first.result(60) == call(receiver).result(60) == {"fault": "It went wrong."}
    assert work.runs == 2


def test_in_the_background_the_answer_comes_first_and_a_failure_is_logged(call, caplog):
    work = HeldWork()
    receiver = Receiver(work, min_interval=0, background=True)
    assert call(receiver).result(60) == call(receiver).result(60) == {}
    work.release.set()
    wait_for(lambda: "It went wrong." in caplog.text)
    assert work.runs == 1


def test_a_caller_that_hangs_up_does_not_stop_the_work():
    async def scenario():
        started, release, finished = asyncio.Event(), asyncio.Event(), asyncio.Event()

        async def work():
            started.set()
            await release.wait()
            finished.set()

        async with httpx.AsyncClient(transport=httpx.ASGITransport(Receiver(work).asgi())) as http:
            request = asyncio.create_task(http.post(GO, content=b"{}"))
            await started.wait()
            request.cancel()
            await asyncio.wait([request])
        release.set()
        return await asyncio.wait_for(finished.wait(), 60)

    assert asyncio.run(scenario())


@pytest.mark.parametrize("kind", ["websocket", "lifespan"])
def test_other_kinds_of_connection_pass_through_untouched(kind):
    given, got = ({"type": kind, "path": httpx.URL(GO).path}, object(), object()), []

    async def app(*arguments):
        got.append(arguments)

    asyncio.run(Receiver(pytest.fail).asgi(app)(*given))
    assert got == [given]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([None], "not clean_up()"),
        ([lambda event: None], "no arguments .*'event'"),
        ([print, -1], "0 or more"),
        ([print, math.nan], "0 or more"),
        ([print, "5"], "0 or more seconds, not '5'"),
    ],
)
def test_bad_arguments(arguments, words):
    with pytest.raises((TypeError, ValueError), match=words):
        Receiver(*arguments)

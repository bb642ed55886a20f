import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.receiver.harness import GO


@pytest.fixture(autouse=True, scope="package")
def _no_proxy():
    """A report must go to the test's own host, whatever proxy the developer has."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "*")
        yield


@pytest.fixture(autouse=True, scope="package")
def _attentive_host():
    """Have a host in this process notice sooner that a test has moved its clock."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("pulumi_takoform.host.firing.scheduler.HEARTBEAT_SECONDS", 0.3)
        yield


@pytest.fixture
def loop():
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    yield loop
    asyncio.run_coroutine_threadsafe(_other_tasks(), loop).result(60)
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


async def _other_tasks():
    await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})


@pytest.fixture(params=["asgi", "wsgi"])
def call(request, loop):
    """Starts a call to a chain of receivers, and returns the future of its reply. ASGI calls share one event loop."""

    async def asgi(app, *arguments, **options):
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app)) as http:
            return await http.request(*arguments, **options)

    def wsgi(app, *arguments, **options):
        with httpx.Client(transport=httpx.WSGITransport(app)) as http:
            return http.request(*arguments, **options)

    def start(*receivers, method="POST", path="", headers=None):
        app = None
        for receiver in receivers:
            app = getattr(receiver, request.param)(app)
        arguments, options = (app, method, f"http://service{path}{GO}"), {"content": b"{}", "headers": headers}
        if request.param == "wsgi":
            return pool.submit(wsgi, *arguments, **options)
        return asyncio.run_coroutine_threadsafe(asgi(*arguments, **options), loop)

    with ThreadPoolExecutor() as pool:
        yield start

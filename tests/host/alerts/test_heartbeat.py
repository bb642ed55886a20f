import pytest

from pulumi_takoform.host.alerts.heartbeat import Heartbeat, parse_url
from pulumi_takoform.host.errors import StartError
from scripts.sandbox import wait_for
from tests.support.clocks import StillClock
from tests.support.hosts import host_in_thread
from tests.support.servers import Response


def test_the_host_requests_the_url_each_minute(sqlite_url, service):
    with host_in_thread(sqlite_url, heartbeat_url=f"{service.url}/ping?key=1") as host:
        wait_for(lambda: service.requests)
        host.clock.set(host.clock.now() + 60)
        wait_for(lambda: len(service.requests) == 2)
    assert [(request.method, request.target) for request in service.requests] == [("GET", "/ping?key=1")] * 2


@pytest.mark.anyio
async def test_there_is_no_request_while_the_scheduler_is_not_well(service):
    clock, counts = StillClock(), []
    answers = iter([True, False, True])
    heartbeat = Heartbeat(parse_url(service.url), clock, lambda: next(answers))
    for _ in range(3):
        await heartbeat.step()
        counts.append(len(service.requests))
        clock.advance(60)
    assert counts == [1, 1, 2]


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (Response(404), "HTTP 404"),
        (Response(302, headers={"Location": "/login"}), "HTTP 302, a redirect, which is not followed"),
        (None, "ServerDisconnectedError"),
    ],
)
async def test_a_request_that_fails_is_logged_without_its_url(service, caplog, response, cause):
    service.respond = lambda request: response if request.path == "/key" else Response()
    await Heartbeat(parse_url(f"{service.url}/key"), StillClock(), lambda: True).step()
    assert [(record.message, record.fields) for record in caplog.records] == [("heartbeat failed", {"cause": cause})]


@pytest.mark.parametrize("url", ["ping/key", "ftp://127.0.0.1/key", "http://", "http://[key"])
def test_another_kind_of_url_is_refused(url):
    with pytest.raises(StartError, match=r"^--heartbeat-url must start with http:// or https:// and a host\.$"):
        parse_url(url)

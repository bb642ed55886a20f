from scripts.sandbox import wait_for
from tests.support.hosts import host_in_thread


def test_the_host_requests_the_url_each_minute(sqlite_url, service):
    with host_in_thread(sqlite_url, heartbeat_url=f"{service.url}/ping?key=1") as host:
        wait_for(lambda: service.requests)
        host.clock.set(host.clock.now() + 60)
        wait_for(lambda: len(service.requests) == 2)
    assert [(request.method, request.target) for request in service.requests] == [("GET", "/ping?key=1")] * 2

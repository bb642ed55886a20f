"""A job behind a real nginx, under `retry_for` alone."""

import pytest

from scripts import sandbox
from scripts.nginx import running_nginx
from scripts.sandbox import wait_for
from tests.support.api import ENDPOINT, OWN
from tests.support.clocks import at
from tests.support.servers import serving, stuck_service
from tests.support.settings import put_settings

pytestmark = pytest.mark.slow
MATCH = at("2027-01-05 03:00")


@pytest.fixture
def upstream_port(host, tmp_path):
    """The host calls nginx for the trigger "payroll", and nginx passes that on to this port."""
    front, upstream = sandbox.free_port(), sandbox.free_port()
    server = (
        f"listen 127.0.0.1:{front}; location / {{ proxy_pass http://127.0.0.1:{upstream}; proxy_read_timeout 1s; }}"
    )
    with running_nginx(tmp_path, f"access_log off; server {{ {server} }}", front):
        url = f"http://127.0.0.1:{front}/payroll"
        worker = host.post(ENDPOINT, "api", {"url": url}).raise_for_status().json()["resourceUid"]
        put_settings(host, worker, [url], retryFor=86_400).raise_for_status()
        host.add_trigger("payroll", worker)
        yield upstream


def is_failing(host):
    return host.http.get(f"{OWN}/status").json()["failing_count"] == 1


def test_a_job_that_outlasts_the_proxy_is_called_once_and_someone_is_told(host, upstream_port):
    with stuck_service(upstream_port) as service:
        host.clock.set(MATCH)
        [run] = wait_for(lambda: host.finished_runs(1))
        assert (run["outcome"], run["status"], len(service.requests)) == ("failed", 504, 1)
        assert is_failing(host)


def test_a_service_that_is_down_for_twenty_minutes_is_failing_from_the_tenth_and_then_gets_its_run(host, upstream_port):
    def try_again_at(minute):
        tries = sum(run["tries"] for run in host.runs())
        host.clock.set(MATCH + 60 * minute)
        wait_for(lambda: any(run["tries"] > tries and run["status"] == 502 for run in host.runs()))

    try_again_at(0)
    try_again_at(9)
    assert not is_failing(host)
    host.clock.set(MATCH + 600)
    wait_for(lambda: is_failing(host))
    try_again_at(19)
    assert is_failing(host)
    with serving(port=upstream_port) as service:
        host.clock.set(MATCH + 60 * 21)
        [run] = wait_for(lambda: host.finished_runs(1))
    assert (run["outcome"], len(service.requests), is_failing(host)) == ("accepted", 1, False)
    assert service.requests[0].headers["takoform-cron-scheduled-for"] == "2027-01-05T03:00:00Z"

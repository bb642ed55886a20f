"""What the host sends, and what it makes of each reply, over real connections."""

import itertools
import re
import time
from collections import Counter

import pytest

from scripts.sandbox import free_port, wait_for
from tests.support.api import OWN, WORKER
from tests.support.clocks import at
from tests.support.hosts import host_in_thread
from tests.support.servers import Response, serving, stuck_service
from tests.support.tls import self_signed

pytestmark = pytest.mark.sqlite_only
MATCH = at("2027-01-05 03:00")


@pytest.fixture
def host(database_url):
    with host_in_thread(database_url) as api:
        yield api


def never_ends():
    while True:
        yield b" "
        time.sleep(0.1)


def saying(header, body=b"{}"):
    return Response(body=body, headers={"Cyclic-Trigger": header})


REPLIES = {
    "empty": (Response(), "accepted", ""),
    "null-fault": (Response(body=b'{"fault":null}'), "accepted", ""),
    "blank-fault": (Response(body={"fault": " "}), "accepted", ""),
    "bom": (Response(body=b"\xef\xbb\xbf{ }\r\n"), "accepted", ""),
    "largest": (Response(body=b"{}".ljust(65_536)), "accepted", ""),
    "long-header": (Response(headers={"Content-Security-Policy": "x" * 9000}), "accepted", ""),
    "other-keys": (Response(body={"ok": True, "errors": [], "error": None, "status": 200}), "accepted", '"ok": true'),
    "no-errors": (Response(body={"errors": 0, "error": "", "success": None}), "accepted", '"errors": 0'),
    "not-ok": (Response(body={"ok": False}), "fault", '"ok": false'),
    "no-success": (Response(body={"success": False, "error": "db down"}), "fault", '"error": "db down"'),
    "some-errors": (Response(body={"Success": True, "errors": 1}), "accepted", '"errors": 1'),
    "false-fault": (Response(body={"ok": True, "fault": False}), "accepted", '"ok": true'),
    "counted": (Response(body={"sent": 0, "failed": 40}), "fault", '"failed": 40'),
    "errors": (Response(body={"errors": ["db down"]}), "fault", "db down"),
    "bad-status": (Response(body={"status": "failed"}), "fault", "says that the work failed"),
    "long-fault": (Response(body={"fault": f"Start{'.' * 60_000}end."}), "fault", "56,009 characters left out]"),
    "quoted": (saying('skipped;reason="busy"'), "skipped", "still busy"),
    "slow-beat": (saying(f'started;ticket="{"t" * 22}";time-limit=5;beat=61'), "failed", "malformed"),
    "busy": (saying("skipped;reason=busy"), "skipped", "still busy"),
    "throttled": (saying("skipped; reason=throttled;later=?1"), "skipped", "min_interval"),
    "started": (saying("started"), "accepted", "only started"),
    "short-ticket": (saying('started;ticket="abc";time-limit=5'), "failed", "malformed"),
    "no-limit": (saying(f'started;ticket="{"t" * 22}"'), "failed", "malformed"),
    "long-limit": (saying(f'started;ticket="{"t" * 22}";time-limit=604801'), "failed", "malformed"),
    "unknown-word": (saying("postponed"), "failed", "malformed"),
    "skipped-fault": (saying("skipped;reason=busy", {"fault": "Hung."}), "fault", "Hung."),
    "fault": (Response(body={"fault": "Disk full: «/var»"}), "fault", "Disk full: «/var»"),
    "odd-fault": (Response(body={"fault": "a\0b\ud800"}), "fault", "a\\x00b\\ud800"),
    "object-fault": (Response(body={"fault": {"code": 7}}), "fault", '{"code": 7}'),
    "login": (Response(body=b"<html>Sign in</html>"), "failed", "login"),
    "array": (Response(body=b"[]"), "failed", "not a JSON object"),
    "deep": (Response(body=b"[" * 60_000), "failed", "not a JSON object"),
    "redirect": (Response(308, headers={"Location": "/elsewhere/"}), "failed", 'redirect to "/elsewhere/"'),
    "no-content": (Response(204, b""), "failed", "HTTP 204"),
    "no-route": (Response(404), "failed", "correct the worker's url"),
    "error": (Response(500), "failed", "HTTP 500. See the service's log"),
    "proxy": (Response(502, b"<html><h1>Bad gateway</h1></html>"), "failed", 'was: "Bad gateway"'),
    "hang-up": (None, "failed", "may have run"),
}


@pytest.mark.slow
def test_outcomes(host):
    replies = REPLIES | {
        "huge": (Response(body=itertools.repeat(b" " * 2**20, 30)), "failed", "over 64 KiB"),
        "endless": (
            Response(body=never_ends()),
            "failed",
            "no complete reply in 1 s. Raise the worker's timeout_seconds",
        ),
    }
    with serving(lambda request: replies[request.path.split("/")[1]][0]) as service:
        for name in replies:
            timeout = 1 if name == "endless" else 300
            host.add_trigger(name, host.add_worker(f"{name}.w", f"{service.url}/{name}/", timeoutSeconds=timeout))
        host.clock.set(MATCH)
        runs = {run["trigger"]: run for run in wait_for(lambda: host.finished_runs(len(replies)))}
    for name, (_, outcome, words) in replies.items():
        assert (name, runs[name]["outcome"], words in runs[name]["detail"]) == (name, outcome, True), runs[name]
    assert sorted(request.target for request in service.requests) == sorted(
        f"/{name}/.well-known/cyclic-trigger/go" for name in replies
    )
    assert re.fullmatch(r"Start\.{1995}\n.*\n\.{1996}end\.", runs["long-fault"]["detail"])
    metrics = host.http.get("/metrics").text
    wait_for(lambda: 'takoform_cron_runs_total{outcome="fault"} 10.0' in host.http.get("/metrics").text)
    assert "takoform_cron_lateness_seconds_bucket" in metrics


@pytest.mark.slow
def test_a_call_carries_nothing_of_ours_and_goes_to_a_version_by_weight(host):
    with serving(lambda request: Response(headers={"Set-Cookie": "session=1"})) as service:
        url = service.url.replace("127.0.0.1", "localhost")
        versions = [{"url": f"{url}/{weight}", "handlers": ["scheduled"], "weight": weight} for weight in (8000, 2000)]
        host.add_trigger("t", host.post(WORKER, "api", {"versions": versions}).json()["resourceUid"])
        for _ in range(120):
            host.http.post(f"{OWN}/runs", json={"space": "default", "name": "t"}).raise_for_status()
        wait_for(lambda: host.finished_runs(120))
    last = service.requests[-1]
    assert (last.method, last.body, last.headers["content-type"]) == ("POST", b"{}", "application/json")
    assert last.headers.keys() == {"host", "content-type", "content-length", "accept", "accept-encoding", "user-agent"}
    shares = Counter(request.path.split("/")[1] for request in service.requests)
    assert shares["8000"] > shares["2000"] > 0


@pytest.mark.slow
def test_no_connection_is_retried_within_the_window_only(host):
    late_port = free_port()
    host.add_trigger("late", host.add_worker("late.w", f"http://127.0.0.1:{late_port}"))
    host.add_trigger("down", host.add_worker("down.w"))
    host.clock.set(MATCH)
    wait_for(host.runs)
    time.sleep(0.2)
    with serving(port=late_port) as service:
        assert [(run["trigger"], run["outcome"]) for run in wait_for(lambda: host.finished_runs(1))] == [
            ("late", "accepted")
        ]
    host.clock.set(MATCH + 60)
    [down] = [run for run in wait_for(lambda: host.finished_runs(2)) if run["trigger"] == "down"]
    assert (down["outcome"], "No connection" in down["detail"], len(service.requests)) == ("failed", True, 1)


@pytest.mark.slow
def test_300_triggers_on_a_stuck_worker_hold_up_no_other(host, service):
    with stuck_service() as stuck:
        worker = host.add_worker("stuck", stuck.url)
        for number in range(300):
            host.add_trigger(f"t{number}", worker)
        host.add_trigger("healthy", host.add_worker("api", service.url))
        host.clock.set(MATCH)
        assert [run["trigger"] for run in wait_for(lambda: host.finished_runs(1))] == ["healthy"]
        wait_for(lambda: len(stuck.requests) >= 64)
        assert (len(host.runs()), len(stuck.requests)) == (301, 64)
        stuck.release.set()
        assert {run["outcome"] for run in wait_for(lambda: host.finished_runs(301))} == {"accepted"}


@pytest.mark.slow
def test_tls_is_verified(host, tmp_path):
    with serving(tls=self_signed(tmp_path)) as service:
        host.add_trigger("t", host.add_worker("api", service.url))
        host.clock.set(MATCH)
        [run] = wait_for(lambda: host.finished_runs(1))
    assert (run["outcome"], run["detail"][:10], service.requests) == ("failed", "TLS failed", [])
    assert "needs a certificate" in run["detail"]


@pytest.mark.slow
def test_https_to_a_plain_service_suggests_http(host, service):
    host.add_trigger("t", host.add_worker("api", service.url.replace("http:", "https:")))
    host.clock.set(MATCH)
    [run] = wait_for(lambda: host.finished_runs(1))
    assert (run["outcome"], "plain http://" in run["detail"]) == ("failed", True)

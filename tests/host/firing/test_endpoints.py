"""What the host sends to an HttpEndpoint, and what it makes of each reply, over real connections."""

import gzip
import itertools
import json
import logging
import tracemalloc

import pytest

from scripts.sandbox import wait_for
from tests.host.web.scene import visiting
from tests.support.api import ENDPOINT, OWN, V2
from tests.support.clocks import at
from tests.support.hosts import dump, host_in_thread
from tests.support.servers import Response
from tests.support.settings import put_settings

LOGIN = b"\xef\xbb\xbf<!-- app -->\n<!DOCTYPE html><html><body>Sign in</body></html>"
PADDING = ["x" * 1000] * 100


def add(host, name, url, spec=(), **settings):
    """Make an endpoint with a trigger, both called `name`, and return the endpoint's uid."""
    made = host.post(ENDPOINT, f"{name}.w", {"url": url, **dict(spec)})
    uid = made.raise_for_status().json()["resourceUid"]
    put_settings(host, uid, [url], **settings).raise_for_status()
    host.add_trigger(name, uid)
    return uid


@pytest.mark.parametrize(
    ("method", "settings", "content_type"),
    [
        ("GET", {"token": "the-bearer-token"}, None),
        ("POST", {}, None),
        ("POST", {"body": '{"n": 1}', "headers": {"content-type": "application/json"}}, "application/json"),
        ("PUT", {"body": "d\u00e9j\u00e0\r\n\r\nGET /other HTTP/1.1\r\n\r\n"}, "text/plain; charset=utf-8"),
        ("PATCH", {"body": "\x01" * 32_768}, "text/plain; charset=utf-8"),
        ("DELETE", {"query": "key=a%2fb+c&x=%7E&&y=[1]"}, None),
    ],
)
def test_the_request_is_exactly_as_declared(host, service, method, settings, content_type):
    add(host, "t", f"{service.url}/a/../b%2f//c/", {"method": method}, **settings)
    run = host.fire("t")
    [request] = service.requests
    assert request.method == method
    assert request.target == "/a/../b%2f//c/" + (f"?{settings['query']}" if "query" in settings else "")
    assert request.body == settings.get("body", "").encode()
    assert request.headers.get("content-type") == content_type
    assert request.headers.get("authorization") == ("Bearer the-bearer-token" if "token" in settings else None)
    assert request.headers["takoform-cron-trigger"] == "default/t"
    assert request.headers["takoform-cron-scheduled-for"] == run["scheduled_for"]
    assert request.headers["user-agent"].startswith("takoform-cron/")


REPLIES = {
    "ok": (Response(body=b"OK"), None, "accepted", ""),
    "queued": (Response(202, {"id": 7}), None, "accepted", ""),
    "empty": (Response(204, b""), None, "accepted", ""),
    "list": (Response(body=[{"error": "an old one"}]), None, "accepted", ""),
    "fragment": (Response(body=b"<p>Done</p>"), None, "accepted", ""),
    "not-ok": (Response(body={"ok": False}), None, "fault", "says that the work failed"),
    "large-not-ok": (Response(body={"error": "db down", "rows": PADDING}), None, "fault", "db down"),
    "large-ok": (Response(body={"errors": [], "rows": PADDING}), None, "accepted", ""),
    "gzip": (Response(body=gzip.compress(b'{"ok": false}'), headers={"Content-Encoding": "gzip"}), None, "fault", ""),
    "expected-not-ok": (Response(body={"success": False}), "success", "fault", ""),
    "login": (Response(body=LOGIN), None, "failed", "login or catch-all page"),
    "own-page": (Response(body=LOGIN), "Sign in", "accepted", ""),
    "unexpected": (Response(body=b"Nothing to do"), "Done", "failed", 'began: "Nothing to do"'),
    "expected-late": (Response(body=b" " * 65_536 + b"Done"), "Done", "failed", "does not contain"),
    "error": (Response(500, b"No disk.\n"), None, "failed", 'HTTP 500. The reply began: "No disk."'),
    "redirect": (Response(302, headers={"Location": "/login"}), None, "failed", 'redirect to "/login"'),
    "busy": (Response(headers={"Cyclic-Trigger": "skipped;reason=busy"}), "Done", "skipped", "still busy"),
    "cut-off": (Response(body=b"x" * 100_000, headers={"Content-Length": "200000"}), None, "failed", "broke"),
    "hang-up": (None, None, "failed", "not repeated"),
}


@pytest.mark.slow
def test_outcomes(host, service):
    service.respond = lambda request: REPLIES[request.path[1:]][0]
    for name, (_, expect, _, _) in REPLIES.items():
        add(host, name, f"{service.url}/{name}", {"method": "GET", "expect": expect})
    host.clock.set(at("2027-01-05 03:00"))
    runs = {run["trigger"]: run for run in wait_for(lambda: host.finished_runs(len(REPLIES)))}
    for name, (_, _, outcome, words) in REPLIES.items():
        assert runs[name]["outcome"] == outcome, runs[name]
        assert words in runs[name]["detail"], runs[name]
    assert len(service.requests) == len(REPLIES), "a request was sent twice"


@pytest.mark.slow
def test_a_large_reply_is_read_in_bounded_memory(host, service):
    service.respond = lambda request: Response(body=itertools.repeat(b"x" * 100_000, 500))
    add(host, "t", service.url)
    tracemalloc.start()
    try:
        assert host.fire("t")["outcome"] == "accepted"
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.slow
def test_the_idempotency_key_is_the_same_for_the_tries_of_one_run_only(host, service):
    service.respond = lambda request: Response(503 if len(service.requests) == 1 else 200)
    add(host, "t", service.url, retryStatuses=[503])
    assert [host.fire("t")["tries"] for _ in range(2)] == [2, 1]
    first, retry, other = (request.headers["idempotency-key"] for request in service.requests)
    assert first == retry != other


def test_the_query_and_the_body_are_shown_nowhere_even_if_the_service_echoes_them(database_url, service, caplog):
    caplog.set_level(logging.INFO)
    query, body = "page=1&key=hunter2%2Fquery&pin=hunter2", json.dumps({"auth": {"key": "hunter2-in-the-body"}})
    echoes = [
        lambda request: Response(500, f"Cannot {request.method} {request.target}".encode()),
        lambda request: Response(body={"error": [request.query, request.json]}),
        lambda request: Response(301, headers={"Location": f"https://shop.example/{request.query['key']}"}),
        lambda request: Response(headers={"Not a header": "1"}),
    ]
    with host_in_thread(database_url, secret_key="k" * 32) as host, visiting(host, host.token) as browser:
        uid = add(host, "t", f"{service.url}/job", query=query, body=body)
        for service.respond in echoes:
            assert "[secret]" in host.fire("t")["detail"]
        page = browser.get("/triggers/default/t").raise_for_status().text
        routes = (f"{V2}/resources", f"{OWN}/workers/{uid}/settings", f"{OWN}/runs", f"{OWN}/status")
        replies = [host.http.get(route).raise_for_status().text for route in routes]
        assert f"POST {service.url}/job" in page
        assert "hunter2" not in str([page, replies, dump(host), [vars(record) for record in caplog.records]])


@pytest.mark.parametrize("secret", [{"query": "key=k"}, {"body": "key=k"}])
def test_they_do_not_follow_a_url_that_is_changed_through_the_api_alone(host, service, secret):
    uid = add(host, "t", f"{service.url}/job", **secret)
    host.put(uid, {"url": f"{service.url}/elsewhere"}).raise_for_status()
    assert "were not given for" in host.fire("t")["detail"]
    assert service.requests == []


@pytest.mark.parametrize(
    "settings",
    [
        {"query": "hunter2 HTTP/1.1\r\nX-Evil: 1"},
        {"query": "hunter2#fragment"},
        {"query": "hunter2" * 300},
        {"headers": {"X-A": "hunter2\r\nX-Evil: 1"}},
        {"headers": {"Content-Length": "0"}},
        {"headers": {"Transfer-Encoding": "chunked"}},
        {"headers": {"Idempotency-Key": "hunter2"}},
        {"body": "hunter2" * 4682},
        {"body": {"hunter2": 1}},
        {"retryFor": 86_401},
    ],
    ids=lambda settings: str(settings)[:40],
)
def test_settings_that_could_add_to_or_split_the_request_are_refused_unquoted(host, service, settings):
    refusal = put_settings(host, add(host, "t", service.url), [service.url], **settings)
    assert refusal.status_code in (400, 422)
    assert "hunter2" not in refusal.text


@pytest.mark.parametrize(
    "spec",
    [
        {"url": "http://127.0.0.1:1/job?key=hunter2"},
        {"url": "http://me:hunter2@127.0.0.1:1/"},
        {"url": "http://127.0.0.1:1/a b"},
        {"url": "http://127.0.0.1:1/\r\nX-Evil:1"},
        {"url": "http://127.0.0.1:1/", "method": "GET /other"},
        {"url": "http://127.0.0.1:1/", "expect": ""},
    ],
)
def test_a_hostile_spec_is_refused(host, spec):
    refusal = host.post(ENDPOINT, "w", spec)
    assert refusal.status_code == 422
    assert "hunter2" not in refusal.text


def test_an_http_worker_takes_no_query_or_body_and_an_endpoint_is_never_verified(host, service):
    worker = host.add_worker("api", service.url)
    assert put_settings(host, worker, [service.url], body="{}").status_code == 422
    asked = {"form": ENDPOINT, "spec": {"url": service.url}, "settings": {"urls": []}}
    assert host.http.post(f"{OWN}/workers/checks", json=asked).status_code == 200
    assert host.http.post(f"{OWN}/workers/verifications", json=asked).status_code == 422
    assert service.requests == []

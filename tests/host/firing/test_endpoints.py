"""What the host sends to an HttpEndpoint, over real connections."""

import json
import logging
import uuid

import pytest

from pulumi_takoform.form.endpoint import RUN_HEADERS, RunIdentity
from scripts.sandbox import wait_for
from tests.host.web.scene import visiting
from tests.resources.installation import installation_in
from tests.support.api import ENDPOINT, NOWHERE, OWN, V2
from tests.support.clocks import at
from tests.support.hosts import dump, host_in_thread
from tests.support.servers import Response
from tests.support.settings import put_settings

ALWAYS_SENT = ("host", "user-agent", "accept", "accept-encoding", *map(str.lower, RUN_HEADERS))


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
    assert (request.headers["accept"], request.headers["accept-encoding"]) == ("*/*", "identity")
    assert request.headers.keys() <= {*ALWAYS_SENT, "authorization", "cache-control", "content-length", "content-type"}


@pytest.mark.parametrize(
    ("method", "headers", "sent"),
    [("GET", {}, "no-cache"), ("GET", {"cache-control": "max-age=0"}, "max-age=0"), ("POST", {}, None)],
)
def test_a_get_asks_for_no_stored_copy_unless_the_endpoint_says_otherwise(host, service, method, headers, sent):
    add(host, "t", service.url, {"method": method}, headers=headers, query="a=b")
    host.fire("t")
    assert (service.requests[0].target, service.requests[0].headers.get("cache-control")) == ("/?a=b", sent)


def test_a_redirect_in_accept_statuses_is_accepted_and_not_followed(host, service):
    page = b"<!doctype html><html><title>Redirecting...</title><a href='/done?session=1'>"
    add(host, "t", service.url, acceptStatuses=[302])
    replies = [(302, page, "accepted"), (303, page, "failed"), (302, b'{"ok": false}', "fault")]
    for status, body, outcome in replies:
        reply = Response(status, body, {"Location": "/done?session=1", "Content-Type": "text/html"})
        service.respond = lambda request, reply=reply: reply
        run = host.fire("t")
        assert (run["outcome"], "session" in run["detail"]) == (outcome, False)
    assert [request.target for request in service.requests] == ["/"] * 3


def test_a_run_has_the_status_and_the_request_id_of_its_reply_and_the_key_of_its_call(host, service):
    add(host, "t", service.url, token="hunter2-token")
    replies = [
        (Response(202, headers={"X-Request-Id": "req-7"}), 202, "req-7"),
        (Response(500, headers={"CF-Ray": "for hunter2-token."}), 500, "for [secret]."),
        (Response(), 200, None),
        (None, None, None),
    ]
    for reply, status, request_id in replies:
        service.respond = lambda request, reply=reply: reply
        run = host.fire("t")
        assert (run["status"], run["request_id"]) == (status, request_id)
        assert run["idempotency_key"] == service.requests[-1].headers["idempotency-key"]


@pytest.mark.slow
@pytest.mark.parametrize(("match", "back_after"), [("2027-01-05 03:00", 10), ("2027-01-07 03:00", 3600)])
def test_a_match_has_the_same_key_after_a_restore(tmp_path, service, match, back_after):
    """The restored host calls it in its minute, or finds it missed and is asked to. Its run has another id."""

    def key_of_the_match(host):
        [run] = wait_for(lambda: [run for run in host.runs(name="t") if run["outcome"] == "accepted"][:1])
        assert run["scheduled_for"] == f"{match.replace(' ', 'T')}:00Z"
        assert run["idempotency_key"] == service.requests[-1].headers["idempotency-key"]
        return run["idempotency_key"]

    with installation_in(tmp_path) as installation:
        add(host := installation.host, "t", service.url)
        backup = installation.back_up()
        add(host, "later", NOWHERE)
        host.fire("later")
        host.clock.set(at(match))
        first = key_of_the_match(host)

        installation.start(backup)
        (host := installation.host).clock.set(at(match) + back_after)
        if wait_for(lambda: host.finished_runs(1))[0]["outcome"] == "missed":
            host.fire("t")
        assert key_of_the_match(host) == first
        assert host.fire("t")["idempotency_key"] != first


def test_a_run_keeps_the_key_that_an_earlier_release_gave_it():
    for run_id in range(100):
        key = uuid.uuid5(uuid.NAMESPACE_URL, f"uid/60/{run_id}")
        assert RunIdentity(run_id, "uid", "default/t", 60).key == str(key)
    assert RunIdentity(None, "uid", "default/t", 60).key == str(uuid.uuid5(uuid.NAMESPACE_URL, "uid/60"))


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
        lambda request: Response(body=request.target.encode(), headers={"Content-Type": "text/plain"}),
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

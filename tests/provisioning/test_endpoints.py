"""HttpEndpoint and `retry_for`, through the provider to the real host."""

import asyncio
from datetime import date

import pulumi
import pytest

from pulumi_takoform import HttpEndpoint, HttpWorker, WorkerCronTrigger
from pulumi_takoform.host.store.workers import versions
from tests.support.api import ENDPOINT, NOWHERE, OWN
from tests.support.engine import Engine, UpdateError, run_program
from tests.support.outside import any_host
from tests.support.settings import get_settings, put_settings

pytestmark = pytest.mark.usefixtures("waits")
later = pulumi.Output.from_input


@pytest.fixture
def engine(host):
    return Engine(host.environment)


def job(url=NOWHERE, kind=HttpEndpoint, **arguments):
    """A program with a worker and its trigger "t". An argument that is a function is called inside the program."""

    def program():
        given = {name: value() if callable(value) else value for name, value in (arguments | {"url": url}).items()}
        handlers = {"handlers": ["scheduled"]} if kind is HttpWorker else {}
        WorkerCronTrigger("t", name="t", worker=kind("w", **handlers, **given), cron="0 3 * * *")

    return program


@pytest.mark.parametrize(
    ("arguments", "body", "content_type"),
    [
        ({}, b"", None),
        ({"body": {}}, b"{}", "application/json"),
        ({"body": {"n": 1, "x": 1.0, "none": None}}, b'{"n":1,"x":1.0,"none":null}', "application/json"),
        ({"body": lambda: [later(2**60), ({"a": later(None)},)]}, b'[%d,[{"a":null}]]' % 2**60, "application/json"),
        ({"body": lambda: later({"n": 1})}, b'{"n":1}', "application/json"),
        ({"body": ["\u00e9"], "headers": {"content-type": "application/x-ids"}}, b'["\\u00e9"]', "application/x-ids"),
        ({"body": lambda: later("d\u00e9j\u00e0\n")}, "d\u00e9j\u00e0\n".encode(), "text/plain; charset=utf-8"),
        ({"body": lambda: later(None), "method": "GET"}, b"", None),
    ],
)
def test_a_body_is_sent_as_the_program_has_it(engine, host, service, arguments, body, content_type):
    engine.up(job(service.url, **arguments))
    host.fire("t")
    [request] = service.requests
    assert request.body == body
    assert request.headers.get("content-type") == content_type
    engine.refresh()
    assert engine.up(job(service.url, **arguments)) == {}


def test_each_argument_changes_in_place_and_can_be_taken_away(engine, host, service):
    engine.up(job(f"{service.url}/a?key=first", method="PUT", body="x", token="the-token", expect="{"))
    assert engine.up(job(f"{service.url}/a?key=second", method="PUT", body="x", expect="{")) == {"w": "update"}
    host.fire("t")
    assert engine.up(job(f"{service.url}/b", method="GET")) == {"w": "update"}
    assert host.fire("t")["outcome"] == "accepted"
    assert [(r.method, r.target, r.body) for r in service.requests] == [
        ("PUT", "/a?key=second", b"x"),
        ("GET", "/b", b""),
    ]
    assert not any("authorization" in request.headers for request in service.requests)
    assert host.get(engine.outputs("w")["uid"])["spec"]["expect"] is None


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"url": "shop.example/job"}, "must start with http"),
        ({"url": f"{NOWHERE}/?key=hunter2#top"}, "no fragment"),
        ({"url": lambda: later(f"{NOWHERE}/?key=hunter2\r\nX-Evil: 1")}, "no white space"),
        ({"url": lambda: later(f"{NOWHERE}/?key={'hunter2' * 300}")}, "longer than 2048"),
        ({"url": lambda: later("http://me:hunter2@127.0.0.1:1/")}, "no credentials"),
        ({"url": lambda: later(7)}, "url"),
        ({"url": None}, "url: Field required"),
        ({"method": "get"}, "method: .*'GET'"),
        ({"method": "GET", "body": {"key": "hunter2"}}, "a GET has none"),
        ({"body": b"hunter2"}, "body must be text, or a dict or a list .* bytes"),
        ({"body": {"key": "hunter2", "day": date(2027, 1, 1)}}, "cannot be sent as JSON: .* type date"),
        ({"body": {"limits": [{7: "hunter2"}]}}, "each key must be a string"),
        ({"headers": {7: "hunter2"}}, "a header's name must be"),
        ({"body": [float("nan")]}, "cannot be sent as JSON"),
        ({"body": lambda: {"key": later({"hunter2"})}}, "must be text, or a dict or a list"),
        ({"body": lambda: later(7)}, "must be text, or a dict or a list"),
        ({"body": ["hunter2"] * 4000}, "at most 32,768"),
        ({"body": "hunter2\ud800"}, "surrogate"),
        ({"expect": ""}, "expect: .* at least 1"),
        ({"headers": {"Idempotency-Key": "hunter2"}}, "cannot be set"),
        ({"headers": {"X-A": "hunter2\r\nX-Evil: 1"}}, "one line"),
        ({"retry_for": 7200}, 'retry_for must be a length of time, such as "2h"'),
        ({"retry_for": "2 hours"}, 'retry_for "2 hours": give whole numbers'),
        ({"retry_for": "30s"}, "from 1m to 24h"),
        ({"retry_for": lambda: later("1d1s")}, "from 1m to 24h"),
        ({"retries": 3}, "retries: it needs retry_for"),
        ({"retries": 3, "retry_for": lambda: later(None)}, "retries: it needs retry_for"),
        *[({"retries": count, "retry_for": "1h"}, "from 1 to 10") for count in (0, 11, 1.5, True, lambda: later("3"))],
        ({"retries": "3", "retry_for": "1h"}, "retries must be a whole number"),
        ({"accept_statuses": 302}, "accept_statuses must be a list"),
        *[({"accept_statuses": [status]}, "from 300 to 399") for status in (299, 400, 302.5)],
        ({"expect": lambda: pulumi.Output.secret("hunter2")}, "expect: it cannot be a Pulumi secret"),
    ],
)
def test_a_bad_argument_is_refused_in_the_preview_and_no_secret_is_quoted(engine, arguments, words):
    with pytest.raises(UpdateError, match=words) as refusal:
        engine.preview(job(**arguments))
    assert "hunter2" not in str(refusal.value)


def test_the_route_of_a_secret_url_stays_secret():
    def program():
        urls = [pulumi.Output.secret(f"{NOWHERE}/job{query}") for query in ("?key=k", "")]
        return [HttpEndpoint(f"w{number}", url=url).url.is_secret() for number, url in enumerate(urls)]

    assert run_program(program, lambda args: ("id", args.inputs)) == [True, True]


@pytest.mark.parametrize("kind", [HttpWorker, HttpEndpoint])
def test_retry_for_has_statuses_by_default_unless_a_list_is_given(engine, host, kind):
    for arguments, seconds, statuses in [
        ({"retry_for": "2h"}, 7200, None),
        ({"retry_for": "1d", "retry_statuses": [500]}, 86_400, [500]),
        ({"retry_for": "1d", "retry_statuses": [429, 502, 503, 504]}, 86_400, [429, 502, 503, 504]),
        ({"retry_for": "1m", "retry_statuses": []}, 60, []),
        ({"retry_statuses": []}, None, None),
    ]:
        engine.up(job(kind=kind, **arguments))
        settings = get_settings(host, engine.outputs("w")["uid"])
        assert settings.get("retryFor") == seconds
        assert settings["retryStatuses"] == statuses
        engine.refresh()
        assert engine.up(job(kind=kind, **arguments)) == {}
    assert engine.up(job(kind=kind)) == {}


@pytest.mark.parametrize(
    ("kind", "name", "values"),
    [
        (HttpWorker, "retries", [1, 10]),
        (HttpEndpoint, "retries", [3]),
        (HttpEndpoint, "accept_statuses", [[302], [307]]),
    ],
)
def test_a_setting_changes_in_place_and_is_in_the_record_of_changes(engine, host, kind, name, values):
    def on_host():
        [worker] = asyncio.run(host.database.read(versions.load, [1])).values()
        return getattr(worker.pick().settings, name) or None

    engine.up(job(kind=kind, retry_for="2h"))
    generations = host.generations()
    for value in [*values, None]:
        program = job(kind=kind, retry_for="2h", **{name: value})
        assert engine.up(program) == {"w": "update"}
        assert on_host() == value
        engine.refresh()
        assert engine.up(program) == {}
    assert host.generations() == generations
    recorded = str(host.pages(f"{OWN}/changes", {})[0])
    assert name in recorded
    assert str(values[-1]).strip("[]") in recorded


def test_retries_pass_a_preview_that_does_not_know_retry_for(engine):
    assert engine.preview(job(retries=3, retry_for=lambda: later(pulumi.UNKNOWN))) == {"w": "create", "t": "create"}


def test_a_refresh_notices_a_lost_query_and_another_route_and_up_mends_both(engine, host, service):
    program = job(f"{service.url}/job?key=k")
    engine.up(program)
    uid = engine.outputs("w")["uid"]
    for tamper in (lambda: put_settings(host, uid, []), lambda: host.put(uid, {"url": f"{service.url}/other"})):
        tamper().raise_for_status()
        engine.refresh()
        assert engine.up(program) == {"w": "update"}
        host.fire("t")
    assert [request.target for request in service.requests] == ["/job?key=k"] * 2


def test_an_endpoint_is_adopted_and_is_a_worker_by_its_name(engine, host, service):
    uid = host.post(ENDPOINT, "theirs", {"url": NOWHERE}).raise_for_status().json()["resourceUid"]
    Engine(host.environment, "other").up(lambda: WorkerCronTrigger("o", name="o", worker="theirs", cron="0 4 * * *"))
    engine.up(job(f"{service.url}/job?key=k", name="theirs", adopt=True))
    host.fire("o")
    assert engine.outputs("w")["uid"] == uid
    assert [request.target for request in service.requests] == ["/job?key=k"]


@pytest.mark.parametrize(("old", "new"), [(HttpWorker, HttpEndpoint), (HttpEndpoint, HttpWorker)])
def test_a_change_of_class_is_a_replacement_under_another_name(engine, host, old, new):
    engine.up(job(kind=old, name="w"))
    with pytest.raises(UpdateError, match="by a worker of the other class"):
        engine.preview(job(kind=new, name="w"))
    engine.up(job(kind=old))
    assert engine.up(job(kind=new)) == {"w": "replace", "t": "replace"}
    assert len(host.resources()) == 2
    assert new.__name__ in host.get(engine.outputs("w")["uid"])["form"]
    assert engine.up(job(kind=new)) == {}


def test_an_outside_host_is_refused_in_the_preview():
    with any_host("v2") as theirs, pytest.raises(UpdateError, match="or the HttpEndpoint Form"):
        Engine(theirs.environment).preview(job())

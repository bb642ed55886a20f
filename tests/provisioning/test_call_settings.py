"""An HttpWorker's token, headers, retry_statuses and verify, on the real host behind a front that can fail."""

import pulumi
import pytest

from pulumi_takoform import HttpWorker, WorkerCronTrigger, WorkerVersion
from tests.support.api import NOWHERE, TOKEN, worker_spec
from tests.support.engine import Engine, UpdateError
from tests.support.hosts import host_in_thread
from tests.support.outside import any_host, forward_to
from tests.support.servers import Response, serving
from tests.support.settings import get_settings, put_settings

OLD, NEW = "hunter2-old-token", "hunter2-new-token"
READY = Response(headers={"Cyclic-Trigger": "ready;token=accepted"})


@pytest.fixture
def front(host, waits):
    with serving(forward_to(host)) as server:
        server.behind = server.respond
        yield server


@pytest.fixture
def engine(front):
    return Engine({"TAKOFORM_ENDPOINT": front.url, "TAKOFORM_TOKEN": TOKEN})


@pytest.fixture
def program(service):
    def with_worker(path="/a", trigger=True, **arguments):
        def declare():
            given = {"name": "api", "url": service.url + path, "handlers": ["scheduled"]} | arguments
            api = HttpWorker("api", **given)
            return trigger and WorkerCronTrigger("t", name="t", worker=api, cron="0 3 * * *")

        return declare

    return with_worker


@pytest.fixture
def call(host, service):
    def fire():
        """The path and the token of a call that must be accepted."""
        run = host.fire("t")
        assert run["outcome"] == "accepted", run["detail"]
        request = service.requests[-1]
        return request.path[:2], request.headers.get("authorization", "").removeprefix("Bearer ") or None

    return fire


def failing(front, method, part):
    def respond(request):
        return Response(503) if request.method == method and part in request.path else front.behind(request)

    return respond


@pytest.mark.slow
def test_each_is_set_changed_and_removed_in_place(engine, host, service, program, call):
    engine.up(program())
    uid = engine.outputs("api")["uid"]
    for arguments, token, key, statuses in [
        ({"token": f"{OLD}\n"}, OLD, None, None),
        ({"token": NEW, "headers": {"X-Api-Key": "k"}}, NEW, "k", None),
        ({"headers": {"X-Api-Key": "k2"}, "retry_statuses": [503, 502]}, None, "k2", [502, 503]),
        ({"headers": {}, "retry_statuses": [], "verify": False}, None, None, None),
    ]:
        declare = program(**arguments)
        assert engine.up(declare) == {"api": "update"}
        assert (call()[1], service.requests[-1].headers.get("x-api-key")) == (token, key)
        assert get_settings(host, uid)["retryStatuses"] == statuses
        engine.refresh()
        assert engine.up(declare) == {}
    assert engine.up(program()) == {}
    assert not {"token", "headers", "retry_statuses", "verify"} & engine.outputs("api").keys()
    assert host.get(uid)["generation"] == 1


@pytest.mark.parametrize("adopting", [False, True])
@pytest.mark.parametrize(("old", "new"), [(None, NEW), (OLD, OLD), (OLD, NEW), (OLD, None)])
@pytest.mark.slow
def test_a_call_at_any_moment_of_a_url_change_has_its_urls_token(engine, front, program, call, old, new, adopting):
    engine.up(program(token=old))
    calls = []

    def respond(request):
        reply = front.behind(request)
        if request.method == "PUT":
            calls.append(call())
        return reply

    front.respond = respond
    changer = Engine(engine.environment, "other") if adopting else engine
    changer.up(program("/b", trigger=not adopting, token=new, adopt=adopting))
    assert calls == [("/a", old), ("/b", new), ("/b", new)]


@pytest.mark.parametrize("adopting", [False, True])
@pytest.mark.parametrize("path", ["/a", "/b"])
@pytest.mark.parametrize("old", [None, OLD])
@pytest.mark.slow
def test_a_spec_that_the_host_refuses_leaves_the_old_token(engine, program, call, old, path, adopting):
    engine.up(program(token=old))
    changer = Engine(engine.environment, "other") if adopting else engine
    with pytest.raises(UpdateError, match="scheduled"):
        changer.up(program(path, trigger=False, token=NEW, handlers=["fetch"], adopt=adopting))
    assert call() == ("/a", old)
    engine.up(program("/c", token=old))
    assert call() == ("/c", old)


def test_a_create_whose_settings_are_not_stored_leaves_no_worker(engine, front, host, program, call):
    front.respond = failing(front, "PUT", "/settings")
    with pytest.raises(UpdateError, match="503"):
        engine.up(program(token=OLD))
    assert (host.resources(), engine.state) == ([], {})

    no_settings = front.respond
    front.respond = lambda request: Response(503) if request.method == "DELETE" else no_settings(request)
    with pytest.raises(UpdateError, match=r"The worker was made.*TAKOFORM_ADOPT=1"):
        engine.up(program(token=OLD, name=None))
    front.respond = front.behind
    engine.up(program(token=OLD, name=None), TAKOFORM_ADOPT="1")
    assert (len(host.resources()), call()) == (2, ("/a", OLD))


@pytest.mark.parametrize(("part", "path"), [("/settings", "/a"), ("/settings", "/b"), ("/resources", "/b")])
@pytest.mark.slow
def test_an_update_that_is_cut_off_leaves_the_old_worker_and_the_next_ends_it(engine, front, program, call, part, path):
    engine.up(program(token=OLD))
    front.respond = failing(front, "PUT", part)
    with pytest.raises(UpdateError, match="503"):
        engine.up(program(path, token=NEW))
    assert call() == ("/a", OLD)
    front.respond = front.behind
    assert engine.up(program(path, token=NEW)) == {"api": "update"}
    assert call() == (path, NEW)


@pytest.mark.parametrize("change", [{"path": "/b"}, {"token": NEW}, {"name": "api-2", "token": NEW}])
def test_a_failed_verify_leaves_the_old_worker_working(engine, host, service, program, call, change):
    def respond(request):
        known = (request.path[:2], request.headers["authorization"]) == ("/a", f"Bearer {OLD}")
        return READY if request.method == "OPTIONS" and known else Response()

    service.respond = respond
    engine.up(program(token=OLD, verify=True))
    before = host.generations()
    with pytest.raises(UpdateError, match="cannot verify") as error:
        engine.up(program(**{"token": OLD, "verify": True} | change))
    assert "hunter2" not in str(error.value)
    assert (host.generations(), call()) == (before, ("/a", OLD))
    assert engine.up(program(token=OLD, verify=True)) == {}


def test_verify_asks_every_version_before_a_create(engine, host, service):
    service.respond = lambda request: READY
    versions = [WorkerVersion(service.url, ["scheduled"], 9999), WorkerVersion(NOWHERE, ["scheduled"], 1)]
    with pytest.raises(UpdateError, match=r"cannot verify .*No connection"):
        engine.up(lambda: HttpWorker("api", versions=versions, token=OLD, verify=True))
    assert (host.resources(), [request.method for request in service.requests]) == ([], ["OPTIONS"])


def test_a_read_token_previews_each_and_no_service_is_called(engine, host, service, program):
    engine.up(program(token=OLD))
    uid = engine.outputs("api")["uid"]
    before = get_settings(host, uid)
    engine.environment["TAKOFORM_TOKEN"] = host.add_token("ci", "read", "default")
    changed = {"path": "/b", "token": NEW, "headers": {"X-Api-Key": "k"}, "retry_statuses": [503]}
    engine.refresh()
    assert engine.preview(program(**changed, verify=True)) == {"api": "update"}
    assert engine.preview(program(**changed, verify=True, name="api-2", trigger=False))["api"] == "replace"
    for verify in (True, False):
        with pytest.raises(UpdateError, match="needs the role write"):
            engine.up(program(**changed, verify=verify))
    assert (get_settings(host, uid), service.requests) == (before, [])


def test_a_preview_of_an_unchanged_worker_needs_no_host(engine, front, program):
    declare = program(token=OLD, headers={"X-Api-Key": "k"}, retry_statuses=[503])
    engine.up(declare)
    front.requests.clear()
    assert (engine.preview(declare), front.requests) == ({}, [])


@pytest.mark.parametrize("field", ["token", "headers", "retry_statuses", "verify", "url"])
def test_a_value_that_a_preview_does_not_know_is_an_update(engine, program, field):
    """The field is unset at first, so a value that was taken for None would be no change."""
    given = {"token": OLD, "headers": {"X-Api-Key": "k"}, "retry_statuses": [503]}
    given.pop(field, None)
    engine.up(program(trigger=False, **given))

    def declare(name):
        return program(trigger=False, name=name, **given | {field: pulumi.Output.from_input(pulumi.UNKNOWN)})()

    assert engine.preview(lambda: declare("api")) == {"api": "update"}
    assert Engine(engine.environment, "other").preview(lambda: declare("new")) == {"api": "create"}


@pytest.mark.parametrize(
    ("declared", "drift"),
    [
        ({"token": OLD}, {}),
        ({"token": OLD}, {"token": OLD, "headers": {"X-More": "1"}}),
        ({"token": OLD, "retry_statuses": [503]}, {"token": OLD}),
        ({}, {"token": NEW}),
    ],
)
def test_a_refresh_notices_what_was_set_through_the_api(engine, host, service, program, call, declared, drift):
    engine.up(program(**declared))
    put_settings(host, engine.outputs("api")["uid"], [f"{service.url}/a"], **drift).raise_for_status()
    for steps in ({"api": "update"}, {}):
        engine.refresh()
        assert engine.up(program(**declared)) == steps
    assert call() == ("/a", declared.get("token"))


def test_a_url_changed_through_the_api_never_gets_the_token(engine, host, service, program, call):
    engine.up(program(token=OLD))
    host.put(engine.outputs("api")["uid"], worker_spec(f"{service.url}/b")).raise_for_status()
    with pytest.raises(UpdateError, match="--refresh"):
        engine.up(program(token=NEW))
    engine.refresh()
    assert (host.fire("t")["outcome"], service.requests) == ("failed", [])
    engine.up(program(token=NEW))
    assert call() == ("/a", NEW)


def test_after_a_lost_key_a_refresh_and_an_up_store_the_secrets_again(engine, front, sqlite_url, service, program):
    engine.up(program(token=OLD))
    with host_in_thread(sqlite_url, secret_key="another-key-" * 3) as keyless:
        front.respond = forward_to(keyless)
        assert keyless.fire("t")["outcome"] == "failed"
        engine.refresh()
        assert engine.up(program(token=OLD)) == {"api": "update"}
        assert keyless.fire("t")["outcome"] == "accepted"
    assert [request.headers["authorization"] for request in service.requests] == [f"Bearer {OLD}"]


def test_a_stack_cannot_change_the_token_of_a_worker_that_another_has_adopted(engine, program, call):
    engine.up(program(token=OLD))
    Engine(engine.environment, "other").up(program(trigger=False, adopt=True))
    with pytest.raises(UpdateError, match=r"owned by .*other"):
        engine.up(program(token=NEW))
    assert call() == ("/a", None)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"token": ""}, "Is its variable set?"),
        ({"token": "Bearer hunter2"}, 'leave out "Bearer "'),
        ({"token": "hunter2\nHost: a"}, "one line"),
        ({"token": ["hunter2"]}, "string"),
        ({"headers": {"X-Api-Key": None}}, "Is its variable set?"),
        ({"headers": {"X-Api-Key": ["hunter2"]}}, "string"),
        ({"headers": {"X-Api-Key: hunter2": "1"}}, "no colon"),
        ({"headers": {"X-Api-Key: hunter2": 1}}, "header"),
        ({"headers": {"Content-Length": "hunter2"}}, "break the call"),
        ({"headers": "X-Api-Key: hunter2"}, "headers"),
        ({"token": OLD, "headers": {"authorization": "hunter2"}}, "one or the other"),
        ({"token": OLD, "url": "http://api.example"}, "only to loopback"),
        ({"retry_statuses": [200]}, "400 to 599"),
        ({"retry_statuses": 503}, "list"),
        ({"verify": "yes"}, "verify"),
    ],
)
@pytest.mark.parametrize("deferred", [False, True])
def test_a_preview_refuses_it_and_quotes_no_secret(engine, program, arguments, words, deferred):
    def declare():
        return program(**{name: pulumi.Output.from_input(v) if deferred else v for name, v in arguments.items()})()

    with pytest.raises(UpdateError) as error:
        engine.preview(declare)
    assert words in str(error.value)
    assert "hunter2" not in str(error.value)


def test_with_no_key_on_postgresql_a_preview_says_so(postgres_url, program):
    with host_in_thread(postgres_url) as host, pytest.raises(UpdateError, match="TAKOFORM_SECRET_KEY"):
        Engine(host.environment).preview(program(token=OLD))


@pytest.mark.parametrize("kind", ["v2", "v1"])
def test_an_outside_host_is_never_sent_them(kind, program):
    with any_host(kind) as front, pytest.raises(UpdateError, match="does not serve the HttpWorker Form"):
        Engine(front.environment).up(program(token=OLD, verify=True))
    assert {request.method for request in front.requests} == {"GET"}

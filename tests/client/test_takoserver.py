"""What Takoserver's source says that it does, played by the stand-in for Host API v2."""

from unittest import mock

import pytest

from pulumi_takoform import WorkerCronTrigger
from tests.support.command import takoform_cron
from tests.support.engine import Engine, UpdateError
from tests.support.outside import any_host
from tests.support.servers import Response
from tests.support.standin_v2 import problem
from tests.support.workers import WORKERS

pytestmark = pytest.mark.usefixtures("waits")
UNCONFIRMED = {"status": "reconciling", "error": {"code": "unknown", "message": "the edge has not confirmed"}}


@pytest.fixture
def server():
    with any_host("v2") as front:
        yield front


@pytest.fixture
def engine(server):
    return Engine(server.environment)


def trigger(worker="good", cron="0 3 * * *", **more):
    return lambda: WorkerCronTrigger("nightly", name="nightly", worker=worker, cron=cron, **more)


def writes(server):
    return [request for request in server.requests if request.method != "GET"]


@pytest.fixture(params=["first deployment", "deployment made anew"])
def deploy_without_applying(request, server):
    """Leaves a worker observing what it did before its deployment was made."""
    observed = {
        "first deployment": {"activeDeploymentUid": None, "ready": False},
        "deployment made anew": {"activeDeploymentUid": "a-deleted-one", "ready": True},
    }[request.param]
    return lambda worker: server.model.named(worker).update(observed=observed)


def test_a_worker_that_has_not_seen_its_deployment_must_be_applied_again(server, engine, deploy_without_applying):
    deploy_without_applying("good")
    with pytest.raises(UpdateError, match="Apply the worker again"):
        engine.up(trigger())
    assert writes(server) == []


@pytest.mark.parametrize(
    ("name", "unsettled"),
    [
        ("good", {"phase": "pending"}),
        ("good", {"generation": 2}),
        ("good-live", {"phase": "error"}),
        ("good-live", {"generation": 2}),
        ("good-live", {"observed": {"ready": False, "active": True}}),
        ("good-live", {"observed": {"ready": True, "active": False}}),
        (*WORKERS["good"], {"phase": "pending"}),
        (*WORKERS["good"], {"generation": 2}),
    ],
)
def test_a_ready_worker_is_refused_until_its_deployment_and_versions_have_settled(server, engine, name, unsettled):
    record = server.model.named(name)
    with mock.patch.dict(record, unsettled), pytest.raises(UpdateError, match=f'is not ready.*"{name}"'):
        engine.preview(trigger())
    assert writes(server) == []
    assert engine.up(trigger()) == {"nightly": "create"}


def test_a_preview_sees_that_an_unchanged_triggers_worker_has_lost_its_handler(server, engine):
    engine.up(trigger())
    server.model.named("good-v1")["spec"] = {"handlers": ["fetch"]}
    with pytest.raises(UpdateError, match='declares no "scheduled" handler'):
        engine.preview(trigger())


def test_an_unready_workers_trigger_stays_as_it_is_and_cannot_change(server, engine, deploy_without_applying):
    engine.up(trigger())
    deploy_without_applying("good")
    server.requests.clear()
    assert engine.up(trigger()) == {}
    with pytest.raises(UpdateError, match="Apply the worker again"):
        engine.up(trigger(cron="0 4 * * *"))
    assert writes(server) == []


@pytest.mark.parametrize(("worker", "words"), [("bare", "Deploy a version"), ("split", 'handler in "split-v2"')])
def test_applying_again_is_not_advised_where_it_would_not_help(engine, deploy_without_applying, worker, words):
    deploy_without_applying(worker)
    with pytest.raises(UpdateError, match=words):
        engine.up(trigger(worker))


def leave_unconfirmed(server, waits, seconds):
    """Makes the host's operations stay unfinished until the client has waited that much longer."""
    until = sum(waits) + seconds

    def respond(request):
        reply = server.behind(request)
        if "/operations/" not in request.path or sum(waits) >= until:
            return reply
        return Response(200, reply.body | UNCONFIRMED)

    server.respond = respond


@pytest.mark.parametrize("change", ["create", "delete"])
def test_an_unconfirmed_operation_is_awaited_with_a_word_each_minute(server, engine, waits, capsys, change):
    if change == "delete":
        engine.up(trigger())
    assert "unfinished" not in capsys.readouterr().err
    leave_unconfirmed(server, waits, 150)
    engine.destroy() if change == "delete" else engine.up(trigger())
    assert list(engine.state) == ([] if change == "delete" else ["nightly"])
    progress = capsys.readouterr().err.splitlines()
    assert len(progress) == 3
    assert "the edge has not confirmed) is unfinished after 1 min 9 s. Waiting, for up to 20 min" in progress[1]


@pytest.mark.parametrize(("retry_seconds", "limit"), [(None, 1200), ("3", 60), ("3600", 3600)])
def test_the_wait_for_an_operation_ends_and_says_why(server, engine, waits, retry_seconds, limit):
    def stall(request):
        if request.method == "POST":
            accepted.update(server.behind(request).body | UNCONFIRMED)
            server.model.named("nightly")["phase"] = "pending"
        elif "/operations/" not in request.path:
            return server.behind(request)
        return Response(202 if request.method == "POST" else 200, accepted, {"Retry-After": "60"})

    accepted, server.respond = {}, stall
    with pytest.raises(UpdateError, match=r"the edge has not confirmed\) is unfinished after .* may still finish"):
        engine.up(trigger(), **({"TAKOFORM_RETRY_SECONDS": retry_seconds} if retry_seconds else {}))
    assert sum(waits) == limit


def test_a_space_that_is_not_the_organizations_id_is_explained(server, engine):
    forbidden = problem(403, "forbidden")
    server.respond = lambda request: forbidden if request.query.get("space") == "default" else server.behind(request)
    advice = r"forbidden.* TAKOFORM_SPACE\) is your organization's id.* API key"
    with pytest.raises(UpdateError, match=advice):
        engine.up(trigger())
    assert "organization's id" in takoform_cron("list", "--space", "default", **server.environment).err


def test_the_embedded_hosts_403_says_nothing_of_takoserver(host):
    token = host.add_token("ci", "read", "prod")
    refusal = takoform_cron("list", "--space", "default", **host.environment | {"TAKOFORM_TOKEN": token}).err
    assert "forbidden" in refusal
    assert "Takoserver" not in refusal

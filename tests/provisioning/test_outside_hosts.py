"""The gate, offerings and traps on hosts other than the embedded one."""

import pytest

from pulumi_takoform import HttpWorker, Offering, WorkerCronTrigger
from tests.support.engine import Engine, UpdateError
from tests.support.outside import any_host

pytestmark = pytest.mark.usefixtures("waits")


def trigger(worker="good", cron="0 3 * * *", **more):
    return lambda: WorkerCronTrigger("nightly", worker=worker, cron=cron, **more)


def writes(host):
    return [request for request in host.requests if request.method != "GET"]


@pytest.fixture(params=["v1", "v1beta1", "v1beta1-async"])
def v1(request):
    with any_host(request.param) as host:
        yield host


@pytest.fixture
def v2():
    with any_host("v2") as host:
        yield host


@pytest.mark.parametrize(
    ("worker", "words"),
    [
        ("ghost", "does not exist"),
        ("bare", "no active deployment|does not exist"),
        ("split", 'handler in ".*split-v2"'),
    ],
)
def test_the_gate_refuses_from_reads_alone(outside, worker, words):
    with pytest.raises(UpdateError, match=words):
        Engine(outside.environment).up(trigger(worker, deployment=f"{worker}-live"))
    assert writes(outside) == []


def test_without_its_deployment_a_v1_worker_is_unverified_and_refused_at_up(v1, capsys):
    engine = Engine(v1.environment)
    with pytest.raises(UpdateError, match='worker "fetch-only" declares no "scheduled" handler'):
        engine.up(trigger("fetch-only"))
    assert "unverified" in capsys.readouterr().err
    engine.up(trigger("sched-only"))
    assert engine.state["nightly"]["inputs"]["gate"] == "unverified"
    assert engine.up(trigger("sched-only", deployment="sched-only-live")) == {"nightly": "update"}
    assert engine.outputs("nightly")["deployment"] == "sched-only-live"
    assert engine.state["nightly"]["inputs"]["gate"] == "verified"


@pytest.mark.parametrize(
    ("deployment", "words"), [("good-live", 'belongs to worker "good"'), ("none", "does not exist")]
)
def test_the_deployment_must_be_the_workers(v1, deployment, words):
    with pytest.raises(UpdateError, match=words):
        Engine(v1.environment).up(trigger("fetch-only", deployment=deployment))


@pytest.mark.parametrize("forced", [[], ["nightly"]])
def test_an_unverified_worker_change_is_refused_before_anything_is_deleted(v1, forced):
    engine = Engine(v1.environment)
    engine.up(trigger())
    before = v1.model.triggers()
    with pytest.raises(UpdateError, match="deployment="):
        engine.up(trigger("other"), replace=forced)
    assert v1.model.triggers() == before
    assert engine.up(trigger(name="renamed")) == {"nightly": "replace"}


def test_a_form_that_the_host_has_dropped_keeps_the_state():
    with any_host("v1") as host:
        engine = Engine(host.environment)
        engine.up(trigger())
        del host.model.forms["WorkerCronTrigger", "0.2.0"]
        with pytest.raises(UpdateError, match="no longer serves"):
            engine.refresh()


@pytest.mark.parametrize("kind", ["v2", "v1beta1"])
def test_an_http_worker_needs_the_embedded_host(kind):
    with any_host(kind) as host, pytest.raises(UpdateError, match="does not serve the HttpWorker Form"):
        Engine(host.environment).up(lambda: HttpWorker("api", url="https://api.example", handlers=[]))


def test_nothing_is_made_or_changed_while_the_worker_is_not_ready(v2):
    engine = Engine(v2.environment)
    engine.up(trigger())
    v2.model.named("good")["observed"]["ready"] = False
    v2.requests.clear()
    assert engine.up(trigger()) == {}
    for change in ({"cron": "0 4 * * *"}, {"name": "renamed"}):
        with pytest.raises(UpdateError, match="Apply the worker again"):
            engine.up(trigger(**change))
    assert writes(v2) == []


def test_a_failed_create_gives_its_name_back_and_a_failed_update_is_made_again(v2):
    engine = Engine(v2.environment)
    for cron in ("0 3 * * *", "0 4 * * *"):
        before, v2.model.fail_next = v2.model.triggers(), "backend_down"
        with pytest.raises(UpdateError, match="backend_down"):
            engine.up(trigger(cron=cron, name="nightly"))
        engine.refresh()
        assert v2.model.triggers() == before
        engine.up(trigger(cron=cron, name="nightly"))
        assert v2.model.triggers()["nightly"][1] == cron


def test_a_cron_in_a_wider_grammar_is_drift_that_up_mends(v2):
    engine = Engine(v2.environment)
    engine.up(trigger(name="nightly"))
    v2.model.named("nightly")["spec"]["cron"] = "*/5 * * * *"
    engine.refresh()
    assert engine.outputs("nightly")["schedule"] == "Every 5 minutes"
    assert engine.up(trigger(name="nightly")) == {"nightly": "update"}


def test_offerings(v2):
    engine = Engine(v2.environment)
    with pytest.raises(UpdateError, match="has no offerings"):
        engine.up(trigger(offering=Offering("small", "1")))
    v2.model.offerings = [{"id": "small", "revision": "1"}]
    with pytest.raises(UpdateError, match=r'requires one.*Offering\(id="small", revision="1"\)'):
        engine.up(trigger())
    engine.up(trigger(offering=Offering("small", "1")))
    before = v2.model.triggers()

    v2.model.offerings = [{"id": "small", "revision": "2"}, {"id": "large", "revision": "1"}]
    assert engine.up(trigger(offering={"id": "small", "revision": "2"})) == {}
    assert engine.up(trigger(offering=Offering("small", "1"))) == {}
    with pytest.raises(UpdateError, match='does not offer "small" at revision "1"'):
        engine.up(trigger("other", offering=Offering("small", "1")))
    assert v2.model.triggers() == before
    assert engine.up(trigger(offering=Offering("large", "1"))) == {"nightly": "replace"}


@pytest.mark.slow
def test_an_unchanged_stack_asks_about_each_worker_at_most_once(sqlite_url):
    def program():
        return [WorkerCronTrigger(f"t{n}", worker=["good", "other"][n % 2], cron="0 3 * * *") for n in range(30)]

    with any_host("embedded", sqlite_url) as host:
        engine = Engine(host.environment)
        engine.up(program)
        host.requests.clear()
        assert engine.up(program) == {}
        assert len(host.requests) == 4

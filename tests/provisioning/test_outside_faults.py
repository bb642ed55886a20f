"""An outside host that is unwell, changes under a stack, or hides a trigger."""

import pulumi
import pytest

from pulumi_takoform import Offering, WorkerCronTrigger
from tests.support.command import takoform_cron
from tests.support.engine import Engine, UpdateError
from tests.support.outside import any_host
from tests.support.servers import Response
from tests.support.standin_v2 import StandInV2, problem

pytestmark = pytest.mark.usefixtures("waits")
UNREADY = {"type": "Ready", "status": "False", "reason": "DependencyMissing"}


def trigger(logical="nightly", cron="0 3 * * *"):
    return lambda: WorkerCronTrigger(logical, name=logical, worker="good", cron=cron)


@pytest.fixture
def v2():
    with any_host("v2") as host:
        yield host


def upset(host, how):
    if how == "v1":
        host.model.resources["default", "WorkerCronTrigger", "nightly"]["status"]["conditions"] = [UNREADY]
    elif how == "phase":
        host.model.named("nightly")["phase"] = "error"
    else:
        host.model.named("nightly")["observed"]["scheduleReady"] = False


@pytest.mark.parametrize(("how", "words"), [("phase", '"error"'), ("ready", "not ready"), ("v1", "DependencyMissing")])
def test_a_trigger_that_is_not_running_is_mended_or_an_error(how, words):
    with any_host("v1" if how == "v1" else "v2") as host:
        engine = Engine(host.environment)
        engine.up(trigger())
        upset(host, how)
        engine.refresh()
        assert engine.up(trigger()) == {"nightly": "update"}
        engine.refresh()
        assert engine.up(trigger()) == {}

        host.respond = lambda request: upset(host, how) or host.behind(request)
        engine.refresh()
        with pytest.raises(UpdateError, match=f"still says .*{words}"):
            engine.up(trigger())


def test_a_trigger_stays_on_its_api_and_a_setting_picks_one_for_new_ones():
    with any_host("v1beta1") as host:
        engine, newer = Engine(host.environment), StandInV2()
        newer.resources.clear()
        engine.up(trigger())
        host.respond = lambda request: (newer if "/v2" in request.path else host.behind)(request)
        assert engine.up(trigger()) == {}
        assert engine.up(trigger(cron="0 4 * * *")) == {"nightly": "update"}
        renamed = {"name": "renamed", "worker": "good", "cron": "0 4 * * *"}
        assert engine.up(lambda: WorkerCronTrigger("nightly", **renamed)) == {"nightly": "replace"}
        with pytest.raises(UpdateError, match=r"does not exist.*takoform:api"):
            engine.up(trigger("second"))
        engine.up(trigger("second"), TAKOFORM_API="v1beta1")
        assert list(host.model.triggers()) == ["second"]
        with pytest.raises(UpdateError, match="must be one of v2, v1, v1beta1"):
            engine.up(trigger("second"), TAKOFORM_API="v3")
        with pytest.raises(UpdateError, match="does not serve Host API v1,"):
            engine.up(trigger("third"), TAKOFORM_API="v1")


@pytest.mark.parametrize(("kind", "hidden_by"), [("v1beta1", "tenant"), ("v1beta1", "digest"), ("v2", "tenant")])
def test_a_trigger_that_may_only_be_hidden_stays_in_state(kind, hidden_by):
    with any_host(kind) as host:
        engine = Engine(host.environment)
        engine.up(trigger())
        if hidden_by == "digest":
            host.model.forms["WorkerCronTrigger", "0.1.0"] = "sha256:another"
            del host.model.resources["default", "WorkerCronTrigger", "nightly"]
        else:
            host.model.resources.clear()
            host.respond = lambda r: (
                problem(404, "not_found") if kind == "v2" and "/resources/" in r.path else host.behind(r)
            )
        for command in (engine.refresh, engine.destroy):
            with pytest.raises(UpdateError, match=f"{hidden_by}.* stays in state"):
                command()
        assert list(engine.state) == ["nightly"]


def test_the_version_of_the_form_that_fits_the_worker_is_used():
    with any_host("v1") as host:
        host.model.misfits = {"0.2.0"}
        engine = Engine(host.environment)
        engine.up(trigger())
        assert engine.outputs("nightly")["form"].endswith("/0.1.0")
        assert engine.up(trigger(cron="0 4 * * *")) == {"nightly": "update"}


def test_what_a_failed_create_leaves_behind_is_named(v2):
    v2.model.fail_next = "backend_down"
    v2.respond = lambda request: problem(403, "forbidden") if request.method == "DELETE" else v2.behind(request)
    with pytest.raises(UpdateError, match=r'backend_down.* "nightly" .* still on the host, and may fire') as error:
        Engine(v2.environment).up(trigger())
    assert v2.model.named("nightly")["uid"] in str(error.value)


def test_an_offerings_label_and_terms_are_shown(v2):
    v2.model.offerings = [{"id": "small", "revision": "1", "label": "Hobby", "termsUrl": "https://host.example/terms"}]
    with pytest.raises(UpdateError, match=r'for "Hobby", terms at "https://host\.example/terms"'):
        Engine(v2.environment).up(trigger())


def test_a_secret_offering_is_not_quoted(v2):
    def program():
        offering = pulumi.Output.secret(Offering("hunter2", "hunter2-1"))
        WorkerCronTrigger("nightly", worker="good", cron="0 3 * * *", offering=offering)

    v2.model.offerings = [{"id": "small", "revision": "1"}]
    with pytest.raises(UpdateError, match=r"does not offer \[secret\]") as error:
        Engine(v2.environment).up(program)
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(("retryable", "retried"), [(False, False), (True, True)])
def test_a_v1_error_is_retried_only_if_it_says_so(waits, retryable, retried):
    error = Response(500, {"error": {"code": "internal_error", "message": "no", "retryable": retryable}})
    with any_host("v1") as host:
        host.respond = lambda request: error if "/resources/" in request.path else host.behind(request)
        with pytest.raises(UpdateError, match="500"):
            Engine(host.environment).up(trigger())
    assert bool(waits) == retried


def test_a_list_starts_again_when_its_cursor_expires(v2):
    Engine(v2.environment).up(lambda: [trigger(f"t{n}")() for n in range(12)])
    expired = iter([problem(409, "cursor_expired")])
    v2.respond = lambda request: ("cursor" in request.query and next(expired, None)) or v2.behind(request)
    listed = takoform_cron("list", "--format", "json", **v2.environment).json
    assert (sorted(t["name"] for t in listed), [*expired]) == (sorted(v2.model.triggers()), [])


def test_v2_discovery_gets_no_token(v2):
    Engine(v2.environment).up(trigger())
    assert [r.headers.get("authorization") for r in v2.requests if ".well-known" in r.path] == [None]

"""Which trigger a new name replaces on the embedded host, and what is told where that cannot be proved."""

import pulumi
import pytest

from pulumi_takoform import HttpWorker, WorkerCronTrigger
from tests.support.api import NOWHERE, OWN, V2
from tests.support.clocks import at
from tests.support.engine import Engine, UpdateError
from tests.support.outside import forward_to
from tests.support.servers import Response, serving

pytestmark = pytest.mark.usefixtures("waits")


def program(*, by_name=False, retained=False, adopt=False, **names):
    """`names` has each trigger's name on the host, by its name in the program."""

    def declare():
        api = HttpWorker("api", name="api", url=NOWHERE, handlers=["scheduled"])
        for logical, name in names.items():
            opts, worker = pulumi.ResourceOptions(retain_on_delete=retained), api.name if by_name else api
            WorkerCronTrigger(logical, opts, name=name, worker=worker, cron="0 3 * * *", adopt=adopt)

    return declare


@pytest.fixture
def front(host):
    with serving(forward_to(host)) as server:
        yield server


@pytest.fixture
def engine(host, front):
    return Engine(host.environment | {"TAKOFORM_ENDPOINT": front.url, "TAKOFORM_RETRY_SECONDS": "0"})


def pause(host, name):
    host.http.post(f"{OWN}/pauses", json={"name": name}).raise_for_status()


def paused(host):
    return {trigger["name"]: trigger["paused"] is not None for trigger in host.pages(f"{OWN}/triggers", {})}


def alerted(host):
    """{name: what it is told to have lost}"""
    failing = host.http.get(f"{OWN}/status").json()["failing"]
    return {run["trigger"]: run["detail"].partition("has not kept ")[2].partition(". See")[0] for run in failing}


@pytest.mark.parametrize("then", ["a", "b", "c"])
def test_after_a_rename_that_pulumi_never_recorded_one_trigger_is_left_with_its_pause(engine, host, then):
    engine.up(program(t="a"))
    pause(host, "a")
    engine.unrecorded_up(program(t="b"))
    engine.up(program(t=then))
    assert paused(host) == {then: True}


def test_an_earlier_trigger_that_was_retained_is_never_swapped(engine, host):
    engine.up(program(t="a", retained=True))
    engine.up(program(t="b", retained=True), retain=["t"])
    engine.up(program(t="b"))
    kept = host.triggers()["a"]
    host.delete(host.triggers()["b"][2]).raise_for_status()
    engine.up(program(t="b"))
    engine.up(program(t="c"), replace=["t"])
    assert sorted(host.triggers()) == ["a", "c"]
    assert host.triggers()["a"] == kept


def test_a_name_that_a_swap_frees_is_free_for_the_next_trigger(engine, host):
    engine.up(program(t="a"))
    pause(host, "a")
    assert engine.preview(program(t="b", u="a")) == {"t": "replace", "u": "create"}
    engine.up(program(t="b", u="a"))
    assert paused(host) == {"a": False, "b": True}


def test_a_twin_stacks_trigger_is_not_swapped(engine, host):
    engine.up(program())
    host.add_worker("theirs")
    Engine(host.environment).up(lambda: WorkerCronTrigger("t", name="twin", worker="theirs", cron="0 3 * * *"))
    engine.up(program(t="a"))
    assert sorted(host.triggers()) == ["a", "twin"]


def test_a_new_resource_does_not_take_the_trigger_of_one_that_had_its_name_in_the_program(engine, host):
    engine.up(program(t="a"))
    pause(host, "a")
    engine.state["renamed"] = engine.state.pop("t")  # As `pulumi state rename` does.
    assert engine.preview(program(renamed="a", t="b")) == {"t": "create"}
    with pytest.raises(UpdateError, match="Run `pulumi up` once without that one"):
        engine.preview(program(t="b", renamed="a"))
    engine.up(program(renamed="a"))
    engine.up(program(t="b", renamed="a"))
    assert paused(host) == {"a": True, "b": False}


@pytest.mark.parametrize("by_name", [False, True])
def test_replace_keeps_the_pause_of_a_resource_that_was_renamed_in_an_earlier_up(engine, host, by_name):
    engine.up(program(t="a", by_name=by_name))
    pause(host, "a")
    engine.state["renamed"] = engine.state.pop("t")
    assert engine.up(program(renamed="a", by_name=by_name)) == {}
    engine.up(program(renamed="b", by_name=by_name), replace=["renamed"])
    assert paused(host) == {"b": True}


@pytest.mark.parametrize("by_name", [False, True])
def test_adopting_another_trigger_alerts_the_loss(engine, host, by_name):
    engine.up(program())
    host.add_trigger("b", engine.outputs("api")["uid"])
    engine.up(program(t="a", by_name=by_name))
    pause(host, "a")
    engine.up(program(t="b", by_name=by_name, adopt=True))
    assert (paused(host), alerted(host)) == ({"b": False}, {"b": "its pause"})


@pytest.mark.parametrize("by_name", [False, True])
@pytest.mark.parametrize("has_alias", [False, True])
def test_a_new_place_in_the_program_that_the_provider_cannot_follow_alerts_the_loss(engine, host, by_name, has_alias):
    engine.up(program(t="a", idle="x", by_name=by_name))
    pause(host, "a")
    if has_alias:  # One that a parent has, beside `--replace`.
        engine.state["moved"] = engine.state.pop("t")
    engine.up(program(moved="b", idle="x", by_name=by_name), replace=["moved"])
    assert (paused(host), alerted(host)) == ({"b": False, "x": False}, {"b": "its pause"})


@pytest.mark.parametrize(
    ("again", "kept", "told"),
    [([], True, {}), (["t"], False, {"b": "its pause or its matches from 2027-01-05T03:00:00Z on"})],
)
def test_the_up_after_a_forced_replacement_that_was_refused_halfway(engine, host, front, again, kept, told):
    engine.up(program(t="a", by_name=True))
    pause(host, "a")
    forward = front.respond
    front.respond = lambda r: Response(503) if (r.method, r.path) == ("POST", f"{V2}/resources") else forward(r)
    with pytest.raises(UpdateError, match="503"):
        engine.up(program(t="b", by_name=True), replace=["t"])
    front.respond = forward
    host.clock.set(at("2027-01-05 09:00"))
    engine.up(program(t="b", by_name=True), replace=again)
    assert (paused(host), alerted(host)) == ({"b": kept}, told)


def test_only_the_first_half_of_a_replacement_awaits_a_successor(engine, front):
    engine.up(program(t="a", u="leaves", by_name=True))
    engine.up(program(t="b", by_name=True), replace=["t"])
    engine.destroy()
    deletes = [request for request in front.requests if request.method == "DELETE"]
    assert [request.headers.get("takoform-cron-awaits-successor") for request in deletes] == ["true", None, None, None]

"""The standard grammar and time zones, through the provider, on every kind of host."""

import pulumi
import pytest

from pulumi_takoform import TimezoneSchedule, WorkerCronTrigger
from tests.support.engine import Engine, UpdateError, run_program
from tests.support.outside import any_host

pytestmark = pytest.mark.usefixtures("waits")
LONG = "1,2,4,7,11,16,22,29,37,46,56,57,59 0,1,3,6,10,15,21,22 1,2,4,8,16,31 * *"


def standard(cron, **more):
    return lambda: WorkerCronTrigger("t", name="t", worker="good", cron=cron, **{"grammar": "standard"} | more)


def zoned(cron="0 9 * * MON-FRI", timezone="Europe/London", **more):
    return lambda: TimezoneSchedule("z", name="t", worker="good", cron=cron, timezone=timezone, **more)


def writes(host):
    return [request for request in host.requests if request.method != "GET"]


def set_live_cron(host, cron):
    if host.kind == "v2":
        host.model.named("t")["spec"]["cron"] = host.model.named("t")["observed"]["cron"] = cron
    else:
        host.model.resources["default", "WorkerCronTrigger", "t"]["spec"]["cron"] = cron


@pytest.fixture(params=["v2", "v1", "v1beta1"])
def theirs(request):
    with any_host(request.param) as host:
        yield host


@pytest.fixture
def ours(host):
    host.add_worker("good")
    return Engine(host.environment)


def test_the_host_gets_the_portable_form_and_state_keeps_what_was_typed(outside):
    engine, program = Engine(outside.environment), standard(" 05 9 * * mon-FRI")
    engine.up(program)
    assert outside.model.triggers()["t"][1] == "5 9 * * 1-5"
    engine.refresh()
    assert (engine.up(program), engine.outputs("t")["cron"]) == ({}, " 05 9 * * mon-FRI")
    outside.requests.clear()
    assert (engine.up(standard("5 9 * * 1,2,3,4,5")), writes(outside)) == ({"t": "update"}, [])
    assert engine.up(standard("0 3 * * *")) == {"t": "update"}
    assert engine.up(standard("0 3 * * *", grammar="closed")) == {"t": "replace"}


@pytest.mark.parametrize("live", ["*/5 * * * *", "0-59/5 * * * *"])
def test_a_live_trigger_is_adopted_with_no_write(theirs, live):
    Engine(theirs.environment, "terraform").up(standard("0 3 * * *"))
    set_live_cron(theirs, live)
    theirs.requests.clear()
    engine, program = Engine(theirs.environment), standard("*/5 * * * *", adopt=True)
    engine.up(program)
    assert engine.state["t"]["inputs"]["live_cron"] == live
    engine.refresh()
    assert (engine.up(program), writes(theirs)) == ({}, [])


def test_a_live_cron_that_hosts_read_differently_is_drift_though_it_is_what_was_typed(theirs):
    engine, program = Engine(theirs.environment), standard("0 0 */2 * *")
    engine.up(program)
    set_live_cron(theirs, "0 0 */2 * *")
    engine.refresh()
    assert engine.outputs("t")["schedule"] == "A schedule that hosts read differently"
    assert engine.up(program) == {"t": "update"}
    assert theirs.model.triggers()["t"][1] == "0 0 1-31/2 * *"


def test_an_outside_host_refuses_a_zone_and_a_long_cron_before_any_write(theirs):
    engine = Engine(theirs.environment)
    with pytest.raises(UpdateError, match="has no TimezoneSchedule"):
        engine.preview(zoned())
    engine.up(standard("*/5 * * * *"))
    with pytest.raises(UpdateError, match="takes 64 at most"):
        engine.preview(standard(LONG))


def test_the_embedded_host_takes_a_long_cron(host, ours):
    ours.up(standard(LONG))
    assert len(host.resources(name="t")[0]["spec"]["cron"]) > 64


def test_a_zone_and_its_cron_change_in_place_and_drift_is_mended(host, ours):
    ours.up(zoned())
    uid = ours.outputs("z")["uid"]
    assert ours.outputs("z")["schedule"].endswith("Europe/London time")
    assert ours.up(zoned("@daily", "Asia/Tokyo")) == {"z": "update"}
    spec = host.get(uid)["spec"]
    assert (spec["cron"], spec["timezone"]) == ("0 0 * * *", "Asia/Tokyo")
    host.put(uid, spec | {"timezone": "America/Lima"}).raise_for_status()
    ours.refresh()
    assert ours.up(zoned("@daily", "Asia/Tokyo")) == {"z": "update"}
    assert host.get(uid)["spec"] == spec
    ours.destroy()
    assert host.resources(name="t") == []


def test_an_adoption_never_changes_a_triggers_form(host, ours):
    ours.up(standard("0 3 * * *", grammar="closed"))
    other = Engine(host.environment, "other")
    with pytest.raises(UpdateError, match='with grammar="closed"'):
        other.up(standard("0 3 * * *", adopt=True))
    with pytest.raises(UpdateError, match="by a WorkerCronTrigger"):
        other.up(zoned(adopt=True))


@pytest.mark.parametrize("wrap", [str, pulumi.Output.from_input])
@pytest.mark.parametrize(
    ("declare", "words"),
    [
        (lambda wrap: standard(wrap("*/90 * * * *")), "step"),
        (lambda wrap: standard(wrap("1," * 100_000)), "the limit is 512"),
        (lambda wrap: standard("0 3 * * *", grammar=wrap("vixie")), "grammar"),
        (lambda wrap: standard("*/5 * * * *", grammar=wrap("closed")), 'grammar="standard"'),
        (lambda wrap: zoned(timezone=wrap("Europe/Londn")), "Europe/London"),
        (lambda wrap: zoned(timezone=wrap("EST")), "America/New_York"),
        (lambda wrap: zoned(timezone=wrap("../" * 50_000 + "etc/passwd")), "timezone|time zone"),
    ],
)
def test_a_bad_schedule_is_refused(host, ours, wrap, declare, words):
    with pytest.raises(UpdateError, match=words) as error:
        ours.up(lambda: declare(wrap)())
    assert (len(str(error.value)) < 2000, host.resources(name="t")) == (True, [])


def test_the_outputs_need_no_host():
    def program():
        made = [standard("0 3 * * *", grammar="closed")(), standard("*/5 * * * *")(), zoned()()]
        return [made[0].grammar, made[1].grammar, made[1].schedule, made[2].timezone, made[2].urn]

    *outputs, urn = run_program(program, lambda args: ("id", args.inputs))
    assert outputs == ["closed", "standard", "Every 5 minutes", "Europe/London"]
    assert urn.endswith("pulumi-python:dynamic/takoform:TimezoneSchedule::z")

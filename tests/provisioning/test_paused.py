"""`paused=True`, through the provider, on every kind of host."""

import pytest

from pulumi_takoform import TimezoneSchedule, WorkerCronTrigger
from tests.support.api import OWN, new_key
from tests.support.command import takoform_cron
from tests.support.engine import Engine, UpdateError
from tests.support.outside import any_host

pytestmark = pytest.mark.usefixtures("waits")


@pytest.fixture
def engine(host):
    host.add_worker("good")
    host.add_worker("other")
    return Engine(host.environment)


def closed(**more):
    return lambda: WorkerCronTrigger("t", **{"name": "t", "worker": "good", "cron": "0 3 * * *"} | more)


def zoned(**more):
    return lambda: TimezoneSchedule("t", name="t", timezone="UTC", **{"worker": "good", "cron": "0 3 * * *"} | more)


def is_paused(host):
    [trigger] = host.pages(f"{OWN}/triggers", {})
    return trigger["paused"] is not None


@pytest.mark.parametrize("trigger", [closed, zoned])
def test_it_changes_in_place_and_lasts_through_an_edit_and_a_replacement(engine, host, trigger):
    for arguments, step in [
        ({"paused": True}, "create"),
        ({"paused": False}, "update"),
        ({"paused": True}, "update"),
        ({"paused": True, "cron": "0 4 * * *"}, "update"),
        ({"paused": True, "worker": "other"}, "replace"),
        ({"worker": "other"}, "update"),
    ]:
        assert engine.up(trigger(**arguments)) == {"t": step}
        assert is_paused(host) == arguments.get("paused", False)
        engine.refresh()
        assert engine.up(trigger(**arguments)) == {}
    assert engine.up(trigger(worker="other", paused=False)) == {}


@pytest.mark.parametrize("paused", [True, False])
def test_a_refresh_reads_it_back(engine, host, paused):
    engine.up(closed(paused=paused))
    uid = engine.outputs("t")["uid"]
    headers = new_key() | {"Takoform-Expected-Generation": "1", "Takoform-Cron-Paused": str(not paused).lower()}
    host.put(uid, host.get(uid)["spec"], headers).raise_for_status()
    engine.refresh()
    assert engine.up(closed(paused=paused)) == {"t": "update"}
    assert is_paused(host) == paused


@pytest.mark.parametrize("paused", [True, False])
def test_an_adoption_sets_it_as_the_adopter_declares(engine, host, paused):
    engine.up(closed(paused=not paused))
    Engine(host.environment, "other").up(closed(paused=paused, adopt=True))
    assert is_paused(host) == paused


def test_an_operators_pause_is_no_drift_and_outlasts_the_programs(engine, host):
    engine.up(closed())
    assert takoform_cron("pause", "t", **host.environment).code == 0
    engine.refresh()
    assert engine.up(closed()) == {}
    engine.up(closed(paused=True))
    engine.up(closed())
    assert is_paused(host)


def test_it_must_be_a_flag(engine):
    with pytest.raises(UpdateError, match="paused must be True or False; it is of type str"):
        engine.preview(closed(paused="false"))


@pytest.mark.parametrize("kind", ["v2", "v1", "v1beta1"])
def test_an_outside_host_is_refused_in_the_preview_of_a_create_and_of_an_edit(kind):
    with any_host(kind) as theirs:
        engine = Engine(theirs.environment)
        for _ in ("create", "edit"):
            with pytest.raises(UpdateError, match="cannot pause a trigger"):
                engine.preview(closed(paused=True))
            engine.up(closed(paused=False))

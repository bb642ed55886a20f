"""`catch_up`, through the provider, on every kind of host."""

import pulumi
import pytest

from pulumi_takoform import TimezoneSchedule, WorkerCronTrigger
from tests.support.api import OWN, new_key
from tests.support.engine import Engine, UpdateError
from tests.support.outside import any_host

pytestmark = pytest.mark.usefixtures("waits")


@pytest.fixture
def engine(host):
    host.add_worker("good")
    host.add_worker("other")
    return Engine(host.environment)


def zoned(catch_up=None, wrap=lambda value: value, **more):
    arguments = {"name": "t", "worker": "good", "cron": "0 3 * * *", "timezone": "UTC"} | more
    return lambda: TimezoneSchedule("t", catch_up=wrap(catch_up), **arguments)


def on_host(host):
    return host.http.get(f"{OWN}/ownership/{host.triggers()['t'][2]}").json()["catch_up"]


def test_it_changes_in_place_and_lasts_through_an_edit_and_a_replacement(engine, host):
    for program, step, seconds in [
        (zoned("2m"), "create", 120),
        (zoned("24h", pulumi.Output.from_input), "update", 86_400),
        (zoned("1d"), "update", 86_400),
        (zoned("1h30m", cron="0 4 * * *"), "update", 5400),
        (zoned("1h30m", worker="other"), "replace", 5400),
        (zoned(worker="other"), "update", None),
        (zoned("12h", worker="other"), "update", 43_200),
        (lambda: WorkerCronTrigger("t", name="t", worker="other", cron="0 3 * * *"), "replace", None),
    ]:
        assert engine.up(program) == {"t": step}
        assert on_host(host) == seconds
        engine.refresh()
        assert engine.up(program) == {}


@pytest.mark.parametrize(
    ("declared", "drifted", "read", "mended"),
    [("12h", 0, None, 43_200), ("12h", 121, "121s", 43_200), (None, 5400, "90m", None)],
)
def test_a_refresh_reads_it_back(engine, host, declared, drifted, read, mended):
    engine.up(zoned(declared))
    uid = engine.outputs("t")["uid"]
    headers = new_key() | {"Takoform-Expected-Generation": "1", "Takoform-Cron-Catch-Up": str(drifted)}
    host.put(uid, host.get(uid)["spec"], headers).raise_for_status()
    engine.refresh()
    assert engine.outputs("t").get("catch_up") == read
    assert engine.up(zoned(declared)) == {"t": "update"}
    assert on_host(host) == mended


@pytest.mark.parametrize(("declared", "seconds"), [("2h", 7200), (None, None)])
def test_an_adoption_sets_it_as_the_adopter_declares(engine, host, declared, seconds):
    engine.up(zoned("12h"))
    Engine(host.environment, "other").up(zoned(declared, adopt=True))
    assert on_host(host) == seconds


def test_a_bad_one_is_refused_in_the_preview_and_changes_nothing(engine, host):
    engine.up(zoned("12h"))
    before = host.generations()
    for program, words in [
        (zoned("119s"), 'catch_up "119s": it must be from 2m to 24h'),
        (zoned("24h1s", pulumi.Output.from_input), 'catch_up "24h1s": it must be from 2m to 24h'),
        (zoned("0"), "For none, leave it out"),
        (zoned(""), "give whole numbers with the units"),
        (zoned("12 hours", worker="other"), "give whole numbers with the units"),
        (zoned(3600), "catch_up must be a string; it is of type int"),
        (zoned(True, pulumi.Output.from_input), "catch_up.* string"),
        (zoned("25h", pulumi.Output.secret), "catch_up is refused. It is a secret"),
    ]:
        for run in (engine.preview, engine.up):
            with pytest.raises(UpdateError, match=words):
                run(program)
    assert (host.generations(), on_host(host)) == (before, 43_200)


@pytest.mark.parametrize("kind", ["v2", "v1"])
def test_an_outside_host_is_refused_in_the_preview(kind):
    with any_host(kind) as theirs, pytest.raises(UpdateError, match="has no TimezoneSchedule"):
        Engine(theirs.environment).preview(zoned("12h"))


def test_a_worker_cron_trigger_has_no_such_argument():
    with pytest.raises(TypeError, match="catch_up"):
        WorkerCronTrigger("t", worker="good", cron="0 3 * * *", catch_up="12h")

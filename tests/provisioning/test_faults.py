"""Break each request of each kind of change. One more `up` must leave exactly what is declared.

That `up` has TAKOFORM_ADOPT=1 only if the failure's message asked for it.
"""

import copy
import itertools
from contextlib import suppress

import pytest

from pulumi_takoform import WorkerCronTrigger
from tests.support.engine import Engine, UpdateError
from tests.support.outside import any_host
from tests.support.servers import Response

HTML_404 = Response(404, b"<html>Not Found</html>", {"Content-Type": "text/html"})
FAULTS = {
    "lose the request": lambda act: None,
    "lose the reply": lambda act: act() and None,
    "429": lambda act: Response(429, headers={"Retry-After": "2"}),
    "500 after acting": lambda act: act() and Response(500),
    "503": lambda act: Response(503),
    "HTML 404": lambda act: HTML_404,
}
FIRST = {"worker": "good", "cron": "0 3 * * *", "deployment": "good-live"}
CHANGES = {
    "create": (None, FIRST),
    "update": (FIRST, FIRST | {"cron": "30 4 * * 1"}),
    "replace": (FIRST, FIRST | {"worker": "other", "deployment": "other-live"}),
    "delete": (FIRST, None),
}
CELLS = [
    *itertools.product(["create", "replace"], ["lose the reply", "HTML 404"]),
    ("create", "500 after acting"),
    ("update", "lose the reply"),
    ("update", "429"),
    ("update", "HTML 404"),
    ("replace", "lose the request"),
    ("delete", "500 after acting"),
    ("delete", "503"),
    ("delete", "HTML 404"),
]
"""Each change meets a fault after the host has acted, and one that no retry mends. Each fault comes at least once."""


def program(arguments, name):
    return lambda: arguments and WorkerCronTrigger("nightly", name=name, **arguments)


def exercise(host, change, fault, *, name, lasting):
    """Returns how many of the faults failed the update."""
    before, after = CHANGES[change]
    engine, failures = Engine(host.environment), 0
    for step in itertools.count():
        host.respond = host.behind
        engine.up(program(before, name))
        counter, advised = itertools.count(), {}

        def respond(request, step=step, counter=counter):
            number = next(counter)
            broken = number >= step if lasting else number == step
            return FAULTS[fault](lambda: host.behind(request)) if broken else host.behind(request)

        host.respond = respond
        engine.environment["TAKOFORM_RETRY_SECONDS"] = "2.5" if lasting else "60"
        try:
            engine.up(program(after, name))
        except UpdateError as error:
            failures += 1
            advised = {"TAKOFORM_ADOPT": "1"} if "TAKOFORM_ADOPT=1" in str(error) else {}
        host.respond = host.behind
        engine.environment["TAKOFORM_RETRY_SECONDS"] = "60"
        engine.up(program(after, name), **advised)
        outputs = engine.state and engine.outputs("nightly")
        expected = {outputs["name"]: (after["worker"], after["cron"], outputs["uid"])} if after else {}
        assert host.model.triggers() == expected, f"at request {step}"
        assert bool(engine.state) == bool(after)
        if next(counter) <= step:
            return failures
    raise AssertionError


@pytest.fixture(params=["embedded", "v2", pytest.param("v1beta1", marks=pytest.mark.extended)])
def flaky(request, sqlite_url, waits):
    with any_host(request.param, sqlite_url) as front:
        yield front


@pytest.mark.parametrize(("change", "fault"), CELLS)
@pytest.mark.slow
def test_one_bad_answer(flaky, change, fault):
    failures = exercise(flaky, change, fault, name="nightly", lasting=False)
    assert (failures > 0) == (fault == "HTML 404")


@pytest.mark.parametrize("fault", [pytest.param("lose the request", marks=pytest.mark.extended), "lose the reply"])
@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.slow
def test_a_host_that_stays_away(flaky, change, fault):
    assert exercise(flaky, change, fault, name=None, lasting=True) > 0


def test_a_chosen_name_whose_create_was_never_confirmed_needs_adopt(flaky):
    engine, sent = Engine(flaky.environment), []

    def respond(request):
        reply = flaky.behind(request)
        sent.append(bool(flaky.model.triggers()))
        return None if any(sent) else reply

    flaky.respond = respond
    with pytest.raises(UpdateError, match=r"may have been made.*adopt=True"):
        engine.up(program(FIRST, "nightly"))
    flaky.respond = flaky.behind
    made = flaky.model.triggers()
    engine.up(program(FIRST | {"adopt": True}, "nightly"))
    assert flaky.model.triggers() == made


@pytest.mark.parametrize("fault", ["lose the request", "503", "HTML 404"])
def test_refresh_and_destroy_keep_the_state_when_they_cannot_tell(flaky, fault):
    engine = Engine(flaky.environment)
    engine.up(program(FIRST, None))
    outputs = copy.deepcopy(engine.outputs("nightly"))
    flaky.respond = lambda request: FAULTS[fault](None) if "/resources" in request.path else flaky.behind(request)
    for command in (engine.refresh, engine.destroy):
        with suppress(UpdateError):
            command()
        assert engine.outputs("nightly") == outputs

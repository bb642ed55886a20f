"""The gate's other cases, under the real Pulumi CLI. test_specifications.py has the main ones."""

import pytest

from tests.support.api import NOWHERE
from tests.support.outside import seed


def worker(*handlers):
    return f'api = HttpWorker("api", name="api", url="{NOWHERE}", handlers={list(handlers)})\n'


def trigger(worker, cron="0 3 * * *", name="nightly"):
    return f'WorkerCronTrigger("{name}", name="{name}", worker={worker}, cron="{cron}")\n'


@pytest.mark.parametrize(
    ("name", "environment", "words"),
    [
        ("ghost", {}, 'worker "ghost" does not exist'),
        ("good", {"TAKOFORM_ENDPOINT": NOWHERE, "TAKOFORM_RETRY_SECONDS": "0"}, "No answer from"),
    ],
)
def test_a_named_worker_is_judged_by_asking_the_host(stack, host, name, environment, words):
    seed(host)
    stack.write(trigger(repr(name)))
    assert words in stack.refused("preview", **environment)


def test_a_handler_and_its_trigger_arrive_in_one_up_and_leave_in_two(stack, host):
    stack.apply(worker("fetch"))
    stack.apply(worker("fetch", "scheduled") + trigger("api"))
    before = host.triggers()
    stack.write(worker("fetch"))
    refusal = stack.refused("up", "--yes", "--skip-preview")
    assert 'these triggers call it: "nightly"' in refusal
    assert "takes two" in refusal
    assert host.triggers() == before != {}


def test_a_worker_under_another_stacks_trigger_cannot_be_destroyed(stack, host):
    stack.apply(worker("scheduled"))
    host.add_trigger("theirs", host.resources()[0]["uid"])
    assert 'cannot be deleted while these triggers call it: "theirs"' in stack.refused(
        "destroy", "--yes", "--skip-preview", TAKOFORM_RETRY_SECONDS="0"
    )


def test_an_unknown_worker_is_unverified_until_up(stack, host):
    stack.write(worker("fetch") + trigger('api.uid.apply(lambda _: "api")'))
    assert "unverified" in stack.run("preview")
    assert 'declares no "scheduled" handler' in stack.refused("up", "--yes", "--skip-preview")
    assert host.triggers() == {}


def test_an_unknown_url_does_not_keep_the_gate_from_being_applied(stack):
    late = 'late = HttpWorker("late", name="late", url=api.uid.apply("http://{}.example".format), handlers=["fetch"])\n'
    stack.write(worker() + late + trigger("late"))
    assert 'worker "late" declares no "scheduled" handler' in stack.refused("preview")


def test_an_argument_of_the_wrong_type_is_named_and_deletes_nothing(stack, host):
    stack.apply(worker("scheduled") + trigger("api"))
    before = host.triggers()
    stack.write(worker("scheduled") + trigger("[api]") + f'HttpWorker("b", url="{NOWHERE}", handlers={{"scheduled"}})')
    refusal = stack.refused("up", "--yes", "--skip-preview")
    assert ("it is of type list" in refusal, "it is of type set" in refusal) == (True, True)
    assert host.triggers() == before

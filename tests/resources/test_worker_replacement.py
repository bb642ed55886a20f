"""A worker that is replaced takes its triggers with it, so each way for that to fail must come before any delete."""

import pytest

from tests.support.hosts import host_in_thread
from tests.support.stacks import Stack

PROGRAM = """
api = HttpWorker("api", name="{api}", space="{space}", url="{url}", handlers=["scheduled"])
WorkerCronTrigger("first", name="first", worker=api, cron="0 2 * * *")
WorkerCronTrigger("second", {opts}, name="{name}", worker={worker}, cron={cron})
"""
OLD = {
    "api": "api",
    "space": "default",
    "url": "https://a.example",
    "opts": "None",
    "name": "second",
    "worker": "api",
    "cron": '"0 3 * * *"',
}
RETAINED = "pulumi.ResourceOptions(retain_on_delete=True)"
RETAIN = f"lambda args: pulumi.ResourceTransformationResult(args.props, args.opts.merge({RETAINED}))"


def program(**changes):
    return PROGRAM.format(**OLD | changes)


@pytest.fixture
def host(sqlite_url):
    with host_in_thread(sqlite_url, allow=["a.example"]) as api:
        yield api


def test_what_would_refuse_a_new_trigger_or_worker_is_refused_first(stack, host):
    stack.apply(program())
    host.add_trigger("theirs", host.add_worker("other", "https://a.example"))
    before, state = host.triggers(), stack.state()
    forced = ["--replace", stack.urn("api", "HttpWorker")]
    for changes, flags, words in [
        ({"space": "prod"}, [], 'must move to its space too, with space="prod"'),
        ({"api": "api-2", "url": "https://b.example"}, [], "allow-list"),
        ({"api": "api-2", "name": "theirs"}, [], 'are taken: "theirs"'),
        ({"api": "api-2", "cron": 'pulumi.Output.secret("0 24 * * *")', "worker": "api.name"}, [], 'refused: "second"'),
        ({"api": "other"}, forced, 'name "other" is taken'),
    ]:
        stack.write(program(**changes))
        assert words in stack.refused("up", "-yf", *flags)
        assert host.triggers() == before
    assert [r.get("pendingReplacement") for r in stack.state().values()] == [None] * len(state)


@pytest.mark.parametrize(
    "staying",
    [
        {"opts": f"pulumi.ResourceOptions(transformations=[{RETAIN}])"},
        {"worker": '"api"', "opts": "pulumi.ResourceOptions(depends_on=api)"},
    ],
)
def test_a_trigger_that_turns_out_to_stay_keeps_the_others_too(stack, host, staying):
    stack.apply(program().replace('WorkerCronTrigger("second"', "#"))
    stack.apply(program(**staying))
    before = host.triggers()
    stack.write(program(**staying, api="api-2"))
    assert "these triggers call it" in stack.refused("up", "-yf")
    assert host.triggers() == before
    stack.up(program(**staying))
    assert host.triggers() == before


def test_a_trigger_that_leaves_the_program_goes_with_its_worker(tmp_path, host):
    stack = Stack(tmp_path, host.environment)
    retained = program().replace("handlers=", f"opts={RETAINED}, handlers=")
    stack.apply(retained)
    stack.up(retained.replace('name="api"', 'name="api-2"').replace('WorkerCronTrigger("second"', "#"))
    assert {name: worker for name, (worker, _, _) in host.triggers().items()} == {"first": "api-2"}
    assert len(host.resources(name="api")) == 1

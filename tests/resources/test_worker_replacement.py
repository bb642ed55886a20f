"""A worker's replacement is created first and the old one is deleted last, so its triggers fire throughout."""

import pytest

from tests.support.hosts import host_in_thread

PROGRAM = """
api = HttpWorker("api", {api_opts}, name="{api}", space="{space}", url="{url}", handlers=["scheduled"])
WorkerCronTrigger("first", name="first", worker=api, cron="0 2 * * *")
WorkerCronTrigger("second", {opts}, name="{name}", worker={worker}, cron={cron})
"""
OLD = {
    "api": "api",
    "api_opts": "None",
    "space": "default",
    "url": "https://a.example",
    "opts": "None",
    "name": "second",
    "worker": "api",
    "cron": '"0 3 * * *"',
}


def program(**changes):
    return PROGRAM.format(**OLD | changes)


def workers_of_triggers(host):
    return {name: worker for name, (worker, _, _) in host.triggers().items()}


def workers(host):
    return {resource["name"]: resource["uid"] for resource in host.resources() if "versions" in resource["spec"]}


@pytest.fixture
def host(sqlite_url):
    with host_in_thread(sqlite_url, allow=["a.example"]) as api:
        yield api


def test_what_would_refuse_a_new_trigger_or_worker_is_refused_in_the_preview(stack, host):
    stack.apply(program())
    host.add_trigger("theirs", host.add_worker("other", "https://a.example"))
    before = host.generations()
    for changes, flags, words in [
        ({"space": "prod"}, [], 'Pass space="prod"'),
        ({"api": "api-2", "url": "https://b.example"}, [], "allow-list"),
        ({"api": "api-2", "name": "theirs"}, [], 'name "theirs" is taken'),
        ({"api": "api-2", "cron": 'pulumi.Output.secret("0 24 * * *")'}, [], "cron is refused"),
        ({"api": "other"}, ["--replace", stack.urn("api", "HttpWorker")], 'name "other" is taken'),
    ]:
        stack.write(program(**changes))
        assert words in stack.refused("up", "--yes", *flags)
        assert host.generations() == before


def test_a_trigger_that_stays_on_the_old_worker_fails_its_delete_and_nothing_is_lost(stack, host):
    stack.apply(program())
    theirs = host.add_trigger("theirs", workers(host)["api"])
    stack.write(program(api="api-2"))
    assert 'cannot be deleted while these triggers call it: "theirs"' in stack.refused(
        "up", "-yf", TAKOFORM_RETRY_SECONDS="0"
    )
    assert workers_of_triggers(host) == {"first": "api-2", "second": "api-2", "theirs": "api"}
    host.delete(theirs).raise_for_status()
    stack.up()
    assert list(workers(host)) == ["api-2"]


@pytest.mark.extended
def test_a_retained_worker_stays_and_a_trigger_that_leaves_the_program_goes(stack, host):
    retained = "pulumi.ResourceOptions(retain_on_delete=True)"
    stack.apply(program(api_opts=retained))
    stack.up(program(api_opts=retained, api="api-2").replace('WorkerCronTrigger("second"', "#"))
    assert workers_of_triggers(host) == {"first": "api-2"}
    assert sorted(workers(host)) == ["api", "api-2"]


@pytest.mark.extended
def test_a_forced_replacement_of_a_worker_is_refused_until_it_is_adopted(stack, host):
    stack.apply(program())
    before = workers(host), host.triggers()
    forced = ["-yf", "--replace", stack.urn("api", "HttpWorker")]
    assert "`TAKOFORM_ADOPT=1 pulumi up`" in stack.refused("up", *forced)
    stack.run("up", *forced, TAKOFORM_ADOPT="1")
    assert (workers(host), host.triggers()) == before
    stack.run("destroy", "-yf")
    assert host.resources() == []


@pytest.mark.extended
def test_delete_before_replace_and_deleted_with_lose_no_trigger_and_leave_none(stack, host):
    options = {
        "api_opts": "pulumi.ResourceOptions(delete_before_replace=True)",
        "opts": "pulumi.ResourceOptions(deleted_with=api)",
    }
    stack.apply(program(**options))
    before = host.triggers()
    stack.write(program(**options, api="api-2", space="prod"))
    assert 'Pass space="prod"' in stack.refused("up", "-yf")
    assert host.triggers() == before
    stack.run("destroy", "-yf")
    assert host.resources() == []


@pytest.mark.extended
def test_a_trigger_that_inherits_deleted_with_is_deleted(stack, host):
    team = 'pulumi.ComponentResource("shop:index:Team", "team", opts=pulumi.ResourceOptions(deleted_with=api))'
    stack.apply(program(opts=f"pulumi.ResourceOptions(parent={team})"))
    stack.run("destroy", "-yf")
    assert host.resources() == []


@pytest.mark.extended
@pytest.mark.parametrize("option", ["replace_with=[other]", "replacement_trigger=number"])
def test_a_worker_that_keeps_its_name_is_taken_over_with_its_uid(stack, host, option):
    def numbered(number):
        other = f'other = HttpWorker("other", name="other-{number}", url="https://a.example", handlers=[])'
        return f"number = {number}\n{other}" + program(api_opts=f"pulumi.ResourceOptions({option})")

    stack.apply(numbered(1))
    uid, owner_id = workers(host)["api"], stack.state()["api"]["outputs"]["claim"]
    stack.up(numbered(2))
    assert stack.state()["api"]["outputs"]["claim"] != owner_id
    assert workers(host)["api"] == uid
    assert workers_of_triggers(host) == {"first": "api", "second": "api"}
    stack.run("destroy", "-yf")
    assert host.resources() == []


@pytest.mark.extended
def test_a_hook_that_fails_before_a_triggers_create_deletes_none(stack, host):
    def hooked(api, action):
        return f"""
            hook = pulumi.ResourceHook("approval", lambda args: {action})
            opts = pulumi.ResourceOptions(hooks=pulumi.ResourceHookBinding(before_create=[hook]))
            api = HttpWorker("api", name="{api}", url="https://a.example", handlers=["scheduled"])
            for hour in range(3):
                WorkerCronTrigger(f"t{{hour}}", opts, worker=api, cron=f"0 {{hour}} * * *")
            """

    stack.apply(hooked("api", "None"))
    before = host.triggers()
    stack.write(hooked("api-2", "1 / 0"))
    assert "division by zero" in stack.attempt("up", "-yf").stdout
    assert len(before) == 3
    assert host.triggers() == before

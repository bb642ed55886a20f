"""What lasts through a trigger's replacement, and which replacements are swaps, under the real Pulumi CLI."""

import pytest

from tests.support.api import NOWHERE, OWN, STANDARD, TRIGGER, ZONED
from tests.support.servers import Response
from tests.support.stacks import Stack

TYPE = "pulumi-python:dynamic/takoform:"
RETAINING_TEAM = """
team = pulumi.ComponentResource("shop:index:Team", "team", opts=pulumi.ResourceOptions(retain_on_delete={retain}))
"""


def worker(name="api"):
    return f'api = HttpWorker("api", name="{name}", url="{NOWHERE}", handlers=["scheduled"])\n'


def trigger(logical="t", options="", more="", kind="WorkerCronTrigger", on="api"):
    return f'{kind}("{logical}", pulumi.ResourceOptions({options}), worker={on}, cron="0 3 * * *", {more})\n'


def forms(host):
    """{trigger's name: its Form}"""
    return {resource["name"]: resource["form"] for resource in host.resources() if "cron" in resource["spec"]}


@pytest.fixture
def host(installation):
    return installation.host


@pytest.fixture
def stack(tmp_path, installation):
    return Stack(tmp_path, installation.environment)


@pytest.fixture
def changes(installation):
    """A function that lists the methods of the creates and deletes since it was last called."""

    def since_last_time():
        requests, installation.front.requests[:] = [*installation.front.requests], []
        return [request.method for request in requests if request.method != "GET" and "/resources" in request.path]

    return since_last_time


def test_a_trigger_on_a_worker_resource_is_swapped_in_one_request(stack, changes):
    stack.apply(worker() + trigger(more='name="a"'))
    changes()
    stack.apply(worker() + trigger(more='name="a", grammar="standard"'))
    assert changes() == ["POST"]
    stack.apply(None, "--replace", stack.urn("t"))
    assert changes() == ["POST"]
    stack.apply(worker() + trigger(more='name="b", grammar="standard"'))
    assert changes() == ["POST"]


@pytest.mark.extended
def test_a_replacement_that_skips_the_diff_can_change_the_cron_and_is_a_swap_on_a_worker_resource(stack, host, changes):
    def program(number):
        ways = {"by-value": f"replacement_trigger={number}", "with": "replace_with=[other]", "tainted": ""}
        other = f'other = HttpWorker("other", name="other-{number}", url="{NOWHERE}", handlers=[])\n'
        triggers = (
            trigger(f"{name}-{kind}", options, f'name="{name}-{kind}"', on=on)
            for name, options in ways.items()
            for kind, on in (("passed", "api"), ("named", "api.name"))
        )
        return worker() + other + "".join(triggers).replace("0 3 * * *", f"0 {number} * * *")

    stack.apply(program(1))
    before = {uid for _, _, uid in host.triggers().values()}
    changes()
    stack.run("state", "taint", stack.urn("tainted-passed"), stack.urn("tainted-named"), "--yes")
    stack.up(program(2))
    assert [(cron, uid in before) for _, cron, uid in host.triggers().values()] == [("0 2 * * *", False)] * 6
    assert sorted(changes()) == ["DELETE"] * 4 + ["POST"] * 7  # The other worker, and the three on a name.


@pytest.mark.parametrize("how", ["alias", pytest.param("state rename", marks=pytest.mark.extended)])
def test_a_derived_name_and_its_pause_last_through_a_rename_and_replacements(stack, host, how):
    stack.apply(worker() + trigger("old"))
    [name] = host.triggers()
    host.http.post(f"{OWN}/pauses", json={"space": "default", "name": name, "reason": "Stocktaking"}).raise_for_status()
    alias = 'aliases=[pulumi.Alias(name="old")]' if how == "alias" else ""
    if how == "state rename":
        stack.run("state", "rename", stack.urn("old"), "new", "--yes")

    stack.apply(worker() + trigger("new", alias, 'grammar="standard"'))
    assert forms(host) == {name: STANDARD}
    stack.up(worker("api-2") + trigger("new", more='grammar="standard"'))
    [listed] = host.pages(f"{OWN}/triggers", {})
    assert listed["name"] == name
    assert listed["worker"] == "api-2"
    assert listed["paused"]["reason"] == "Stocktaking"


@pytest.mark.parametrize("on", ["api", pytest.param("api.name", marks=pytest.mark.extended)])
def test_a_change_of_class_under_an_alias_is_a_replacement_that_keeps_the_name(stack, host, on):
    stack.apply(worker() + trigger(on=on))
    [name] = host.triggers()
    for old, new, more, form in [
        ("WorkerCronTrigger", "TimezoneSchedule", 'timezone="Europe/London"', ZONED),
        ("TimezoneSchedule", "WorkerCronTrigger", "", TRIGGER),
    ]:
        program = worker() + trigger("t", f'aliases=[pulumi.Alias(type_="{TYPE}{old}")]', more, new, on)
        assert stack.ops(program) == {"t": "replace"}
        stack.apply()
        assert forms(host) == {name: form}
    stack.run("preview", "--expect-no-changes")


@pytest.mark.extended
def test_a_change_of_class_with_no_alias_is_refused_with_the_line_to_add(stack):
    stack.apply(worker() + trigger(more='name="t"'))
    stack.write(worker() + trigger(more='name="t", timezone="Europe/London"', kind="TimezoneSchedule"))
    assert f'aliases=[pulumi.Alias(type_="{TYPE}WorkerCronTrigger")]' in stack.refused("preview")


@pytest.mark.extended
def test_a_trigger_that_its_parent_retains_is_not_swapped(stack, host):
    team = RETAINING_TEAM.format(retain=True) + worker()
    stack.apply(team + trigger(options="parent=team"))
    before = host.triggers()
    stack.write(team + trigger(options="parent=team", more='grammar="standard"'))
    assert "which is retained" in stack.refused("up", "-yf")
    assert host.triggers() == before


@pytest.mark.extended
def test_a_delete_that_failed_is_not_finished_once_the_trigger_is_retained(stack, installation, tmp_path):
    def program(name, retain):
        team = RETAINING_TEAM.format(retain=retain) + worker()
        return team + trigger("t", "parent=team", f'name="{name}"', on="api.name")

    stack.apply(program("old", False))
    forward = installation.forward
    installation.front.respond = lambda request: Response(503) if request.method == "DELETE" else forward(request)
    stack.write(program("new", False))
    assert "503" in stack.refused("up", "-yf")
    installation.front.respond = forward

    stack.apply(program("old", True), PULUMI_HOME=str(tmp_path / "another home"))
    stack.apply(program("new", True))
    assert sorted(installation.host.triggers()) == ["new", "old"]


@pytest.mark.extended
def test_a_refusal_does_not_depend_on_how_soon_an_output_is_known(stack, host):
    stack.apply(worker() + trigger(more='name="t"'))
    host.add_trigger("theirs", host.add_worker("other"))
    before = host.triggers()
    late = 'import asyncio\nlate = pulumi.Output.from_input(asyncio.sleep(2, "theirs"))\n'
    stack.write(late + worker("api-2") + trigger(more="name=late"))
    assert 'name "theirs" is taken' in stack.refused("up", "-yf")
    assert host.triggers() == before

"""The steps in the manual for a restore, a lost database and a move to another host."""

import pytest

from tests.resources.installation import installation_in
from tests.support.stacks import Stack

AUDIT = "pulumi stack export | takoform-cron audit --delete"
REBUILD = "TAKOFORM_REBUILD=1 pulumi up --refresh"


def worker(service, token="the-first-token"):
    return f'api = HttpWorker("api", name="api", url="{service.url}", handlers=["scheduled"], token="{token}")\n'


def trigger(logical, more="", on="api"):
    return f'WorkerCronTrigger("{logical}", worker={on}, cron="0 3 * * *", {more})\n'


def token_sent_by(host, service, name):
    assert host.fire(name)["outcome"] == "accepted"
    return service.requests[-1].headers["authorization"].removeprefix("Bearer ")


@pytest.fixture
def stack(tmp_path, installation):
    return Stack(tmp_path, installation.environment)


def test_after_a_restore_the_host_is_brought_back_to_the_program(stack, installation, service):
    stack.apply(worker(service) + trigger("removed", 'name="removed"') + trigger("renamed", 'name="before"'))
    backup = installation.back_up()
    stack.apply(worker(service, "the-second-token") + trigger("renamed", 'name="after"'))
    installation.start(backup)

    found = stack.audit("--format", "json").json
    assert sorted(orphan["name"] for orphan in found["orphans"]) == ["before", "removed"]
    stack.audit("--delete", "--yes")
    stack.run("up", "--yes", "--refresh")

    assert list(installation.host.triggers()) == ["after"]
    assert token_sent_by(installation.host, service, "after") == "the-second-token"
    assert stack.audit().code == 0
    stack.run("preview", "--refresh", "--expect-no-changes")


@pytest.mark.extended
def test_a_trigger_that_was_replaced_after_the_backup_never_fires_twice(stack, installation, service):
    def program(grammar):
        by_name = trigger("by-name", f'name="by-name", grammar="{grammar}"', on="api.name")
        return worker(service) + by_name + trigger("passed", f'name="passed", grammar="{grammar}"')

    stack.apply(program("closed"))
    backup = installation.back_up()
    stack.apply(program("standard"))
    installation.start(backup)

    assert f"`{AUDIT}`" in stack.refused("up", "-yf", "--refresh")
    stack.audit("--delete", "--yes")
    stack.run("up", "-yf", "--refresh")
    assert sorted(installation.host.triggers()) == ["by-name", "passed"]
    assert stack.audit().code == 0


@pytest.mark.extended
def test_a_blank_database_is_another_host_until_the_stack_is_rebuilt(stack, installation, service):
    program = worker(service) + trigger("nightly", 'name="nightly"')
    stack.apply(program)
    state = stack.state()
    installation.start()

    stack.write(program.replace("0 3", "0 4"))
    for command in (["destroy"], ["refresh"], ["up"]):
        refusal = stack.refused(*command, "-yf")
        assert "so this is another host" in refusal
        assert f"`{REBUILD}`" in refusal
    assert "so this is another host" in stack.refused("destroy", "-yf", TAKOFORM_REBUILD="1")
    assert {name: r["id"] for name, r in stack.state().items()} == {name: r["id"] for name, r in state.items()}

    stack.run("up", "--yes", "--refresh", TAKOFORM_REBUILD="1")
    assert token_sent_by(installation.host, service, "nightly") == "the-first-token"
    assert stack.audit().code == 0
    stack.run("preview", "--refresh", "--expect-no-changes")


@pytest.mark.extended
def test_a_stack_moves_to_another_host(stack, installation, service, tmp_path):
    def point_at(url):
        stack.env["TAKOFORM_ENDPOINT"] = url
        stack.run("config", "set", "takoform:endpoint", url)

    point_at(installation.front.url)
    stack.apply(worker(service) + trigger("nightly", 'name="nightly"'))
    installation.front.requests.clear()
    with installation_in(tmp_path / "new") as new:
        point_at(new.front.url)
        assert f"`{REBUILD}`" in stack.refused("up", "-yf")
        assert new.host.resources() == []

        stack.run("up", "--yes", "--refresh", TAKOFORM_REBUILD="1")
        assert token_sent_by(new.host, service, "nightly") == "the-first-token"
        assert stack.audit().code == 0
        stack.run("destroy", "-yf")
        assert new.host.resources() == []
    assert installation.front.requests == []

"""The first release's provider against this host, and this provider against that release's host."""

import sys
from contextlib import contextmanager, nullcontext

import pytest

from pulumi_takoform import HttpWorker, TimezoneSchedule, WorkerCronTrigger
from scripts import sandbox
from tests.support.api import NOWHERE, TOKEN, Api
from tests.support.engine import Engine, UpdateError
from tests.support.releases import released_environment
from tests.support.stacks import Stack

PROGRAM = """
api = HttpWorker("api", name="{api}", url="{url}", handlers=["scheduled"])
WorkerCronTrigger("nightly", name="nightly", worker=api, cron="{cron}")
WorkerCronTrigger("weekly", worker=api, cron="0 6 * * 1")
"""


def program(api="api", cron="0 3 * * *"):
    return PROGRAM.format(api=api, url=NOWHERE, cron=cron)


@contextmanager
def released_host(folder):
    port = sandbox.free_port()
    command = [sys.executable, "-m", "pulumi_takoform.cli", "serve", "--port", port]
    environment = sandbox.clean_environment() | released_environment(folder) | {"TAKOFORM_TOKEN": TOKEN}
    api = Api(f"http://127.0.0.1:{port}")
    with sandbox.server(command, port, folder / "released.log", cwd=folder, env=environment), api.http:
        yield api


@pytest.mark.parametrize("released", ["provider", "host"])
def test_the_life_cycle(request, tmp_path, released):
    with released_host(tmp_path) if released == "host" else nullcontext(request.getfixturevalue("host")) as host:
        stack = Stack(tmp_path, host.environment | (released_environment(tmp_path) if released == "provider" else {}))
        stack.apply(program())
        listed = host.http.get("/apis/pulumi-takoform/v1/triggers").json()["items"]
        assert [trigger.get("owner") for trigger in listed] == [None, None]
        stack.apply(program(cron="0 4 * * *"))
        stack.up(program("api-2", "0 4 * * *"))
        assert sorted(trigger[:2] for trigger in host.triggers().values()) == [
            ("api-2", "0 4 * * *"),
            ("api-2", "0 6 * * 1"),
        ]
        stack.run("destroy", "-yf")
        assert host.resources() == []


def test_a_released_stack_gets_its_owner_at_its_next_write(tmp_path, host):
    stack = Stack(tmp_path, host.environment)
    stack.apply(program(), **released_environment(tmp_path))
    assert stack.ops(program(cron="0 4 * * *")) == {"nightly": "update"}
    stack.apply()
    listed = host.http.get("/apis/pulumi-takoform/v1/triggers").json()["items"]
    assert [trigger["owner"] for trigger in sorted(listed, key=lambda t: t["name"])] == [
        {"project": "shop", "stack": "dev"},
        None,
    ]
    stack.up(program("api-2", "0 4 * * *"))
    assert [worker for worker, _, _ in host.triggers().values()] == ["api-2", "api-2"]


def test_a_feature_that_the_released_host_lacks_is_named_before_any_change(tmp_path):
    with released_host(tmp_path) as host:
        host.add_worker("api")
        for declare in [
            lambda: WorkerCronTrigger("t", worker="api", cron="*/5 * * * *", grammar="standard"),
            lambda: TimezoneSchedule("t", worker="api", cron="0 9 * * *", timezone="Asia/Tokyo"),
            lambda: HttpWorker("w", url=NOWHERE, handlers=[], token="secret"),
            lambda: HttpWorker("w", url=NOWHERE, handlers=[], headers={"X-Api-Key": "secret"}),
            lambda: HttpWorker("w", url=NOWHERE, handlers=[], retry_statuses=[503]),
            lambda: HttpWorker("w", url=NOWHERE, handlers=[], verify=True),
        ]:
            with pytest.raises(UpdateError, match="older release"):
                Engine(host.environment).preview(declare)


def test_a_worker_with_no_token_changes_and_refreshes_on_the_released_host(tmp_path):
    with released_host(tmp_path) as host:
        engine = Engine(host.environment)
        for path, steps in [("/a", {"w": "create"}), ("/b", {"w": "update"}), ("/b", {})]:
            assert engine.up(lambda path=path: HttpWorker("w", url=NOWHERE + path, handlers=[])) == steps
            engine.refresh()

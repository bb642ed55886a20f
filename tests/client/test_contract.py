"""What every adapter of the Host port must do.

To run this against a live host as well, set TAKOFORM_CONTRACT_ENDPOINT and TAKOFORM_CONTRACT_TOKEN, and if need be
TAKOFORM_CONTRACT_SPACE. That space must have the workers of tests/support/workers.py.
"""

import os
import uuid
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest

from pulumi_takoform.client.discovery import discover
from pulumi_takoform.client.errors import RefusedError, TakoformError
from pulumi_takoform.client.port import Attachment
from pulumi_takoform.client.settings import Settings, normal_endpoint
from pulumi_takoform.client.transport import Transport
from pulumi_takoform.form.gate import gate_problem
from tests.support.api import TOKEN
from tests.support.outside import KINDS, any_host, instant_waits

LIVE = {name: os.environ.get(f"TAKOFORM_CONTRACT_{name}") for name in ("ENDPOINT", "TOKEN", "SPACE")}


@pytest.fixture(params=[*KINDS, *(["live"] if LIVE["ENDPOINT"] else [])])
def port(request, sqlite_url):
    with ExitStack() as stack:
        if request.param == "live":
            settings, space = Settings(normal_endpoint(LIVE["ENDPOINT"]), LIVE["TOKEN"]), LIVE["SPACE"] or "default"
        else:
            stack.enter_context(instant_waits())
            settings, space = Settings(stack.enter_context(any_host(request.param, sqlite_url)).url, TOKEN), "default"
        host = discover(stack.enter_context(closing(Transport(settings))))
        name = f"contract-{uuid.uuid4().hex[:12]}"

        def on(worker, cron="0 3 * * *"):
            return Attachment(worker, cron, host.worker(space, worker, None).uid)

        yield SimpleNamespace(
            host=host, space=space, name=name, on=on, make=lambda content: host.create(space, name, content)
        )
        if left := host.find(space, name):
            host.delete(left)


def test_the_life_cycle(port):
    host, address = port.host, (port.space, port.name)
    assert host.find(*address) is None
    made = port.make(port.on("good"))
    assert host.find(*address) == host.read(*address, made.uid) == made
    changed = host.update(made, port.on("good", "30 4 * * 1"))
    assert (changed.uid, changed.generation, changed.content.cron) == (made.uid, made.generation + 1, "30 4 * * 1")
    assert host.read(*address, made.uid) == changed
    host.delete(changed)
    assert host.read(*address, made.uid) is None
    assert host.worker(port.space, "good", None) is not None
    host.delete(changed)


def test_a_taken_name_is_refused(port):
    made = port.make(port.on("good"))
    with pytest.raises(RefusedError):
        port.make(port.on("other"))
    assert port.host.find(port.space, port.name) == made


def test_a_stale_generation_is_refused(port):
    made = port.make(port.on("good"))
    port.host.update(made, port.on("good", "1 1 * * *"))
    with pytest.raises(RefusedError, match="generation_conflict"):
        port.host.update(made, port.on("good", "2 2 * * *"))


def test_a_later_resource_of_the_same_name_is_not_touched(port):
    first = port.make(port.on("good"))
    port.host.delete(first)
    second = port.make(port.on("good"))
    assert port.host.read(port.space, port.name, first.uid) is None
    with pytest.raises(TakoformError):
        port.host.update(first, port.on("good", "1 1 * * *"))
    port.host.delete(first)
    assert port.host.find(port.space, port.name) == second


@pytest.mark.parametrize("cached", [False, True])
def test_the_gate_can_be_judged_from_reads(port, cached):
    def passes(worker):
        return (
            gate_problem(worker, port.host.worker(port.space, worker, f"{worker}-live", cached=cached).versions) is None
        )

    assert [passes(worker) for worker in ("good", "sched-only", "fetch-only", "split")] == [True, True, False, False]
    assert port.host.worker(port.space, "ghost", None, cached=cached) is None
    undeployed = port.host.worker(port.space, "bare", None, cached=cached)
    assert undeployed is None or undeployed.versions == []  # The embedded host cannot have such a worker.


@pytest.mark.parametrize("worker", ["fetch-only", "split"])
def test_the_host_refuses_a_worker_without_the_handler_and_keeps_no_name(port, worker):
    with pytest.raises(TakoformError):
        port.make(port.on(worker))
    assert port.host.find(port.space, port.name) is None

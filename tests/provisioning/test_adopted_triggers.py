"""A trigger that another stack has adopted, and the worker that it still calls."""

import pytest

from pulumi_takoform import HttpWorker, WorkerCronTrigger
from tests.support.api import NOWHERE
from tests.support.engine import Engine, UpdateError


def worker_and_trigger():
    api = HttpWorker("api", name="api", url=NOWHERE, handlers=["scheduled"])
    WorkerCronTrigger("nightly", name="nightly", worker=api, cron="0 3 * * *")


def test_another_stacks_adopted_trigger_keeps_its_worker_from_being_deleted(host, waits):
    ours, theirs = Engine(host.environment), Engine(host.environment, stack="theirs")
    ours.up(worker_and_trigger)
    theirs.up(lambda: WorkerCronTrigger("nightly", name="nightly", worker="api", cron="0 3 * * *", adopt=True))
    before = host.triggers()

    with pytest.raises(UpdateError, match=r'"nightly" \(owned by stack "shop/theirs"'):
        ours.destroy()

    assert host.triggers() == before
    assert len(host.resources(name="api")) == 1
    assert list(ours.state) == ["api"]

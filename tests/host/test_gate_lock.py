"""On PostgreSQL, two replicas change a worker and make its trigger at the same moment. Only the first succeeds."""

import threading
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest

from pulumi_takoform.host.store import change_log
from scripts.sandbox import wait_for
from tests.support.api import TRIGGER, trigger_spec, worker_spec
from tests.support.replicated import replicated

CHANGES = {
    "attach": lambda host, worker: host.post(TRIGGER, "t", trigger_spec(worker, "0 3 * * *")),
    "drop the handler": lambda host, worker: host.put(worker, worker_spec(handlers=["fetch"])),
    "delete the worker": lambda host, worker: host.delete(worker),
}
WAITING = "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()"


@pytest.mark.parametrize(
    ("first", "second", "refusal"),
    [
        ("attach", "drop the handler", "dependency_conflict"),
        ("attach", "delete the worker", "dependency_conflict"),
        ("drop the handler", "attach", "invalid_spec"),
        ("delete the worker", "attach", "invalid_spec"),
    ],
)
def test_the_second_waits_for_the_first_and_is_refused(postgres_url, first, second, refusal):
    uncommitted, may_commit, record = threading.Event(), threading.Event(), change_log.record

    def hold_the_first(*arguments):
        """Each change is logged inside its transaction, once it has read the worker."""
        record(*arguments)
        if not uncommitted.is_set():
            uncommitted.set()
            may_commit.wait(30)

    def waits_for_a_lock():
        with one.database.engine.connect() as connection:
            return connection.exec_driver_sql(WAITING).scalar()

    with replicated(postgres_url) as (one, other), ThreadPoolExecutor(2) as pool:
        worker = one.add_worker("api")
        with mock.patch.object(change_log, "record", hold_the_first):
            held = pool.submit(CHANGES[first], one, worker)
            assert uncommitted.wait(30)
            racing = pool.submit(CHANGES[second], other, worker)
            wait_for(lambda: racing.done() or waits_for_a_lock())
            may_commit.set()
        assert held.result().status_code == 200
        assert racing.result().json().get("code") == refusal

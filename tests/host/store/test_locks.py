"""What two replicas do at once, on the databases where they can."""

import asyncio
import threading
from unittest import mock

import pytest

from pulumi_takoform.host.store.runs import owed, retention
from pulumi_takoform.protocol import ACCEPTED, failed
from tests.support.api import STANDARD

pytestmark = pytest.mark.anyio


@pytest.fixture(params=["postgres", "pgbouncer"])
def database_url(request):
    return request.getfixturevalue(f"{request.param}_url")


async def test_two_operators_who_fire_one_owed_match_at_once_make_one_call(rig):
    """Each waits a moment for the other to have read what is owed too, which only the trigger's lock prevents."""
    await rig.add("t", "0 3 * * *")
    rig.start(), rig.start()
    rig.verdict = failed("HTTP 500.")
    await rig.step_at("2027-01-05 03:00")
    rig.verdict, readers, both_have_read, read = ACCEPTED, [], threading.Event(), owed.by_trigger

    def read_and_linger(*arguments):
        readers.append(found := read(*arguments))
        both_have_read.set() if len(readers) == 2 else both_have_read.wait(0.5)
        return found

    with mock.patch.object(owed, "by_trigger", read_and_linger):
        await asyncio.gather(*(replica.fire("t") for replica in rig.replicas))
    await rig.step()
    assert await rig.outcomes() == ["failed", "accepted", "skipped"]
    assert len(rig.calls) == 2


@pytest.mark.parametrize("pruning", [(retention.prune_old, 0, 0, 100), (retention.trim, 1, 0, 100)])
async def test_no_run_is_deleted_while_another_transaction_may_be_judging_by_it(rig, pruning):
    await rig.add("t", "* * * * *", form=STANDARD)
    rig.start()
    await rig.step_at("2027-01-05 03:00")
    rig.clock.advance(30)
    with rig.database.transaction() as tx:
        tx.lock_runs()
        deleting = asyncio.create_task(rig.database.write(*pruning))
        await asyncio.wait([deleting], timeout=0.3)
        assert not deleting.done()
    await deleting

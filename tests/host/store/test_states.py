"""A run is in one named state, which one module changes."""

import logging
import re
from pathlib import Path

import pytest
from sqlalchemy import exc, update

import pulumi_takoform
from pulumi_takoform.host.firing.attempts import Attempt, Reach
from pulumi_takoform.host.store.db.schema import runs
from pulumi_takoform.protocol import failed

pytestmark = pytest.mark.anyio


async def test_the_database_refuses_a_run_that_is_in_no_state(rig):
    await rig.add("t", "0 3 * * *")
    rig.start()
    await rig.step_at("2027-01-05 03:00")
    running = {"outcome": "running", "finished_at": None}
    for damage in (
        {"state": "lost"},
        {"finished_at": None},
        {"retry_at": 1},
        running,
        running | {"state": "sent", "replica": None},
        running | {"state": "waiting", "replica": None},
        running | {"state": "waiting", "retry_at": 1},
        running | {"state": "working", "report_by": 1},
        {"state": "silent", "ticket": "t"},
    ):
        with pytest.raises(exc.IntegrityError, match="runs_state"), rig.database.transaction() as tx:
            tx.execute(update(runs).values(damage))


def test_only_the_moves_write_a_runs_state_or_outcome():
    writes = re.compile(r"""insert\(runs\)|runs\.insert|values\([^)]*\b(state|outcome)=""")
    sources = (path for path in Path(pulumi_takoform.__file__).parent.rglob("*.py") if "migrations" not in path.parts)
    assert [path.name for path in sources if writes.search(path.read_text())] == ["moves.py"]


async def test_a_run_that_a_delete_ends_is_logged_and_counted(rig, caplog):
    await rig.add("t", "0 3 * * *")
    rig.start()
    rig.verdict = Attempt(failed("No connection."), Reach.NO_CONNECTION)
    await rig.step_at("2027-01-05 03:00")
    with caplog.at_level(logging.WARNING):
        await rig.remove("t")
    assert [record.fields["outcome"] for record in caplog.records] == ["failed"]
    assert rig.counted("failed") == 1

"""A result that the database refuses."""

import pytest
from sqlalchemy import text

from pulumi_takoform.protocol import ACCEPTED, Outcome, Verdict

pytestmark = pytest.mark.anyio
REFUSE_POISON = {
    "sqlite": "CREATE TRIGGER no_poison BEFORE UPDATE ON runs WHEN NEW.detail = 'poison' "
    "BEGIN SELECT RAISE(ABORT, 'no_poison'); END",
    "postgresql": "ALTER TABLE runs ADD CONSTRAINT no_poison CHECK (detail <> 'poison')",
}


async def test_it_fails_its_own_run_and_holds_up_no_other(rig, caplog):
    await rig.database.write(lambda tx: tx.execute(text(REFUSE_POISON[rig.database.engine.name])))
    for name in "abcdefg":
        await rig.add(name, "1 12 * * *")
    await rig.add("later", "2 12 * * *")
    rig.verdict = lambda worker: Verdict(Outcome.FAULT, "poison") if worker in "cf" else ACCEPTED
    replica = rig.start()
    await rig.step_at("2027-01-04 12:01")
    await rig.step_at("2027-01-04 12:02")

    runs = {run.trigger_name: run for run in await rig.runs()}
    assert [name for name in sorted(runs) if runs[name].outcome == "accepted"] == [*"abdeg", "later"]
    assert await rig.failing() == {"c": "failed", "f": "failed"}
    assert "ended as fault, but its result could not be stored" in runs["c"].detail
    assert replica.scheduler.ready
    logged = [record.fields for record in caplog.records if record.message == "result cannot be stored"]
    assert {fields["run"] for fields in logged} == {runs["c"].id, runs["f"].id}
    assert "no_poison" in logged[0]["cause"]

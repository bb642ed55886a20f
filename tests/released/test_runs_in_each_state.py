"""A database from before runs had named states migrates with runs in every state that it had, and they go on."""

import pytest
from sqlalchemy import select

from pulumi_takoform.digests import digest
from pulumi_takoform.host.store.db.schema import report_secrets, runs
from pulumi_takoform.host.store.runs import health, reports
from tests.released.record import KEY
from tests.released.test_released import RELEASES, reader, restore
from tests.support.api import STANDARD
from tests.support.clocks import at
from tests.support.rig import rigged

pytestmark = pytest.mark.anyio
NOW = int(at("2027-01-08 12:05"))
STARTED = {"replica": "'dead'", "started_at": NOW}
WORKING = STARTED | {"report_by": NOW + 900}
SILENT = STARTED | {"outcome": "'failed'", "finished_at": NOW}
# For each release, the rows that it could write and the one before could not: their columns, state and later outcome.
NEW_ROWS = [
    [({}, "queued", "accepted"), (STARTED, "sent", "interrupted")],
    [
        ({"replica": "'dead'"}, "queued", "accepted"),
        ({"started_at": NOW, "repeated": "true"}, "sent", "interrupted"),
        (WORKING | {"ticket": f"'{digest('working')}'"}, "working", "accepted"),
        (SILENT | {"ticket": f"'{digest('overdue')}'"}, "silent", "accepted"),
        (SILENT | {"ticket": "'used'", "reported": "true", "outcome": "'fault'"}, "ended", "fault"),
    ],
    [
        ({"started_at": NOW, "tries": 1, "retry_at": NOW + 1}, "waiting", "accepted"),
        (STARTED | {"tries": 1, "retry_at": NOW}, "waiting", "accepted"),
        (WORKING | {"ticket": f"'{digest('beating')}'", "beat_at": NOW}, "working", "accepted"),
        (SILENT | {"ticket": f"'{digest('silent')}'", "report_by": NOW + 900}, "silent", "accepted"),
    ],
]
TICKETS = [[], ["working", "overdue"], ["working", "overdue", "beating", "silent"]]


def insert_run(run_id, like, columns):
    """A run of the same trigger as an earlier one, in SQL that every release's table takes."""
    whose = "trigger_id, trigger_uid, trigger_name, space, worker_id, worker_name"
    columns = {"id": run_id, "scheduled_for": NOW, "manual": "false", "outcome": "'running'", "detail": "''"} | columns
    values = ", ".join(map(str, columns.values()))
    return f"INSERT INTO runs ({whose}, {', '.join(columns)}) SELECT {whose}, {values} FROM runs WHERE id = {like};"


def failing_names(tx):
    return {row.name for row in tx.execute(health.failing())}


@pytest.mark.parametrize("age", range(len(NEW_ROWS)), ids=RELEASES[: len(NEW_ROWS)])
async def test_runs_in_each_state_go_on(age, database_url):
    rows = [row for added in NEW_ROWS[: age + 1] for row in added]
    restore(database_url, reader(RELEASES[age], database_url)("host.sql"))
    restore(database_url, "".join(insert_run(100 + number, 1, row[0]) for number, row in enumerate(rows)))
    async with rigged(database_url) as rig:
        rig.clock.wall = NOW + 2
        assert [run.state for run in (await rig.runs())[-len(rows) :]] == [state for _, state, _ in rows]
        for ticket in TICKETS[age]:
            await rig.report(ticket)
        rig.start(key=KEY)
        await rig.step_for(4)
        assert [run.outcome for run in await rig.runs() if 100 <= run.id < 100 + len(rows)] == [row[2] for row in rows]


async def test_a_retry_of_0_3_0_keeps_its_hours_unless_it_follows_a_504(database_url):
    """The worker "books" has `retry_for="2h"`, and its trigger is paused."""
    restore(database_url, reader("format-2", database_url)("host.sql"))
    whose = "UPDATE runs SET trigger_id = r.id, worker_id = s.worker_id FROM resources r, schedules s"
    whose += " WHERE r.name = 'close' AND s.trigger_id = r.id AND runs.id >= 100;"
    waiting = {"started_at": NOW, "tries": 1, "retry_at": NOW + 1}
    statuses = (insert_run(number, 1, waiting | {"detail": f"'HTTP {number}.'"}) for number in (503, 504))
    restore(database_url, "".join(statuses) + whose + "UPDATE schedules SET paused_in_program = false;")
    async with rigged(database_url) as rig:
        rig.clock.wall = NOW + 3600
        rig.start(key=KEY)
        await rig.step_for(2)
        assert [run.outcome for run in await rig.runs() if run.id in (503, 504)] == ["accepted", "failed"]
        assert len(rig.calls) == 1


async def test_what_0_3_0_kept_for_a_report_and_for_a_freed_name_is_still_there(database_url):
    restore(database_url, reader("format-2", database_url)("host.sql"))
    its_id = "(SELECT id FROM resources WHERE name = 'poll')"
    freed = f"DELETE FROM schedules WHERE trigger_id = {its_id}; DELETE FROM resources WHERE name = 'poll';"
    restore(database_url, f"{freed} UPDATE pauses SET freed_at = {NOW};")
    async with rigged(database_url) as rig:
        rig.clock.wall = NOW + 60
        with rig.database.transaction() as tx:
            [awaiting] = tx.scalars(select(report_secrets.c.run_id))
            assert tx.scalar(select(runs.c.state).where(runs.c.id == awaiting)) == "working"
        await rig.add("poll", "* * * * *", form=STANDARD)
        assert (await rig.resume("poll")).names == ["poll"]


async def test_a_failure_that_a_fire_ended_in_0_3_0_does_not_come_back_when_work_beats_again(database_url):
    restore(database_url, reader("format-2", database_url)("host.sql"))
    began = {"scheduled_for": NOW - 600, "started_at": NOW - 600}
    failure = began | {"outcome": "'fault'", "finished_at": NOW - 590}
    remedy = {"manual": "true", "outcome": "'accepted'", "started_at": NOW - 300, "finished_at": NOW - 290}
    work = WORKING | {"ticket": f"'{digest('beating')}'", "beat_at": NOW}
    rows = (insert_run(100 + number, 1, row) for number, row in enumerate((failure, remedy, work)))
    whose = "UPDATE runs SET trigger_id = r.id, trigger_name = r.name, space = r.space FROM resources r"
    whose += " WHERE r.name = 'close' AND runs.id >= 100;"
    restore(database_url, "".join(rows) + whose)
    async with rigged(database_url) as rig:
        rig.clock.wall = NOW + 180
        await rig.database.write(reports.fail_unreported, 10)
        assert "close" in await rig.database.read(failing_names)
        await rig.beat("beating")
        assert "close" not in await rig.database.read(failing_names)

"""A database plans by statistics that a herd outdates at once. No plan may then compare each row with each other."""

import json

import pytest
from sqlalchemy import event, text

from benchmarks.seed import MIDNIGHT, seed
from pulumi_takoform.host.store.alerts import channels, outbox
from pulumi_takoform.host.store.runs import replicas, retention, tries
from pulumi_takoform.host.store.runs.call import CallResult
from pulumi_takoform.host.store.scheduling import claims
from pulumi_takoform.protocol import ACCEPTED, failed
from tests.support.api import STANDARD
from tests.support.rig import rigged

pytestmark = pytest.mark.anyio

TRIGGERS = 2000  # With a few hundred, a table has so few pages that reading all of it is the right plan.
CHANNEL = outbox.Subscription("channel", None, alert_after=0, remind_every=86_400)
STATISTICS = {
    "of no runs": (0, ""),
    "of another replica's runs": (2, "UPDATE runs SET replica = 'gone'; VACUUM FULL ANALYZE"),
    "of vacuumed empty tables": (0, "VACUUM ANALYZE"),
    "missing": (0, "DELETE FROM pg_statistic; UPDATE pg_class SET reltuples = -1, relpages = 0 WHERE oid > 16383"),
}


def rows_handled(node):
    each_loop = sum(count for name, count in node.items() if name == "Actual Rows" or name.startswith("Rows Removed"))
    return each_loop * node["Actual Loops"] + sum(map(rows_handled, node.get("Plans", [])))


def watch_plans(engine):
    """{statement: the most rows that a run of it has handled}, as the server tells it, cached plans included."""
    most = {}

    def note(notice):
        told = json.loads(notice.message_primary.partition("plan:")[2])
        most[told["Query Text"]] = max(most.get(told["Query Text"], 0), rows_handled(told["Plan"]))

    @event.listens_for(engine, "connect")
    def explain(connection, _record):
        connection.execute("LOAD 'auto_explain'")
        for setting in ("min_duration = 0", "analyze = on", "timing = off", "format = json", "level = notice"):
            connection.execute(f"SET auto_explain.log_{setting}")
        connection.commit()
        connection.add_notice_handler(note)

    engine.dispose()
    return most


async def alert(rig, replica):
    rig.clock.advance(20)
    if not await rig.database.write(channels.take_turn, CHANNEL, replica):
        return 0
    told = 0
    for topic in outbox.Topic:
        for digest in await rig.database.write(outbox.due_digests, CHANNEL, topic):
            await rig.database.write(channels.record_sent, CHANNEL, replica, digest)
            told += len(digest.ids)
    await rig.database.write(channels.end_turn, CHANNEL, replica)
    await rig.database.write(outbox.prune, TRIGGERS)
    return told


@pytest.mark.parametrize(("past_days", "statements"), STATISTICS.values(), ids=STATISTICS)
async def test_a_herd_that_fails_and_recovers_takes_work_in_step_with_its_size(postgres_url, past_days, statements):
    seed(postgres_url, ["http://worker"], TRIGGERS, past_days, "* * * * *", STANDARD)
    async with rigged(postgres_url) as rig:
        with rig.database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            for statement in filter(None, statements.split(";")):
                connection.execute(text(statement))
        most = watch_plans(rig.database.engine)
        rig.clock.advance_to("2027-01-04 23:50")
        replica = rig.start().scheduler.replica
        await rig.database.write(channels.register, [CHANNEL])
        for _ in range(12):  # A statement that comes often is prepared, and can keep the plan of a quiet time.
            await rig.step()
            await alert(rig, replica)

        told = []
        for minute, rig.verdict in enumerate((failed("down"), failed("down"), ACCEPTED)):
            await rig.step_at(f"2027-01-05 00:0{minute}")
            told.append(await alert(rig, replica))
            await rig.database.write(retention.trim, 1, 0, TRIGGERS)

    assert (len(rig.calls), told) == (3 * TRIGGERS, [TRIGGERS, 0, TRIGGERS])
    assert max(most.values()) >= TRIGGERS
    wasteful = [f"{rows} rows: {' '.join(sql.split())}" for sql, rows in most.items() if rows > 60 * TRIGGERS]
    assert not wasteful, "\n".join(wasteful)


async def test_on_sqlite_the_work_for_one_call_does_not_grow_with_those_that_are_queued(sqlite_url):
    seed(sqlite_url, ["http://worker"], TRIGGERS)
    executed = []

    def call_one(tx, call):
        executed.clear()
        assert tries.mark_sent(tx, "replica", [call.run_id]) == set()
        tries.mark_left(tx, "replica", [call.run_id])
        tries.record(tx, "replica", [CallResult(call, ACCEPTED, "http://worker", MIDNIGHT, MIDNIGHT)])
        return len(executed)

    async with rigged(sqlite_url) as rig:
        event.listen(
            rig.database.engine, "checkout", lambda c, *_: c.set_progress_handler(lambda: executed.append(1), 1)
        )
        rig.clock.advance_to("2027-01-05 00:00")
        await rig.database.write(replicas.heartbeat, "replica", [], stopping=False)
        instructions = []
        for queued in (1, TRIGGERS):
            taken = await rig.database.write(claims.claim, "replica", queued, [])
            instructions.append(await rig.database.write(call_one, taken.calls[0]))

    assert 0 < instructions[1] < 2 * instructions[0]

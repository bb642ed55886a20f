"""Which replicas are alive, and who is to call the runs of one that is not."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from sqlalchemy import delete, exists, select, update

from pulumi_takoform.cron.api import ZONE_RULES_VERSION
from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.host.store.db.schema import AWAITS_RETRY, IS_CALLING, replicas, runs, schedules
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.runs import calls, health
from pulumi_takoform.host.store.runs.calls import DELETED, WINDOW_CLOSED, Call
from pulumi_takoform.host.store.runs.health import EndedRun
from pulumi_takoform.protocol import Outcome

_INTERRUPTED = "The host died before it recorded a reply, and the call was not repeated. The work may have run."


def beat(tx: Transaction, replica: str, *, claiming: bool) -> tuple[bool, dict[str, int]]:
    """Say that `replica` is alive. Returns whether it was still counted as alive, and the others' beat counts."""
    state = {"beat_at": tx.now(), "zone_rules": ZONE_RULES_VERSION if claiming else None}
    mine = update(replicas).where(replicas.c.id == replica).values(beats=replicas.c.beats + 1, **state)
    counted = tx.execute(mine).rowcount == 1
    if not counted:
        tx.execute(replicas.insert().values(id=replica, beats=0, **state))
    others = tx.execute(select(replicas).where(replicas.c.id != replica))
    return counted, {other.id: other.beats for other in others}


def remove_silent(tx: Transaction, silent: Mapping[str, int]) -> None:
    """Stop counting these replicas as alive, unless their beat counts have moved since they were found silent."""
    for replica, beats in silent.items():
        tx.execute(delete(replicas).where(replicas.c.id == replica, replicas.c.beats == beats))


def leave(tx: Transaction, replica: str) -> None:
    tx.execute(delete(replicas).where(replicas.c.id == replica))


def release(tx: Transaction, replica: str, unsent: Sequence[Call]) -> None:
    """Leave runs with no call in flight to any other replica. One that no call has reached counts as never started."""
    retries = [call.run_id for call in unsent if call.tries]
    repeats = [call.run_id for call in unsent if not call.tries and call.repeated]
    uncalled = [call.run_id for call in unsent if not call.tries and not call.repeated]
    for ids, values in ((retries, {"retry_at": tx.now()}), (repeats, {}), (uncalled, {"started_at": None})):
        ours = tx.among(runs.c.id, ids) & (runs.c.replica == replica)
        tx.execute(update(runs).where(ours).values(replica=None, **values))


def take_over(tx: Transaction, replica: str, limit: int) -> tuple[list[Call], list[EndedRun]]:
    """Take up to `limit` runs that no living replica has. Returns those to call, and those that it is too late for."""
    orphaned = IS_CALLING & ~AWAITS_RETRY & ~exists().where(replicas.c.id == runs.c.replica)
    live = exists().where(schedules.c.trigger_id == runs.c.trigger_id).label("live")
    started = runs.c.started_at.is_not(None)
    found = select(runs.c.id, runs.c.scheduled_for, runs.c.manual, runs.c.retry_at, started.label("started"), live)
    rows = tx.execute(found.where(orphaned).limit(limit).with_for_update(skip_locked=True, of=runs)).all()
    if not rows:
        return [], []
    now = tx.now()
    taken, between_tries, endings = [], [], defaultdict[tuple[Outcome, str], list[int]](list)
    for row in rows:
        if row.retry_at is not None:
            between_tries.append(row.id)
        elif row.live and now < row.scheduled_for + WINDOW_SECONDS and not (row.manual and row.started):
            taken.append(row.id)
        elif row.started:
            endings[Outcome.INTERRUPTED, _INTERRUPTED].append(row.id)
        else:
            endings[Outcome.MISSED, WINDOW_CLOSED if row.live else DELETED].append(row.id)
    for (outcome, detail), ids in endings.items():
        values = {"outcome": outcome.value, "detail": detail, "finished_at": now}
        tx.execute(update(runs).where(tx.among(runs.c.id, ids)).values(values))
    tx.execute(update(runs).where(tx.among(runs.c.id, between_tries)).values(replica=None))
    tx.execute(update(runs).where(tx.among(runs.c.id, taken)).values(replica=replica, repeated=started))
    ended = health.record_ended(tx, tx.among(runs.c.id, [row.id for row in rows]), now)
    return calls.load(tx, tx.among(runs.c.id, taken)), ended


def calls_of(tx: Transaction, replica: str) -> list[Call]:
    """Return every call that the database expects `replica` to finish."""
    return calls.load(tx, IS_CALLING & (runs.c.replica == replica))

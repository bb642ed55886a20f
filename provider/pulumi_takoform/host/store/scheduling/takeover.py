"""Take over the runs that no living replica has."""

from collections.abc import Collection, Mapping
from typing import Any

from sqlalchemy import exists, select

from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.host.store.db.run_states import State
from pulumi_takoform.host.store.db.schema import CLOSES_AT, IS_CALLING, is_live, replicas, runs
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.runs import moves, repeats, tries
from pulumi_takoform.host.store.runs.call import NextTry, Taken
from pulumi_takoform.host.store.runs.moves import PerRun
from pulumi_takoform.host.store.runs.repeats import Ground
from pulumi_takoform.host.store.scheduling import waiting
from pulumi_takoform.protocol import Outcome, Verdict

_DIED = Verdict(Outcome.INTERRUPTED, "The host died before it recorded a reply. The work may have run.")
_ORPHANS = select(runs.c.id, runs.c.trigger_id, runs.c.state, runs.c.has_left).where(
    IS_CALLING, ~exists().where(replicas.c.id == runs.c.replica)
)


def take_over(tx: Transaction, replica: str, limit: int, exclude_worker_ids: Collection[int]) -> Taken:
    """Take up to `limit` such runs. A first try that is still on time is called, and any other run waits or ends."""
    tx.lock_runs()
    orphans = _ORPHANS.where(~tx.among(runs.c.worker_id, exclude_worker_ids)) if exclude_worker_ids else _ORPHANS
    rows = tx.execute(orphans.limit(limit).with_for_update(skip_locked=True, of=runs)).all()
    if not rows:
        return Taken([])
    now = tx.now()
    _judge_lost_calls(tx, {row.id: row.has_left for row in rows if row.state == State.SENT}, now)
    queued = tx.among(runs.c.id, [row.id for row in rows if row.state == State.QUEUED])
    on_time = (runs.c.tries == 0) & (runs.c.scheduled_for > now - WINDOW_SECONDS) & (now < CLOSES_AT)
    on_time &= is_live(runs.c.trigger_id)
    moves.wait(tx, queued & ~on_time, retry_at=now)
    taken = moves.queue(tx, queued & on_time, replica)
    waiting.end_hopeless(tx, {row.trigger_id for row in rows})
    return Taken(tries.load(tx, tx.among(runs.c.id, taken)), more=len(rows) == limit)


def _judge_lost_calls(tx: Transaction, has_left: Mapping[int, bool], now: float) -> None:
    """Count each call that was marked as sent as a try, and repeat it only if the rules allow."""
    repeated: list[tuple[Any, ...]] = []
    for call in tries.load(tx, tx.among(runs.c.id, has_left)):
        ground = Ground.RETRIES if has_left[call.run_id] or call.manual else Ground.ALLOWED
        if next_try := repeats.plan(call, _DIED, ground, call.first_try_at or now, now)[1]:
            repeated.append((call.run_id, *(next_try._replace(retry_at=now) if ground is Ground.ALLOWED else next_try)))
    lost: dict[str, Any] = {"detail": _DIED.detail, "tries": runs.c.tries + 1, "status": None, "request_id": None}
    again = {row[0] for row in repeated}
    moves.wait(tx, tx.among(runs.c.id, again), PerRun(NextTry._fields, repeated), **lost)
    moves.finish(
        tx, tx.among(runs.c.id, has_left.keys() - again), None, outcome=_DIED.outcome.value, finished_at=now, **lost
    )

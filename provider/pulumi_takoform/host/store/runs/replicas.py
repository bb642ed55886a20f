"""Which replicas are alive, and who is to call the runs of one that is not."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, exists, select, update

from pulumi_takoform.cron.api import ZONE_RULES_VERSION
from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.host.store.db.run_states import State
from pulumi_takoform.host.store.db.schema import IS_CALLING, replicas, runs, schedules
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.runs import calls, moves
from pulumi_takoform.host.store.runs.calls import DELETED, WINDOW_CLOSED, Call, Taken
from pulumi_takoform.host.store.workers import key_holders
from pulumi_takoform.host.store.workers.key_holders import KeyShortfall
from pulumi_takoform.protocol import Outcome

_INTERRUPTED = "The host died before it recorded a reply, and the call was not repeated. The work may have run."


class Heartbeat(NamedTuple):
    """What a replica learns at its heartbeat."""

    was_counted: bool
    """Whether it was still counted as alive."""
    others: dict[str, int]
    """The other replicas' heartbeat counts."""
    has_successor: bool
    """Whether another replica is in service: it is not stopping, and has the right key."""
    key_shortfall: KeyShortfall


def heartbeat(tx: Transaction, replica: str, *, stopping: bool) -> Heartbeat:
    """Say that `replica` is alive, and look at the others."""
    others = tx.execute(select(replicas).where(replicas.c.id != replica)).all()
    shortfall = key_holders.shortfall(tx, (other.key_ids or () for other in others))
    # Only a replica in service says which zone rules it has, or the others would leave every zoned trigger to it.
    zone_rules = None if stopping or shortfall.has_wrong_key else ZONE_RULES_VERSION
    state = {"beat_at": tx.now(), "zone_rules": zone_rules, "key_ids": sorted(tx.keys.ids)}
    mine = update(replicas).where(replicas.c.id == replica).values(beats=replicas.c.beats + 1, **state)
    counted = tx.execute(mine).rowcount == 1
    if not counted:
        tx.execute(replicas.insert().values(id=replica, beats=0, **state))
    has_successor = any(other.zone_rules for other in others)
    return Heartbeat(counted, {other.id: other.beats for other in others}, has_successor, shortfall)


def remove_silent(tx: Transaction, silent: Mapping[str, int]) -> None:
    """Stop counting these replicas as alive, unless their heartbeat counts have moved since they were found silent."""
    for replica, beats in silent.items():
        tx.execute(delete(replicas).where(replicas.c.id == replica, replicas.c.beats == beats))


def leave(tx: Transaction, replica: str) -> None:
    tx.execute(delete(replicas).where(replicas.c.id == replica))


def release(tx: Transaction, replica: str, unsent: Sequence[Call]) -> None:
    """Leave runs with no call in flight to any other replica. One that no call has reached counts as never started."""

    def ours(ids: Collection[int]) -> ColumnElement[bool]:
        return tx.among(runs.c.id, ids) & (runs.c.replica == replica)

    moves.wait(tx, ours([call.run_id for call in unsent if call.tries]), retry_at=tx.now())
    moves.queue(tx, ours([call.run_id for call in unsent if call.repeated]), None)
    moves.queue(tx, ours([call.run_id for call in unsent]), None, started_at=None)


def take_over(tx: Transaction, replica: str, limit: int, exclude_worker_ids: Collection[int]) -> Taken:
    """Take up to `limit` runs that no living replica has, and end those that it is too late for."""
    orphaned = IS_CALLING & ~exists().where(replicas.c.id == runs.c.replica)
    if exclude_worker_ids:
        orphaned &= ~tx.among(runs.c.worker_id, exclude_worker_ids)
    live = exists().where(schedules.c.trigger_id == runs.c.trigger_id).label("live")
    started = runs.c.started_at.is_not(None)
    found = select(runs.c.id, runs.c.scheduled_for, runs.c.manual, runs.c.state, runs.c.tries, started.label("started"))
    found = found.add_columns(live).where(orphaned).limit(limit)
    rows = tx.execute(found.with_for_update(skip_locked=True, of=runs)).all()
    if not rows:
        return Taken([])
    now = tx.now()
    taken, between_tries, endings = [], [], defaultdict[tuple[Outcome, str], list[int]](list)
    for row in rows:
        if row.state == State.QUEUED and row.tries:
            between_tries.append(row.id)
        elif row.live and now < row.scheduled_for + WINDOW_SECONDS and not (row.manual and row.started):
            taken.append(row.id)
        elif row.started:
            endings[Outcome.INTERRUPTED, _INTERRUPTED].append(row.id)
        else:
            endings[Outcome.MISSED, WINDOW_CLOSED if row.live else DELETED].append(row.id)
    for (outcome, detail), ids in endings.items():
        moves.end(tx, tx.among(runs.c.id, ids), outcome, detail)
    moves.wait(tx, tx.among(runs.c.id, between_tries), retry_at=now)
    moves.queue(tx, tx.among(runs.c.id, taken), replica, repeated=started)
    return Taken(calls.load(tx, tx.among(runs.c.id, taken)), more=len(rows) == limit)


def calls_of(tx: Transaction, replica: str) -> list[Call]:
    """Return every call that the database expects `replica` to finish."""
    return calls.load(tx, IS_CALLING & (runs.c.replica == replica))

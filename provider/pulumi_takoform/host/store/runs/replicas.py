"""Which replicas are alive, and who is to call the runs of one that is not."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import delete, exists, select, update

from pulumi_takoform.cron.api import ZONE_RULES_VERSION
from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.host.store.db.schema import AWAITS_RETRY, IS_CALLING, replicas, runs, schedules
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.runs import calls, health
from pulumi_takoform.host.store.runs.calls import DELETED, WINDOW_CLOSED, Call
from pulumi_takoform.host.store.runs.health import EndedRun
from pulumi_takoform.host.store.workers import key_holders
from pulumi_takoform.host.store.workers.key_holders import KeyShortfall
from pulumi_takoform.protocol import Outcome

_INTERRUPTED = "The host died before it recorded a reply, and the call was not repeated. The work may have run."


class Beat(NamedTuple):
    """What a replica learns when it beats."""

    was_counted: bool
    """Whether it was still counted as alive."""
    others: dict[str, int]
    """The other replicas' beat counts."""
    has_successor: bool
    """Whether another replica is in service: it is not stopping, and has the right key."""
    key_shortfall: KeyShortfall


def beat(tx: Transaction, replica: str, *, stopping: bool) -> Beat:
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
    return Beat(counted, {other.id: other.beats for other in others}, has_successor, shortfall)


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


def take_over(
    tx: Transaction, replica: str, limit: int, but_not_for: Collection[int]
) -> tuple[list[Call], list[EndedRun]]:
    """Take up to `limit` runs that no living replica has. Returns those to call, and those that it is too late for.

    The runs of the workers with the ids `but_not_for` are left.
    """
    orphaned = IS_CALLING & ~AWAITS_RETRY & ~exists().where(replicas.c.id == runs.c.replica)
    if but_not_for:
        orphaned &= ~tx.among(runs.c.worker_id, but_not_for)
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

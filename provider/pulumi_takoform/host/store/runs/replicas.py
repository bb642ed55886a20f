"""Which replicas are alive."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy import delete, select, update

from pulumi_takoform.cron.api import ZONE_RULES_VERSION
from pulumi_takoform.host.store.db.schema import replicas
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.runs import tries
from pulumi_takoform.host.store.workers import key_holders
from pulumi_takoform.host.store.workers.key_holders import KeyShortfall


class Heartbeat(NamedTuple):
    """What a replica learns at its heartbeat."""

    was_counted: bool
    """Whether it was still counted as alive."""
    others: dict[str, int]
    """The other replicas' heartbeat counts."""
    has_successor: bool
    """Whether another replica is in service: it is not stopping, and has the right key."""
    key_shortfall: KeyShortfall


def heartbeat(tx: Transaction, replica: str, calls_that_left: Collection[int], *, stopping: bool) -> Heartbeat:
    """Say that `replica` is alive and which of its calls have left, and look at the others."""
    others = tx.execute(select(replicas).where(replicas.c.id != replica)).all()
    shortfall = key_holders.shortfall(tx, (other.key_ids or () for other in others))
    # Only a replica in service says which zone rules it has, or the others would leave every zoned trigger to it.
    zone_rules = None if stopping or shortfall.has_wrong_key else ZONE_RULES_VERSION
    state = {"beat_at": tx.now(), "zone_rules": zone_rules, "key_ids": sorted(tx.keys.ids)}
    mine = update(replicas).where(replicas.c.id == replica).values(beats=replicas.c.beats + 1, **state)
    counted = tx.execute(mine).rowcount == 1
    if not counted:
        tx.execute(replicas.insert().values(id=replica, beats=0, **state))
    tries.mark_left(tx, replica, calls_that_left)
    has_successor = any(other.zone_rules for other in others)
    return Heartbeat(counted, {other.id: other.beats for other in others}, has_successor, shortfall)


def remove_silent(tx: Transaction, silent: Mapping[str, int]) -> None:
    """Stop counting these replicas as alive, unless their heartbeat counts have moved since they were found silent."""
    for replica, beats in silent.items():
        tx.execute(delete(replicas).where(replicas.c.id == replica, replicas.c.beats == beats))


def leave(tx: Transaction, replica: str) -> None:
    tx.execute(delete(replicas).where(replicas.c.id == replica))

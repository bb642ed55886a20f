"""The workers whose last call got a reply. It is stored so that every replica knows them, also after a restart."""

from collections.abc import Collection, Mapping

from sqlalchemy import delete, exists, select

from pulumi_takoform.host.store.db.schema import answering, resources
from pulumi_takoform.host.store.db.transaction import Transaction


def among(tx: Transaction, worker_ids: Collection[int]) -> set[int]:
    """Return those of these workers that are answering."""
    return set(tx.scalars(select(answering.c.worker_id).where(tx.among(answering.c.worker_id, worker_ids))))


def record(tx: Transaction, replied: Mapping[int, bool]) -> None:
    """Store, by worker id, whether the last call got a reply."""
    if silent := [worker_id for worker_id, answered in replied.items() if not answered]:
        tx.execute(delete(answering).where(tx.among(answering.c.worker_id, silent)))
    if ids := [worker_id for worker_id, answered in replied.items() if answered]:
        workers = select(resources.c.id).where(tx.among(resources.c.id, ids)).order_by(resources.c.id)
        tx.execute(tx.insert(answering).from_select(["worker_id"], workers).on_conflict_do_nothing())


def prune(tx: Transaction) -> None:
    """Forget the workers that have been deleted."""
    tx.execute(delete(answering).where(~exists().where(resources.c.id == answering.c.worker_id)))

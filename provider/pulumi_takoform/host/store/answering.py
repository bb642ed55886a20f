"""The workers whose last call got a reply. It is stored, so that every replica knows them, also after a restart."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, delete, exists, select

from pulumi_takoform.host.store import backends
from pulumi_takoform.host.store.tables import answering, resources


def among(connection: Connection, worker_ids: Sequence[int]) -> set[int]:
    return set(connection.scalars(select(answering.c.worker_id).where(answering.c.worker_id.in_(worker_ids))))


def note(connection: Connection, replied: Mapping[int, bool]) -> None:
    if silent := [worker_id for worker_id, answered in replied.items() if not answered]:
        connection.execute(delete(answering).where(answering.c.worker_id.in_(silent)))
    if len(silent) < len(replied):
        ids = [worker_id for worker_id, answered in replied.items() if answered]
        workers = select(resources.c.id).where(resources.c.id.in_(ids)).order_by(resources.c.id)
        insert = backends.insert(connection, answering).from_select(["worker_id"], workers)
        connection.execute(insert.on_conflict_do_nothing())


def prune(connection: Connection) -> None:
    connection.execute(delete(answering).where(~exists().where(resources.c.id == answering.c.worker_id)))

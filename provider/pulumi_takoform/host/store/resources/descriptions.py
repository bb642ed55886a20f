"""Describe a stored resource for the record of changes."""

import json
from typing import Any, NamedTuple

from sqlalchemy import select

from pulumi_takoform.form.specs import DEFAULT_TIMEOUT_SECONDS
from pulumi_takoform.host.store.change_log import Fields, Subject
from pulumi_takoform.host.store.db.schema import resources, schedules, workers
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.resources import owners
from pulumi_takoform.text import duration

_RESOURCES = (
    select(resources, workers.c.name.label("worker"), schedules.c.paused_in_program, schedules.c.catch_up)
    .outerjoin_from(resources, schedules, schedules.c.trigger_id == resources.c.id)
    .outerjoin(workers, workers.c.id == schedules.c.worker_id)
)


class Description(NamedTuple):
    subject: Subject
    fields: Fields


def describe(tx: Transaction, resource_id: int) -> Description:
    row = tx.execute(_RESOURCES.where(resources.c.id == resource_id)).one()
    spec, owner = json.loads(row.spec), owners.parse(row.owner)
    fields: dict[str, str | None]
    if row.worker is None:
        fields = _of_worker(spec)
    else:
        fields = {"cron": spec["cron"], "timezone": spec.get("timezone"), "worker": row.worker}
        fields["paused"] = "true" if row.paused_in_program else None
        fields["catch_up"] = duration(row.catch_up) if row.catch_up else None
    fields["stack"] = f"{owner.project}/{owner.stack}" if owner else None
    return Description(Subject(row.space, row.name, row.worker), fields)


def _of_worker(spec: dict[str, Any]) -> dict[str, str | None]:
    timeout = {"timeout_seconds": str(spec.get("timeoutSeconds", DEFAULT_TIMEOUT_SECONDS))}
    if "url" in spec:
        return {"url": spec["url"], "method": spec.get("method", "POST"), "expect": spec.get("expect"), **timeout}
    versions = spec["versions"]
    return {
        "url": ", ".join(version["url"] for version in versions),
        "weights": ", ".join(str(version["weight"]) for version in versions) if len(versions) > 1 else None,
        "handlers": "; ".join(dict.fromkeys(", ".join(version["handlers"]) for version in versions)),
        **timeout,
    }

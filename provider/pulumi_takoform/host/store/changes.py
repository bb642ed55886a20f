"""Create, update and delete a resource, with every rule that depends on what else is stored.

A trigger's change holds its worker's row shared, and a worker's change holds it exclusively. So of a trigger being
made and its worker losing `scheduled`, the second sees the first, on any replica.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError
from sqlalchemy import Connection, Row, delete, select, update

from pulumi_takoform.form.gate import gate_problem, in_use_problem
from pulumi_takoform.form.problems import summary_of
from pulumi_takoform.form.specs import (
    STANDARD_TRIGGER_FORM,
    TRIGGER_FORM,
    WORKER_FORM,
    ZONED_FORM,
    StandardTriggerSpec,
    TriggerSpec,
    WorkerSpec,
    ZonedSpec,
)
from pulumi_takoform.host.errors import ApiError, invalid_spec, not_found
from pulumi_takoform.host.store import backends, health, operations, owners, pauses, schedules, succession
from pulumi_takoform.host.store.clock import Clock
from pulumi_takoform.host.store.matches import Timing
from pulumi_takoform.host.store.operations import Intent
from pulumi_takoform.host.store.tables import resources
from pulumi_takoform.text import quote

SPECS: dict[str, type[TriggerSpec | WorkerSpec]] = {
    TRIGGER_FORM: TriggerSpec,
    STANDARD_TRIGGER_FORM: StandardTriggerSpec,
    ZONED_FORM: ZonedSpec,
    WORKER_FORM: WorkerSpec,
}
Document = dict[str, Any]


@dataclass(frozen=True)
class Changes:
    """Each method is one transaction, and returns the finished Operation."""

    clock: Clock
    url_problem: Callable[[str], str | None]
    """Why this host will not call a URL."""

    def create(
        self, connection: Connection, intent: Intent, form: str, space: str, name: str, raw: Document
    ) -> Document:
        operation, new = operations.begin(connection, intent, self.clock.read(connection))
        if not new:
            return operation
        spec = self.valid_spec(form, raw)
        worker_id = _gated_worker(connection, space, spec) if isinstance(spec, TriggerSpec) else None
        identity = {"uid": intent.resource_uid, "form": form, "space": space, "name": name}
        row = backends.insert(connection, resources).values(identity | _revision(intent, operation, spec))
        made = connection.scalar(row.on_conflict_do_nothing().returning(resources.c.id))
        if made is None:
            raise ApiError("name_conflict", f"The name {quote(name)} is taken in space {quote(space)}.")
        if isinstance(spec, TriggerSpec) and worker_id is not None:
            now = self.clock.read(connection)
            due_at = succession.inherit_match(connection, intent.owner, space, name, now) if intent.owner else None
            schedules.add(connection, made, worker_id, _timing(raw), now, due_at)
            health.name_taken(connection, space, name, now)
            pauses.name_taken(connection, space, name, now)
        return operation

    def swap(
        self,
        connection: Connection,
        intent: Intent,
        form: str,
        space: str,
        name: str,
        raw: Document,
        old: tuple[str, int],
    ) -> Document:
        """Create a trigger in the place of the `old` uid, at that generation.

        The new one takes over the old one's row, so the rule of one run a match holds across both.
        """
        operation, new = operations.begin(connection, intent, self.clock.read(connection))
        if not new:
            return operation
        spec = self.valid_spec(form, raw)
        if not isinstance(spec, TriggerSpec):
            raise invalid_spec("Only a trigger can take the place of another.")
        worker_id = _gated_worker(connection, space, spec)
        named = select(resources).where(resources.c.uid == old[0], resources.c.space == space, resources.c.name == name)
        current = connection.execute(named.where(resources.c.form != WORKER_FORM).with_for_update()).first()
        if current is None:
            raise not_found(f"Space {quote(space)} has no trigger {quote(name)} with the uid that is to be replaced.")
        if current.generation != old[1]:
            raise ApiError("generation_conflict", f"{quote(name)} is at generation {current.generation}.")
        successor = {"uid": intent.resource_uid, "form": form, "owner": None} | _revision(intent, operation, spec)
        connection.execute(update(resources).where(resources.c.id == current.id).values(successor))
        schedules.move(connection, self.clock, current.id, worker_id, _timing(raw))
        return operation

    def update(self, connection: Connection, intent: Intent, raw: Document) -> Document:
        operation, new = operations.begin(connection, intent, self.clock.read(connection))
        if not new:
            return operation
        current = _locked(connection, intent)
        spec = self.valid_spec(current.form, raw)
        if isinstance(spec, TriggerSpec):
            old = json.loads(current.spec)  # Not validated, so that a schedule which no longer passes can be mended.
            if raw["worker"] != old["worker"]:
                raise invalid_spec("worker: a trigger's worker cannot change. Delete the trigger, and make another.")
            if _timing(raw) != _timing(old):
                schedules.edit(connection, self.clock, current.id, _timing(raw))
        elif gate_problem(current.name, spec.handlers):
            _refuse_if_in_use(connection, current, 'drop its "scheduled" handler')
        connection.execute(
            update(resources).where(resources.c.id == current.id).values(_revision(intent, operation, spec))
        )
        return operation

    def delete(self, connection: Connection, intent: Intent) -> Document:
        operation, new = operations.begin(connection, intent, self.clock.read(connection))
        if not new:
            return operation
        current = _locked(connection, intent)
        if current.form != WORKER_FORM:
            next_at = schedules.remove(connection, self.clock, current.id)
            now = self.clock.read(connection)
            if owner := owners.parse(current.owner):
                succession.remember(connection, owner, current.space, current.name, next_at, now)
            health.name_freed(connection, current.space, current.name, now)
            pauses.name_freed(connection, current.space, current.name, now)
        else:
            _refuse_if_in_use(connection, current, "be deleted")
        connection.execute(delete(resources).where(resources.c.id == current.id))
        return operation

    def valid_spec(self, form: str, raw: Document) -> TriggerSpec | WorkerSpec:
        """The rules that depend on nothing stored."""
        if form not in SPECS:
            raise ApiError("unsupported_form", f"This host serves only {', '.join(SPECS)}.")
        try:
            spec = SPECS[form].model_validate(raw)
        except ValidationError as error:
            raise invalid_spec(summary_of(error)) from None
        for version in spec.versions if isinstance(spec, WorkerSpec) else ():
            if problem := self.url_problem(version.url):
                raise invalid_spec(f"url {quote(version.url)}: {problem}")
        return spec


def _timing(spec: Document) -> Timing:
    return Timing(spec["cron"], spec.get("timezone"))


def _revision(intent: Intent, operation: Document, spec: TriggerSpec | WorkerSpec) -> Document:
    stored = spec.model_dump_json(by_alias=True, exclude_unset=True)
    return {
        "generation": operation["generation"],
        "spec": stored,
        "last_operation": operation["id"],
        **owners.recorded_by(intent),
    }


def _locked(connection: Connection, intent: Intent) -> Row[Any]:
    current = connection.execute(
        select(resources).where(resources.c.uid == intent.resource_uid).with_for_update()
    ).first()
    if current is None:
        raise not_found("There is no such resource.")
    owners.refuse_a_stranger(current, intent)
    if current.generation != intent.generation - 1:
        raise ApiError("generation_conflict", f"{quote(current.name)} is at generation {current.generation}.")
    return current


def _gated_worker(connection: Connection, space: str, spec: TriggerSpec) -> int:
    uid = spec.worker.resource_uid
    wanted = select(resources).where(
        resources.c.uid == uid, resources.c.space == space, resources.c.form == WORKER_FORM
    )
    worker = connection.execute(wanted.with_for_update(read=True)).first()
    if worker is None:
        raise invalid_spec(f"worker: space {quote(space)} has no HttpWorker with the uid {quote(uid)}.")
    if problem := gate_problem(worker.name, WorkerSpec.model_validate_json(worker.spec).handlers):
        raise invalid_spec(problem)
    return int(worker.id)


def _refuse_if_in_use(connection: Connection, worker: Row[Any], change: str) -> None:
    if calling := owners.attached_to(connection, worker.id):
        raise ApiError("dependency_conflict", in_use_problem(worker.name, change, calling))

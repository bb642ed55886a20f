"""Create, update and delete a resource, with every rule that depends on what else is stored.

A trigger's change holds its worker's row shared, and a worker's change holds it exclusively. So of a trigger being
made and its worker losing `scheduled`, the second sees the first, on any replica.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import ValidationError
from sqlalchemy import Row, delete, select, update
from sqlalchemy.exc import IntegrityError

from pulumi_takoform.form.addresses import service_of
from pulumi_takoform.form.gate import gate_problem, in_use_problem
from pulumi_takoform.form.problems import summary_of
from pulumi_takoform.form.specs import (
    CALENDAR_FORM,
    STANDARD_TRIGGER_FORM,
    TRIGGER_FORM,
    WORKER_SPECS,
    ZONED_FORM,
    AnyWorkerSpec,
    CalendarSpec,
    StandardTriggerSpec,
    TriggerSpec,
    ZonedSpec,
)
from pulumi_takoform.host.errors import ApiError, invalid_spec, not_found
from pulumi_takoform.host.store import change_log
from pulumi_takoform.host.store.change_log import Action, Fields
from pulumi_takoform.host.store.db.schema import resources
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.resources import operations, owners, worker_settings
from pulumi_takoform.host.store.resources.descriptions import describe
from pulumi_takoform.host.store.resources.operations import ChangeRequest
from pulumi_takoform.host.store.scheduling import schedules, succession
from pulumi_takoform.host.store.scheduling.matches import Timing
from pulumi_takoform.host.store.scheduling.schedules import Declared
from pulumi_takoform.text import quote

SPECS: dict[str, type[TriggerSpec | AnyWorkerSpec]] = {
    TRIGGER_FORM: TriggerSpec,
    STANDARD_TRIGGER_FORM: StandardTriggerSpec,
    ZONED_FORM: ZonedSpec,
    CALENDAR_FORM: CalendarSpec,
    **WORKER_SPECS,
}
Document = dict[str, Any]


class NewResource(NamedTuple):
    form: str
    space: str
    name: str
    spec: Document


@dataclass(frozen=True)
class Changes:
    """Each change is one transaction, and returns the finished Operation. A repeated request gets the first one's."""

    url_problem: Callable[[str], str | None]
    """Says why this host will not call a URL."""

    def create(self, tx: Transaction, request: ChangeRequest, new: NewResource) -> Document:
        operation, is_first = operations.begin(tx, request)
        if not is_first:
            return operation
        spec = self.valid_spec(new.form, new.spec)
        worker_id = _lock_fit_worker(tx, new.space, spec) if isinstance(spec, TriggerSpec) else None
        identity: Document = {"uid": request.resource_uid, "form": new.form, "space": new.space, "name": new.name}
        predecessor = None
        if worker_id is not None:
            predecessor = succession.take_predecessor(tx, request.owner, request.spaces, new.space, new.name)
            identity |= {"id": predecessor.trigger_id} if predecessor else {}
        row = tx.insert(resources).values(identity | _changed_columns(request, operation, spec))
        if (made := tx.scalar(row.on_conflict_do_nothing().returning(resources.c.id))) is None:
            raise _name_taken(new)
        if worker_id is not None:
            declared, now = _declared(request, new.spec), tx.now()
            schedules.add(tx, made, worker_id, declared, now)
            if predecessor:
                succession.follow(tx, made, predecessor.space, predecessor.name, predecessor.deleted_at)
            if predecessor and not declared.paused:
                succession.inherit_matches(tx, predecessor, declared.timing, now)
            succession.report_passed_over(tx, request.owner, request.spaces, made)
        _log(tx, request, "created", made, {})
        return operation

    def swap(
        self, tx: Transaction, request: ChangeRequest, new: NewResource, old_uid: str, old_generation: int
    ) -> Document:
        """Create a trigger in the place of an old one, whatever its name and space.

        The new one takes over the old one's row, so it keeps all that goes by its id, and the rule of one run a match
        holds across both.
        """
        operation, is_first = operations.begin(tx, request)
        if not is_first:
            return operation
        spec = self.valid_spec(new.form, new.spec)
        if not isinstance(spec, TriggerSpec):
            raise invalid_spec("Only a trigger can take the place of another.")
        worker_id = _lock_fit_worker(tx, new.space, spec)
        old = _lock(tx, old_uid)
        if old is None or old.form in WORKER_SPECS or (request.spaces is not None and old.space not in request.spaces):
            raise not_found("There is no trigger with the uid to be replaced.")
        _require_generation(old, old_generation)
        before = describe(tx, old.id).fields
        identity = {"uid": request.resource_uid, "form": new.form, "space": new.space, "name": new.name}
        successor = identity | {"owner": None, "program_name": None} | _changed_columns(request, operation, spec)
        schedules.edit(tx, old.id, _declared(request, new.spec), worker_id)
        try:
            tx.execute(update(resources).where(resources.c.id == old.id).values(successor))
        except IntegrityError:
            raise _name_taken(new) from None
        succession.follow(tx, old.id, old.space, old.name, tx.now())
        subject, after = describe(tx, old.id)
        before, after = (
            {**before, "name": old.name, "space": old.space},
            {**after, "name": new.name, "space": new.space},
        )
        change_log.record(tx, request.asked_by, "replaced", subject, before, after)
        return operation

    def update(self, tx: Transaction, request: ChangeRequest, raw: Document) -> Document:
        operation, is_first = operations.begin(tx, request)
        if not is_first:
            return operation
        current = _lock_for_change(tx, request)
        spec, before = self.valid_spec(current.form, raw), describe(tx, current.id).fields
        if isinstance(spec, TriggerSpec):
            old = json.loads(current.spec)  # Not validated, so that a schedule which no longer passes can be mended.
            if raw["worker"] != old["worker"]:
                raise invalid_spec("worker: a trigger's worker cannot change. Delete the trigger, and make another.")
            stored = schedules.declared_for(tx, current.id)
            if (declared := _declared(request, raw, stored)) != stored:
                schedules.edit(tx, current.id, declared)
            if request.adopts:
                succession.report_passed_over(tx, request.owner, request.spaces, current.id)
        else:
            if gate_problem(current.name, spec.handlers):
                _refuse_if_in_use(tx, current, 'drop its "scheduled" handler')
            worker_settings.unbind_dropped_urls(tx, current.id, {version.url for version in spec.versions})
        tx.execute(
            update(resources).where(resources.c.id == current.id).values(_changed_columns(request, operation, spec))
        )
        _log(tx, request, "edited", current.id, before)
        return operation

    def delete(self, tx: Transaction, request: ChangeRequest) -> Document:
        operation, is_first = operations.begin(tx, request)
        if not is_first:
            return operation
        current = _lock_for_change(tx, request)
        change_log.record(tx, request.asked_by, "deleted", *describe(tx, current.id), {})
        if current.form in WORKER_SPECS:
            _refuse_if_in_use(tx, current, "be deleted")
        else:
            succession.remember(
                tx, current, owners.parse(current.owner), request.owner, awaited=request.awaits_successor
            )
        tx.execute(delete(resources).where(resources.c.id == current.id))
        return operation

    def valid_spec(self, form: str, raw: Document) -> TriggerSpec | AnyWorkerSpec:
        """Parse a spec, and refuse it by the rules that depend on nothing stored."""
        if form not in SPECS:
            raise ApiError("unsupported_form", f"This host serves only {', '.join(SPECS)}.")
        try:
            spec = SPECS[form].model_validate(raw)
        except ValidationError as error:
            raise invalid_spec(summary_of(error)) from None
        for version in spec.versions if isinstance(spec, AnyWorkerSpec) else ():
            if problem := self.url_problem(version.url):
                raise invalid_spec(f"url {quote(version.url)}: {problem}")
        return spec


def _log(tx: Transaction, request: ChangeRequest, action: Action, resource_id: int, before: Fields) -> None:
    subject, after = describe(tx, resource_id)
    change_log.record(tx, request.asked_by, action, subject, before, after)


def _declared(request: ChangeRequest, spec: Document, stored: Declared | None = None) -> Declared:
    """Return a trigger's schedule. What an update's request does not say stays as it is `stored`."""
    timing = Timing(spec["cron"], spec.get("timezone"))
    if request.catch_up and timing.zone is None:
        raise invalid_spec("catch_up: only a TimezoneSchedule has it. A WorkerCronTrigger skips a missed window.")
    _, paused, catch_up = stored or Declared(timing)
    return Declared(
        timing,
        paused if request.paused is None else request.paused,
        catch_up if request.catch_up is None else request.catch_up or None,
    )


def _name_taken(new: NewResource) -> ApiError:
    return ApiError("name_conflict", f"The name {quote(new.name)} is taken in space {quote(new.space)}.")


def _changed_columns(request: ChangeRequest, operation: Document, spec: TriggerSpec | AnyWorkerSpec) -> Document:
    """Return what a create or an update stores. One that names no owner leaves the recorded one."""
    columns = {
        "generation": operation["generation"],
        "spec": spec.model_dump_json(by_alias=True, exclude_unset=True),
        "last_operation": operation["id"],
    }
    if request.owner:
        columns["owner"] = request.owner.model_dump_json()
    if request.owner and (request.owner.program_name or request.adopts):
        columns["program_name"] = request.owner.program_name or None
    if not isinstance(spec, TriggerSpec):
        columns["service"] = service_of(max(spec.versions, key=lambda version: version.weight).url)
    return columns


def _lock(tx: Transaction, uid: str) -> Row[Any] | None:
    return tx.execute(select(resources).where(resources.c.uid == uid).with_for_update()).first()


def _lock_for_change(tx: Transaction, request: ChangeRequest) -> Row[Any]:
    """Lock the resource, and refuse unless it has the owner and the generation that the request expects."""
    if (current := _lock(tx, request.resource_uid)) is None:
        raise not_found("There is no such resource.")
    if not request.adopts:
        owners.require_owner(current, request.owner)
    _require_generation(current, request.generation - 1)
    return current


def _require_generation(resource: Row[Any], expected: int) -> None:
    if resource.generation != expected:
        raise ApiError("generation_conflict", f"{quote(resource.name)} is at generation {resource.generation}.")


def _lock_fit_worker(tx: Transaction, space: str, spec: TriggerSpec) -> int:
    """Hold a trigger's worker against changes, and return its id. Refuses one with no `scheduled` handler."""
    uid = spec.worker.resource_uid
    wanted = select(resources).where(
        resources.c.uid == uid, resources.c.space == space, resources.c.form.in_(WORKER_SPECS)
    )
    worker = tx.execute(wanted.with_for_update(read=True)).first()
    if worker is None:
        raise invalid_spec(f"worker: space {quote(space)} has no worker with the uid {quote(uid)}.")
    if problem := gate_problem(worker.name, WORKER_SPECS[worker.form].model_validate_json(worker.spec).handlers):
        raise invalid_spec(problem)
    return int(worker.id)


def _refuse_if_in_use(tx: Transaction, worker: Row[Any], change: str) -> None:
    if calling := owners.attached_to(tx, worker.id):
        raise ApiError("dependency_conflict", in_use_problem(worker.name, change, calling))

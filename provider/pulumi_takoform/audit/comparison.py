"""Find where a stack's state and the embedded host disagree. Nothing here changes the host."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from pulumi_takoform.audit.export import ExportedResource, StackExport
from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.client.port import Attachment, Resource
from pulumi_takoform.client.v2.host import V2Host
from pulumi_takoform.client.v2.inventory import Inventory, OwnedResource
from pulumi_takoform.cron.api import describe_stored
from pulumi_takoform.provisioning.kinds.base import ResourceKind
from pulumi_takoform.provisioning.kinds.endpoint import HttpEndpointKind
from pulumi_takoform.provisioning.kinds.timezone_schedule import TimezoneScheduleKind
from pulumi_takoform.provisioning.kinds.trigger import WorkerCronTriggerKind
from pulumi_takoform.provisioning.kinds.worker import HttpWorkerKind
from pulumi_takoform.provisioning.locating import is_another_host
from pulumi_takoform.provisioning.stored import State
from pulumi_takoform.text import quote

_READS_AT_ONCE = 8
_KINDS: tuple[ResourceKind[Any], ...] = (
    WorkerCronTriggerKind(),
    TimezoneScheduleKind(),
    HttpWorkerKind(),
    HttpEndpointKind(),
)


@dataclass(frozen=True)
class Finding:
    kind: str
    """Either "trigger" or "worker"."""
    name: str
    space: str
    uid: str
    urn: str | None
    """None for an orphan, which state does not have."""
    detail: str


@dataclass(frozen=True)
class Audit:
    orphans: list[OwnedResource]
    """Triggers come first, so that they can be deleted in this order."""
    missing: list[Finding]
    changed: list[Finding]
    compared: int
    """How many of the state's resources were looked for."""
    every_space: bool
    """Whether the token sees every space. An orphan in a space that it cannot see is not found."""


def compare(export: StackExport, host: V2Host) -> Audit:
    """Compare a stack with the host. Raises if a resource is not found there, and may be live all the same."""
    inventory = Inventory(host)
    owned = {found.resource.uid: found for found in inventory.owned_by(export.project, export.stack)}
    every_space = inventory.can_see_every_space()
    managed = [exported for exported in export.resources if not (exported.pending_delete or exported.read_only)]
    live_by_uid = owned | _read_each(inventory, [e.state for e in managed if e.state.uid not in owned])
    missing, changed = [], []
    for exported in sorted(managed, key=lambda exported: (exported.state.address, exported.urn)):
        state = exported.state
        if live := live_by_uid.get(state.uid):
            if differences := list(_differences(exported, live)):
                changed.append(_finding(exported, " ".join(differences)))
            continue
        if not (every_space or ("space" not in exported.secret_fields and inventory.can_see(state.space))):
            raise TakoformError(
                f"The stack has resources in space {quote(state.space)}, and the token may not see them. Use "
                "a token for every space that the stack uses."
            )
        _require_same_host(exported, host)
        missing.append(_finding(exported, "The host does not have it."))
    in_state = {exported.state.uid for exported in export.resources}
    orphans = sorted((found for uid, found in owned.items() if uid not in in_state), key=_deletion_order)
    return Audit(orphans, missing, changed, len(managed), every_space)


def _read_each(inventory: Inventory, states: list[State]) -> dict[str, OwnedResource]:
    """Read resources that the host does not list under this stack's name, as after `pulumi stack rename`."""
    with ThreadPoolExecutor(_READS_AT_ONCE) as pool:
        found = pool.map(lambda state: inventory.read(state.space, state.name, state.uid), states)
        return {live.resource.uid: live for live in found if live}


def describe_orphan(orphan: Resource) -> Finding:
    if isinstance(trigger := orphan.content, Attachment):
        detail = f"It calls {quote(trigger.worker)}: {describe_stored(trigger.cron, trigger.timezone)}"
        return Finding("trigger", orphan.name, orphan.space, orphan.uid, None, detail)
    return Finding("worker", orphan.name, orphan.space, orphan.uid, None, "The state does not have it.")


def _deletion_order(orphan: OwnedResource) -> tuple[bool, str, str]:
    return not isinstance(orphan.resource.content, Attachment), orphan.resource.space, orphan.resource.name


def _finding(exported: ExportedResource, detail: str) -> Finding:
    state = exported.state
    return Finding("trigger" if state.worker else "worker", state.name, state.space, state.uid, exported.urn, detail)


def _require_same_host(absent: ExportedResource, host: V2Host) -> None:
    if is_another_host(host, absent.state):
        raise TakoformError(
            f"{quote(absent.state.name)} was made on another host than {host.endpoint}, or in another database, so "
            f"the two cannot be compared. Its endpoint was {quote(absent.state.endpoint or '')}. Ask the host that has "
            "the stack. If its database is lost, `TAKOFORM_REBUILD=1 pulumi up --refresh` makes the stack anew here."
        )


def _differences(exported: ExportedResource, live: OwnedResource) -> Iterator[str]:
    """Yield a sentence for each way in which the host's resource is not as state has it."""
    if exported.pending_replacement:
        yield "Pulumi counts it as deleted, and the host still has it."
    if live.owner and "claim" not in exported.secret_fields and live.owner.lineage != exported.state.lineage:
        yield f"It has been adopted by {live.owner}."
    yield from _content_differences(exported, live.resource)
    if live.settings_revision != exported.outputs.get("settings_revision"):
        yield "Its token, headers or other call settings are not as this stack last set them."


def _content_differences(exported: ExportedResource, live: Resource) -> Iterator[str]:
    kind = next((kind for kind in _KINDS if kind.holds(live.content)), None)
    if kind is None or live.content is None:
        raise TakoformError(f"This release does not know the Form {quote(live.form)}. Upgrade pulumi-takoform.")
    on_host, in_state = kind.observed(live.content, exported.outputs), exported.outputs
    arguments = {*kind.model.fields_that("update"), *kind.model.fields_that("replace")}
    fields = [field for field in on_host if field in arguments]
    if exported.secret_fields.intersection(fields):  # Every write changes the generation, which is never secret.
        if live.generation != in_state.get("generation"):
            yield "It has another generation on the host. Its arguments are secret, so they were not compared."
        return
    for field in fields:
        now, before = on_host[field], in_state.get(field)
        if now != before:
            are_texts = isinstance(now, str) and isinstance(before, str)
            values = f": {quote(now)}, where state has {quote(str(before))}" if are_texts else ""
            yield f"The host has another value of {field}{values}."

"""Read the output of `pulumi stack export`, and refuse anything that is not one whole export.

What is missing from an export counts as an orphan and may be deleted, so nothing here is skipped or guessed.
"""

import json
import re
from dataclasses import dataclass
from typing import Annotated, Any, BinaryIO

from pydantic import BaseModel, Field, ValidationError

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.form.names import IDENTIFIER_PATTERN
from pulumi_takoform.form.problems import summary_of
from pulumi_takoform.provisioning.stored import State, Values, read_state
from pulumi_takoform.state.layout import upgrade
from pulumi_takoform.state.resources import SECRET_TEXT, ResourceState, has_secret
from pulumi_takoform.state.urns import STACK_TYPE, TYPE_PREFIX, Urn, parse_urn
from pulumi_takoform.text import quote

COMMAND = "pulumi stack export | takoform-cron audit"
MAX_BYTES = 256 * 1024 * 1024
_VERSIONS = (3, 4)  # Pulumi writes 4 when a stack uses a newer feature, such as `state taint`.
_TEXT_FIELDS = ("space", "name", "worker", "api", "form", "claim")


class _Deployment(BaseModel):
    resources: Annotated[list[ResourceState], Field(fail_fast=True)] = []
    pending_operations: list[Any] = []


@dataclass(frozen=True)
class ExportedResource:
    """A trigger or a worker in a stack's state."""

    urn: str
    state: State
    """A text that is secret reads "[secret]" here."""
    outputs: Values
    """The outputs that are not secret."""
    secret_fields: frozenset[str]
    pending_delete: bool
    """It has been replaced, and Pulumi has yet to delete it."""
    pending_replacement: bool
    """Pulumi counts it as deleted, and has yet to create its replacement."""
    read_only: bool
    """The program reads it with `id=`, and does not manage it."""


@dataclass(frozen=True)
class StackExport:
    project: str
    stack: str
    resources: list[ExportedResource]
    pending_operations: int
    """How many steps Pulumi has begun and not finished."""


def read_export(source: BinaryIO) -> StackExport:
    """Read an export. No secret in it is used, so it needs no passphrase. Raises TakoformError for any other input."""
    try:
        deployment = _Deployment.model_validate(_deployment_in(_read_json(source)))
        urns = [parse_urn(resource.urn) for resource in deployment.resources]
        ours = (r for r, urn in zip(deployment.resources, urns, strict=True) if urn.type.startswith(TYPE_PREFIX))
        resources = [*map(_exported, ours)]
    except ValidationError as error:
        raise _unreadable(f"The JSON is not shaped like a stack's export. {summary_of(error, 3)}") from None
    except RecursionError:
        raise _unreadable("The JSON is nested too deeply to be a stack's export.") from None
    stack, project = _stack_and_project(urns)
    return StackExport(project, stack, resources, len(deployment.pending_operations))


def _read_json(source: BinaryIO) -> object:
    raw = source.read(MAX_BYTES + 1)
    if len(raw) > MAX_BYTES:
        raise _unreadable(f"The input is over the limit of {MAX_BYTES // 2**20} MiB.")
    if not raw.strip():
        raise _unreadable("The input is empty: the export may have failed.")
    try:
        return json.loads(raw)
    except UnicodeError:
        raise _unreadable("The input is not UTF-8 or UTF-16 text.") from None
    except ValueError as error:
        raise _unreadable(f"The input is cut off, or is not one JSON document ({error}).") from None


def _deployment_in(document: object) -> object:
    match document:
        case {"version": version, "deployment": deployment} if version in _VERSIONS:
            return {} if deployment is None else deployment  # A stack that was never deployed has null.
        case {"version": int(version), "deployment": _}:
            raise TakoformError(f"The export has version {version}, and this release reads only versions 3 and 4.")
        case {"checkpoint": _}:
            raise _unreadable("This is a backend's own file, not a stack's export.")
        case {"steps": _} | {"changeSummary": _}:
            raise _unreadable("This is a plan, not a stack's export.")
    raise _unreadable("This JSON is not a stack's export.")


def _stack_and_project(urns: list[Urn]) -> tuple[str, str]:
    """Return the names that every URN starts with. An export has them nowhere else."""
    if not urns:
        raise TakoformError(
            "The stack has no resources, so its export does not say which stack it is. Run "
            "`pulumi up --target '**:Stack::*'`, which records the stack and creates nothing else, and export it again."
        )
    names = {(urn.stack, urn.project) for urn in urns}
    if len(names) > 1:
        raise _unreadable("The export has resources of several stacks.")
    if not any(urn.type == STACK_TYPE for urn in urns):
        raise _unreadable(f"The export lacks the stack's own resource, {STACK_TYPE}, so it is not whole.")
    return names.pop()


def _exported(resource: ResourceState) -> ExportedResource:
    secret = frozenset(field for field, value in resource.outputs.items() if has_secret(value))
    outputs = {field: value for field, value in resource.outputs.items() if field not in secret}
    try:
        state = read_state(
            {"uid": resource.id} | outputs | {field: SECRET_TEXT for field in _TEXT_FIELDS if field in secret}
        )
    except TakoformError as error:
        raise TakoformError(f"{quote(resource.urn)}: {error}") from None
    if not re.fullmatch(IDENTIFIER_PATTERN, state.uid):
        raise TakoformError(f"{quote(resource.urn)}: This resource's state is damaged. It has no valid uid.")
    return ExportedResource(
        resource.urn,
        state,
        upgrade(outputs),
        secret,
        pending_delete=resource.delete,
        pending_replacement=resource.pending_replacement,
        read_only=resource.external,
    )


def _unreadable(cause: str) -> TakoformError:
    return TakoformError(f"{cause} Pass the whole export: {COMMAND}")

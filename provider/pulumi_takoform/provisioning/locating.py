"""Find the resource that a stack's state names. Only the host that made it can say that it is gone."""

from dataclasses import dataclass

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.client.port import Host, Resource
from pulumi_takoform.client.settings import from_environment
from pulumi_takoform.form.ownership import Owner
from pulumi_takoform.provisioning.stored import State
from pulumi_takoform.text import quote

_REBUILD_COMMAND = "`TAKOFORM_REBUILD=1 pulumi up --refresh`"


@dataclass(frozen=True)
class LocatedResource:
    """A resource, its host, and what state keeps about it beside its content."""

    host: Host
    resource: Resource
    owner_id: str
    settings_revision: str | None = None
    """What the host called the worker's settings, if they have just been put."""


def is_rebuilding() -> bool:
    return from_environment("REBUILD") == "1"


def id_of(host: Host) -> str | None:
    return host.embedded.host_id if host.embedded else None


def is_another_host(host: Host, state: State) -> bool:
    """Say whether `host` is not the one that made the resource: by its id if state has that, or else by its address."""
    return id_of(host) != state.host_id if state.host_id else host.endpoint != state.endpoint


def locate(host: Host, state: State, noun: str, *, rebuilding: bool, cached: bool) -> LocatedResource | None:
    """Return the resource, or None if it is gone. Raises if it is not found, and may be live all the same.

    With `rebuilding`, what another host does not have counts as gone.
    """
    found = host.read(state.space, state.name, state.uid, cached=cached)
    if found and (found.space, found.name) == state.address and found.content is not None:
        return LocatedResource(host, found, state.owner_id)
    subject = f"{noun} {quote(state.name)} (uid {quote(state.uid)})"
    if is_another_host(host, state):
        if rebuilding:
            return None
        raise TakoformError(f"{subject} {_made_elsewhere(host, state)}")
    if found or host.api != state.api or state.form not in host.forms:
        raise TakoformError(
            f"{subject} was made through Host API {state.api} as {quote(state.form)}, which {host.endpoint} no "
            "longer serves. It may still be live, so it stays in state."
        )
    if doubt := host.absence_doubt(state.space, state.uid, state.form, state.form_digest, state.worker or state.name):
        raise TakoformError(
            f"{subject} is not found, but {doubt}. It may still be live, so it stays in state. If it is really "
            "gone, use `pulumi state delete`."
        )
    return None


def find_successor(host: Host, state: State) -> tuple[Resource, Owner] | None:
    """Return the resource of the same lineage that has taken this one's name, and its owner."""
    found = host.find(state.space, state.name) if host.embedded else None
    if found is None or found.uid == state.uid:
        return None
    owner = host.ownership(found).owner
    return (found, owner) if owner and owner.lineage == state.lineage else None


def _made_elsewhere(host: Host, state: State) -> str:
    if host.endpoint == state.endpoint:
        return (
            f"is not on {host.endpoint}, which now has another database than the one that it was made in, so this is "
            "another host. It may still be live, so it stays in state. Start the host on its own database. If that is "
            f"lost, {_REBUILD_COMMAND} makes the stack anew here."
        )
    return (
        f"was made on {state.endpoint}, but the endpoint is now {host.endpoint}, which does not have it. It may still "
        f"be live, so it stays in state. Set the endpoint back. To move, stop the old host, set TAKOFORM_ENDPOINT to "
        f"the new one, and run {_REBUILD_COMMAND}."
    )

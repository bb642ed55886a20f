"""Ask the embedded host what it holds, with each resource's owner."""

import secrets
from dataclasses import dataclass

from pulumi_takoform.client.errors import RefusedError
from pulumi_takoform.client.port import Resource
from pulumi_takoform.client.v2.host import V2Host
from pulumi_takoform.client.v2.owned import owned_records
from pulumi_takoform.form.ownership import Owner


@dataclass(frozen=True)
class OwnedResource:
    resource: Resource
    owner: Owner | None
    settings_revision: str | None
    """The revision of a worker's settings, if it has one."""


class Inventory:
    def __init__(self, host: V2Host) -> None:
        self._host = host
        self._visible: dict[str, bool] = {}

    def owned_by(self, project: str, stack: str) -> list[OwnedResource]:
        """List the resources whose owner is a stack of this name, in the spaces that the token can see."""
        records = owned_records(self._host.transport, project, stack)
        return [OwnedResource(self._host.resource_of(r, r), r.owner, r.settings_revision) for r in records]

    def read(self, space: str, name: str, uid: str) -> OwnedResource | None:
        """Return one resource, whoever owns it. None if it is gone, or in a space that the token cannot see."""
        resource, routes = self._host.read(space, name, uid), self._host.embedded
        if resource is None or routes is None:
            return None
        return OwnedResource(
            resource, (resource.ownership or self._host.ownership(resource)).owner, routes.settings_revision(uid)
        )

    def can_see(self, space: str) -> bool:
        """Say whether the token has a right to a space."""
        if space not in self._visible:
            try:
                self._host.find(space, "any")
            except RefusedError as refusal:
                if refusal.status != 403:
                    raise
                self._visible[space] = False
            else:
                self._visible[space] = True
        return self._visible[space]

    def can_see_every_space(self) -> bool:
        """Ask about a space with a random name, which only a token for every space has a right to."""
        return self.can_see(secrets.token_hex(16))

"""The embedded host's routes for the provider: who owns a resource, and how a worker is called."""

from typing import Any

from pulumi_takoform.client.embedded.program_names import ProgramNames
from pulumi_takoform.client.errors import RefusedError, TakoformError
from pulumi_takoform.client.replies import Reply
from pulumi_takoform.client.transport import Transport
from pulumi_takoform.form.ownership import OWNER_HEADER, Owner, Ownership
from pulumi_takoform.form.routes import OWN_ROOT
from pulumi_takoform.form.settings_routes import NewRevision, NewSettings, Proposal, ShownSettings


class EmbeddedRoutes:
    def __init__(self, transport: Transport, host_id: str) -> None:
        self.transport = transport
        self.host_id = host_id
        """Random, and made with the host's database. A restored backup has the same id, and a blank one another."""
        self.program_names = ProgramNames(transport)
        self._root = transport.endpoint + OWN_ROOT

    def ownership(self, uid: str) -> Ownership | None:
        """Return a resource's owner and the triggers that call it, or None if there is no such resource."""
        reply = self._request_if_exists("GET", f"ownership/{uid}")
        return reply.parse(Ownership) if reply else None

    def check(self, worker: Proposal) -> None:
        """Raise if the host would refuse this spec or these settings. No service is called."""
        self.transport.request("POST", f"{self._root}/workers/checks", body=worker.model_dump(by_alias=True))

    def verify(self, worker: Proposal) -> None:
        """Raise unless each version's service answers as a receiver that takes these settings."""
        self.transport.request("POST", f"{self._root}/workers/verifications", body=worker.model_dump(by_alias=True))

    def set_settings(self, uid: str, settings: NewSettings, owner: Owner | None) -> str:
        """Store a worker's settings, and return their new revision."""
        headers = {OWNER_HEADER: owner.as_header()} if owner else {}
        reply = self._request_if_exists("PUT", f"workers/{uid}/settings", settings.model_dump(by_alias=True), headers)
        if reply is None:
            raise TakoformError(f"{self.transport.endpoint} no longer has the worker. `pulumi up --refresh` makes it.")
        return reply.parse(NewRevision).revision

    def settings(self, uid: str) -> ShownSettings | None:
        """Return a worker's settings as the host shows them, or None if there is no such worker."""
        reply = self._request_if_exists("GET", f"workers/{uid}/settings")
        return reply.parse(ShownSettings) if reply else None

    def settings_revision(self, uid: str) -> str | None:
        """Return the revision of a worker's settings. It is None if they have none, or there is no such worker."""
        shown = self.settings(uid)
        return shown.revision if shown else None

    def _request_if_exists(
        self, method: str, route: str, body: dict[str, Any] | None = None, headers: dict[str, str] | None = None
    ) -> Reply | None:
        """Send a request about one resource. Returns None if there is no such resource."""
        try:
            return self.transport.request(method, f"{self._root}/{route}", body=body, headers=headers)
        except RefusedError as refusal:
            if refusal.is_not_found:
                return None
            raise

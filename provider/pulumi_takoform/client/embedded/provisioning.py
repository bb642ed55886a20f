"""The embedded host's routes for the provider: who owns a resource, and how a worker is called."""

from typing import Any

from pydantic import BaseModel, Field

from pulumi_takoform.client.errors import RefusedError, TakoformError
from pulumi_takoform.client.replies import Reply, ReplyModel
from pulumi_takoform.client.transport import Transport
from pulumi_takoform.form.ownership import OWNER_HEADER, Owner, Ownership
from pulumi_takoform.form.routes import OWN_ROOT
from pulumi_takoform.form.specs import AnyWorkerSpec, WorkerSpec, form_of_worker


class CallSettings(BaseModel):
    """How the host calls a worker's URLs. The host keeps this beside the worker's spec."""

    urls: list[str]
    token: str | None = Field(None, repr=False)
    headers: dict[str, str] = Field({}, repr=False)
    query: str | None = Field(None, repr=False)
    body: str | None = Field(None, repr=False)
    retry_statuses: list[int] | None = Field(None, serialization_alias="retryStatuses")
    retry_for: int = Field(0, serialization_alias="retryFor")
    """In seconds."""

    @property
    def has_secrets(self) -> bool:
        return bool(self.token or self.headers or self.query or self.body)

    @property
    def is_default(self) -> bool:
        return not (self.has_secrets or self.retry_statuses or self.retry_for)


class _StoredSettings(ReplyModel):
    """A worker's settings as the host shows them: which secrets there are, and the headers' names."""

    urls: list[str]
    token: bool
    headers: list[str]
    query: bool
    body: bool
    retry_statuses: list[int] | None
    retry_for: int
    revision: str | None


class _NewRevision(ReplyModel):
    revision: str


class EmbeddedRoutes:
    def __init__(self, transport: Transport, host_id: str) -> None:
        self.transport = transport
        self.host_id = host_id
        """Random, and made with the host's database. A restored backup has the same id, and a blank one another."""
        self._root = transport.endpoint + OWN_ROOT

    def ownership(self, uid: str) -> Ownership | None:
        """Return a resource's owner and the triggers that call it, or None if there is no such resource."""
        reply = self._request_if_exists("GET", f"ownership/{uid}")
        return reply.parse(Ownership) if reply else None

    def check(self, spec: AnyWorkerSpec, settings: CallSettings) -> None:
        """Raise if the host would refuse this spec or these settings. No service is called."""
        self.transport.request("POST", f"{self._root}/workers/checks", body=_worker_body(spec, settings))

    def verify(self, spec: WorkerSpec, settings: CallSettings) -> None:
        """Raise unless each version's service answers as a receiver that takes these settings."""
        self.transport.request("POST", f"{self._root}/workers/verifications", body=_worker_body(spec, settings))

    def set_settings(self, uid: str, settings: CallSettings, owner: Owner | None) -> str:
        """Store a worker's settings, and return their new revision."""
        headers = {OWNER_HEADER: owner.as_header()} if owner else {}
        reply = self._request_if_exists("PUT", f"workers/{uid}/settings", settings.model_dump(by_alias=True), headers)
        if reply is None:
            raise TakoformError(f"{self.transport.endpoint} no longer has the worker. `pulumi up --refresh` makes it.")
        return reply.parse(_NewRevision).revision

    def settings_revision(self, uid: str) -> str | None:
        """Return the revision of a worker's settings. It is None if they have none, or there is no such worker."""
        stored = self._stored_settings(uid)
        return stored.revision if stored else None

    def has_settings(self, uid: str, settings: CallSettings, revision: str | None) -> bool:
        """Say whether a worker's settings have this revision, and look like these. The host shows no secret."""
        stored = self._stored_settings(uid)
        return (
            stored is not None
            and stored.revision == revision
            and (stored.token, stored.query, stored.body)
            == tuple(map(bool, (settings.token, settings.query, settings.body)))
            and (stored.retry_statuses, stored.retry_for) == (settings.retry_statuses, settings.retry_for)
            and {name.lower() for name in stored.headers} == {name.lower() for name in settings.headers}
            and (not settings.has_secrets or {*settings.urls} <= {*stored.urls})
        )

    def _stored_settings(self, uid: str) -> _StoredSettings | None:
        reply = self._request_if_exists("GET", f"workers/{uid}/settings")
        return reply.parse(_StoredSettings) if reply else None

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


def _worker_body(spec: AnyWorkerSpec, settings: CallSettings) -> dict[str, Any]:
    return {
        "form": form_of_worker(spec),
        "spec": spec.model_dump(by_alias=True),
        "settings": settings.model_dump(by_alias=True),
    }

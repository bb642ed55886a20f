"""The routes for provisioning that only the embedded host has. Its first release has none of them."""

from typing import Any

from pydantic import BaseModel, Field

from pulumi_takoform.client.errors import RefusedError, TakoformError
from pulumi_takoform.client.transport import Reply, Transport, Wire
from pulumi_takoform.client.v2_api import is_absent
from pulumi_takoform.form.ownership import OWNER_HEADER, Owner, Ownership
from pulumi_takoform.form.routes import OWN_ROOT
from pulumi_takoform.form.specs import WORKER_FORM, WorkerSpec


class CallSettings(BaseModel):
    """How the host calls a worker's URLs. It keeps this beside the spec."""

    urls: list[str]
    token: str | None = Field(None, repr=False)
    headers: dict[str, str] = Field({}, repr=False)
    retry_statuses: list[int] = Field([], serialization_alias="retryStatuses")

    @property
    def is_default(self) -> bool:
        return not (self.token or self.headers or self.retry_statuses)


class _Shown(Wire):
    urls: list[str]
    token: bool
    headers: list[str]
    retry_statuses: list[int]


def older_release(endpoint: str, lacking: str) -> TakoformError:
    return TakoformError(f"{endpoint} is an older release of the embedded host, with no {lacking}. Upgrade it first.")


class EmbeddedRoutes:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def ownership(self, uid: str) -> Ownership | None:
        reply = self._request("GET", f"ownership/{uid}")
        return reply.parse(Ownership) if reply else None

    def check(self, spec: WorkerSpec, settings: CallSettings, *, verify: bool) -> None:
        """Raises if the host would refuse either, or has no way to `verify`. It calls no service."""
        if settings.is_default and not verify:
            self._request("POST", "validations", {"form": WORKER_FORM, "spec": spec.model_dump(by_alias=True)})
        elif not self._request("POST", "workers/checks", _both(spec, settings)):
            raise older_release(self._transport.endpoint, "token, headers, retry_statuses or verify")

    def verify(self, spec: WorkerSpec, settings: CallSettings) -> None:
        """Raises unless each version's service answers as a receiver that takes these settings."""
        if not self._request("POST", "workers/verifications", _both(spec, settings)):
            raise older_release(self._transport.endpoint, "verify")

    def set_settings(self, uid: str, settings: CallSettings, owner: Owner | None) -> None:
        headers = {OWNER_HEADER: owner.as_header()} if owner else {}
        stored = self._request("PUT", f"workers/{uid}/settings", settings.model_dump(by_alias=True), headers)
        if not (stored or settings.is_default):
            raise TakoformError(f"{self._transport.endpoint} no longer has the worker. `pulumi up --refresh` makes it.")

    def has_settings(self, uid: str, settings: CallSettings) -> bool:
        """As far as can be told: the host never returns a secret."""
        reply = self._request("GET", f"workers/{uid}/settings")
        if reply is None:
            return settings.is_default
        shown = reply.parse(_Shown)
        return (
            (shown.token, shown.retry_statuses) == (bool(settings.token), settings.retry_statuses)
            and {name.lower() for name in shown.headers} == {name.lower() for name in settings.headers}
            and (not (settings.token or settings.headers) or {*settings.urls} <= {*shown.urls})
        )

    def _request(
        self, method: str, route: str, body: dict[str, Any] | None = None, headers: dict[str, str] | None = None
    ) -> Reply | None:
        """None if there is no such route, or no such resource."""
        url = f"{self._transport.endpoint}{OWN_ROOT}/{route}"
        try:
            return self._transport.request(method, url, body=body, headers=headers)
        except RefusedError as refusal:
            if is_absent(refusal):
                return None
            raise


def _both(spec: WorkerSpec, settings: CallSettings) -> dict[str, Any]:
    return {"spec": spec.model_dump(by_alias=True), "settings": settings.model_dump(by_alias=True)}

"""An HttpWorker."""

from typing import Annotated

from pydantic import AfterValidator, Field, ValidationInfo, field_validator

from pulumi_takoform.client.embedded.provisioning import CallSettings, EmbeddedRoutes
from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.client.port import Content, Host, Resource
from pulumi_takoform.form.call_settings import check_call_token, check_headers, check_retry_statuses
from pulumi_takoform.form.ownership import Owner
from pulumi_takoform.form.specs import (
    DEFAULT_TIMEOUT_SECONDS,
    TOTAL_WEIGHT,
    Deployment,
    TimeoutSeconds,
    Whole,
    WorkerSpec,
)
from pulumi_takoform.provisioning.hosts import Hosts
from pulumi_takoform.provisioning.kinds.base import ResourceKind
from pulumi_takoform.provisioning.review import Review
from pulumi_takoform.provisioning.stored import UNKNOWN, Inputs, Values, is_unknown, set_for_you

_SETTINGS = ("token", "headers", "retry_statuses")
_UNKNOWN_URL = "https://not-known-yet.invalid"
_UNKNOWN_DEPLOYMENT = [{"url": _UNKNOWN_URL, "handlers": ["not-known-yet"], "weight": TOTAL_WEIGHT}]


class WorkerInputs(Inputs):
    """The inputs of an HttpWorker, as they stand in a plan and in state."""

    versions: Deployment = Field(description="The active deployment.")
    timeout_seconds: TimeoutSeconds = Field(DEFAULT_TIMEOUT_SECONDS, description="How long one call may take.")
    handlers: list[str] | None = set_for_you("the handlers that every version declares.")
    token: Annotated[str, AfterValidator(check_call_token)] | None = Field(
        None, repr=False, description="Sent with each call, as a bearer token. Always secret."
    )
    headers: dict[str, str] | None = Field(None, repr=False, description="Sent with each call. Always secret.")
    retry_statuses: Annotated[list[Annotated[int, Whole]], AfterValidator(check_retry_statuses)] | None = Field(
        None, description="The replies that are tried again within the minute."
    )
    verify: bool | None = Field(None, description="Whether `up` asks the live service before a change takes effect.")

    @field_validator("headers", mode="before")
    @classmethod
    def _sendable(cls, headers: object, info: ValidationInfo) -> dict[str, str] | None:
        """Check the headers before pydantic does, since its message would quote a name that has the value in it."""
        return None if headers is None else check_headers(headers, info.data.get("token") is not None)

    @property
    def settings(self) -> CallSettings:
        given = {field: getattr(self, field) for field in _SETTINGS if getattr(self, field)}
        return CallSettings(urls=[*dict.fromkeys(version.url for version in self.versions)], **given)


class HttpWorkerKind(ResourceKind[WorkerInputs]):
    noun = "worker"
    is_worker = True
    model = WorkerInputs

    def holds(self, content: Content | None) -> bool:
        return isinstance(content, WorkerSpec)

    def stand_ins(self, given: Values) -> Values:
        """Keep the handlers while only a URL is unknown, as it often is, so that the gate still applies."""
        versions = given.get("versions")
        if isinstance(versions, list):
            versions = [
                version | {"url": _UNKNOWN_URL}
                if isinstance(version, dict) and is_unknown(version.get("url"))
                else version
                for version in versions
            ]
        return {"versions": _UNKNOWN_DEPLOYMENT if is_unknown(versions) else versions}

    def review(self, review: Review[WorkerInputs], hosts: Hosts) -> Values:
        wanted, spec = review.wanted, self.content(review.wanted)
        if review.step:
            _routes(hosts.for_review(review))
        if review.knows("versions", *_SETTINGS) and (review.predecessor or _has_new_settings(review)):
            _routes(hosts.for_review(review)).check(spec, wanted.settings)
        known = spec.model_dump()["versions"] != _UNKNOWN_DEPLOYMENT
        return {"handlers": self.observed(spec, {})["handlers"] if known else UNKNOWN}

    def before_write(self, host: Host, wanted: WorkerInputs) -> None:
        if wanted.verify:
            _routes(host).verify(self.content(wanted), wanted.settings)

    def prepare(self, host: Host, live: Resource, wanted: WorkerInputs, owner: Owner | None) -> None:
        """Bind only the URLs that are new. The others keep their secrets until the host has taken the spec."""
        assert isinstance(live.content, WorkerSpec)
        called = {version.url for version in live.content.versions}
        if new := [url for url in wanted.settings.urls if url not in called]:
            _routes(host).set_settings(live.uid, wanted.settings.model_copy(update={"urls": new}), owner)

    def configure(
        self, host: Host, uid: str, wanted: WorkerInputs, owner: Owner, *, is_new: bool = False
    ) -> str | None:
        """Put the settings even if state shows no change in them: an update that failed halfway may have put others."""
        if is_new and wanted.settings.is_default:
            return None
        return _routes(host).set_settings(uid, wanted.settings, owner)

    def settings_drift(self, host: Host, uid: str, outputs: Values) -> str | None:
        """The host never returns a secret, but it gives each put a random revision, which state keeps."""
        routes = _routes(host)
        same_put = routes.settings_revision(uid) == outputs.get("settings_revision")
        if same_put and routes.has_settings(uid, WorkerInputs.model_validate(outputs).settings):
            return None
        return "its token, headers or retry_statuses are not as this stack set them"

    def content(self, wanted: WorkerInputs) -> WorkerSpec:
        return WorkerSpec.model_construct(versions=wanted.versions, timeout_seconds=wanted.timeout_seconds)

    def observed(self, content: Content, inputs: Values) -> Values:
        assert isinstance(content, WorkerSpec)
        shared = [name for name in content.versions[0].handlers if all(name in v.handlers for v in content.versions)]
        return content.model_dump() | {"handlers": shared}


def _has_new_settings(review: Review[WorkerInputs]) -> bool:
    """Say whether the host must check the settings. A preview of a worker that does not change needs no host."""
    if review.wanted.settings.is_default and not review.wanted.verify:
        return False
    inputs = review.wanted.model_dump()
    return any(review.previous.get(field) != inputs[field] for field in ("versions", "verify", *_SETTINGS))


def _routes(host: Host) -> EmbeddedRoutes:
    if host.embedded is None:
        raise TakoformError(
            f"{host.endpoint} does not serve the HttpWorker Form; only `takoform-cron serve` does. On this host, "
            'deploy the worker with its own tools, and pass its name: worker="api".'
        )
    return host.embedded


KIND = HttpWorkerKind()

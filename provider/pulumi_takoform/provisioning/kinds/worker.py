"""An HttpWorker, and what every worker has: the settings that say how the host calls it."""

from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import AfterValidator, Field, create_model, model_validator

from pulumi_takoform.client.embedded.provisioning import EmbeddedRoutes
from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.client.port import Content, Host, Resource
from pulumi_takoform.form.call_settings import SETTINGS, CallSettings
from pulumi_takoform.form.ownership import Owner
from pulumi_takoform.form.setting_rules import retry_for_seconds
from pulumi_takoform.form.settings_routes import NewSettings, Proposal
from pulumi_takoform.form.specs import (
    DEFAULT_TIMEOUT_SECONDS,
    TOTAL_WEIGHT,
    AnyWorkerSpec,
    Deployment,
    TimeoutSeconds,
    WorkerSpec,
    form_of_worker,
)
from pulumi_takoform.provisioning.hosts import Hosts
from pulumi_takoform.provisioning.kinds.base import ResourceKind
from pulumi_takoform.provisioning.kinds.request_names import request_names
from pulumi_takoform.provisioning.kinds.setting_inputs import setting_fields
from pulumi_takoform.provisioning.review import Review
from pulumi_takoform.provisioning.stored import UNKNOWN, Inputs, Values, is_unknown, set_for_you

UNKNOWN_URL = "https://not-known-yet.invalid"
_UNKNOWN_DEPLOYMENT = [{"url": UNKNOWN_URL, "handlers": ["not-known-yet"], "weight": TOTAL_WEIGHT}]

_WithSettings = create_model("_WithSettings", __base__=Inputs, **setting_fields(endpoint_only=False))


def _check_retry_for(length: str) -> str:
    retry_for_seconds(length)
    return length


class AnyWorkerInputs(_WithSettings):
    """The inputs that both classes of worker have."""

    is_endpoint: ClassVar[bool] = False

    timeout_seconds: TimeoutSeconds = Field(DEFAULT_TIMEOUT_SECONDS, description="How long one call may take.")
    retry_for: Annotated[str, AfterValidator(_check_retry_for)] | None = Field(
        None, description="How long a call is tried again, such as 2h. By default a minute."
    )
    header_names: list[str] | None = set_for_you("the names of its headers, in lower case.")
    live_header_names: list[str] | None = set_for_you("those names before this update, if state lacks them.")

    @model_validator(mode="after")
    def _settings_go_together(self) -> Self:
        self.settings.check_together(self.urls, for_endpoint=self.is_endpoint)
        return self

    @property
    def spec(self) -> AnyWorkerSpec:
        raise NotImplementedError

    @property
    def urls(self) -> list[str]:
        return [*dict.fromkeys(version.url for version in self.spec.versions)]

    @property
    def settings(self) -> CallSettings:
        values: dict[str, Any] = {name: value for name, value in self if name in SETTINGS and value is not None}
        values["retry_for"] = retry_for_seconds(self.retry_for) if self.retry_for else 0
        return CallSettings(**values)

    @property
    def proposal(self) -> Proposal:
        spec, settings = self.spec.model_dump(by_alias=True), self.settings_for(self.urls)
        return Proposal(form=form_of_worker(self.spec), space=self.space, spec=spec, settings=settings)

    def settings_for(self, urls: list[str]) -> NewSettings:
        return NewSettings.of(self.settings.those_set, urls=urls)


class WorkerInputs(AnyWorkerInputs):
    """The inputs of an HttpWorker, as they stand in a plan and in state."""

    versions: Deployment = Field(description="The active deployment.")
    handlers: list[str] | None = set_for_you("the handlers that every version declares.")
    verify: bool | None = Field(None, description="Whether `up` asks the live service before a change takes effect.")

    @property
    def spec(self) -> WorkerSpec:
        return WorkerSpec.model_construct(versions=self.versions, timeout_seconds=self.timeout_seconds)


WorkerInputsT = TypeVar("WorkerInputsT", bound=AnyWorkerInputs)


class WorkerKind(ResourceKind[WorkerInputsT]):
    """What is the same for both classes of worker."""

    noun = "worker"
    is_worker = True
    call_fields: ClassVar[tuple[str, ...]] = ("space", *SETTINGS)
    """The inputs that the host judges before it takes a worker's settings."""
    class_field: ClassVar[str]
    """An input that every worker of this class has, and none of the other."""

    def review(self, review: Review[WorkerInputsT], hosts: Hosts) -> Values:
        wanted = review.wanted
        if review.step:
            _routes(hosts.for_review(review))
        if review.knows(*self.call_fields) and (review.predecessor or self._has_new_settings(review)):
            _routes(hosts.for_review(review)).check(wanted.proposal)
        known = [version.model_dump() for version in wanted.spec.versions] != _UNKNOWN_DEPLOYMENT
        return {"handlers": self.observed(wanted.spec, {})["handlers"] if known else UNKNOWN} | request_names(review)

    def prepare(self, host: Host, live: Resource, wanted: WorkerInputsT, owner: Owner | None) -> None:
        """Bind only the URLs that are new. The others keep their secrets until the host has taken the spec."""
        assert isinstance(live.content, AnyWorkerSpec)
        called = {version.url for version in live.content.versions}
        if new := [url for url in wanted.urls if url not in called]:
            _routes(host).set_settings(live.uid, wanted.settings_for(new), owner)

    def configure(
        self, host: Host, uid: str, wanted: WorkerInputsT, owner: Owner, *, is_new: bool = False
    ) -> str | None:
        """Put the settings even if state shows no change in them: an update that failed halfway may have put others."""
        if is_new and not wanted.settings.those_set:
            return None
        return _routes(host).set_settings(uid, wanted.settings_for(wanted.urls), owner)

    def settings_drift(self, host: Host, uid: str, outputs: Values) -> str | None:
        """The host never returns a secret, but it gives each put a random revision, which state keeps."""
        last_put, shown = self.model.model_validate(outputs), _routes(host).settings(uid)
        has_revision = shown and shown.revision == outputs.get("settings_revision")
        if shown and has_revision and shown.looks_like(last_put.settings, last_put.urls):
            return None
        return "its token, headers or other call settings are not as this stack set them"

    def content(self, wanted: WorkerInputsT) -> AnyWorkerSpec:
        return wanted.spec

    def stand_ins(self, given: Values) -> Values:
        return {"retry_for": "1m"}  # `retries` needs one.

    def can_inherit_name(self, old: Values) -> bool:
        """A worker of the other class keeps its name until its triggers have moved to this one."""
        return self.class_field in old

    def replacing_changes(self, old: Values, new: Values) -> list[str]:
        changed = super().replacing_changes(old, new)
        has_other_class = (self.class_field in old) != (self.class_field in new)  # Under an alias.
        return [*changed, self.class_field] if has_other_class else changed

    def _has_new_settings(self, review: Review[WorkerInputsT]) -> bool:
        """Say whether the host must check the settings. A preview of a worker that does not change needs no host."""
        inputs = review.wanted.model_dump(exclude_none=True)
        if not (review.wanted.settings.those_set or inputs.get("verify")):
            return False
        return any(review.previous.get(field) != inputs.get(field) for field in self.call_fields)


class HttpWorkerKind(WorkerKind[WorkerInputs]):
    model = WorkerInputs
    call_fields = ("versions", "verify", *WorkerKind.call_fields)
    class_field = "versions"

    def holds(self, content: Content | None) -> bool:
        return isinstance(content, WorkerSpec)

    def stand_ins(self, given: Values) -> Values:
        """Keep the handlers while only a URL is unknown, as it often is, so that the gate still applies."""
        versions = given.get("versions")
        if isinstance(versions, list):
            versions = [
                version | {"url": UNKNOWN_URL}
                if isinstance(version, dict) and is_unknown(version.get("url"))
                else version
                for version in versions
            ]
        return super().stand_ins(given) | {"versions": _UNKNOWN_DEPLOYMENT if is_unknown(versions) else versions}

    def before_write(self, host: Host, wanted: WorkerInputs) -> None:
        if wanted.verify:
            _routes(host).verify(wanted.proposal)

    def observed(self, content: Content, inputs: Values) -> Values:
        assert isinstance(content, WorkerSpec)
        shared = [name for name in content.versions[0].handlers if all(name in v.handlers for v in content.versions)]
        return content.model_dump() | {"handlers": shared}


def _routes(host: Host) -> EmbeddedRoutes:
    if host.embedded is None:
        raise TakoformError(
            f"{host.endpoint} does not serve the HttpWorker Form or the HttpEndpoint Form; only `takoform-cron serve` "
            'does. On this host, deploy the worker with its own tools, and pass its name: worker="api".'
        )
    return host.embedded


KIND = HttpWorkerKind()

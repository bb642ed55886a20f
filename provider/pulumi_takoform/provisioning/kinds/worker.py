"""An HttpWorker, and what every worker has: the settings that say how the host calls it."""

from typing import Annotated, ClassVar, TypeVar

from pydantic import AfterValidator, Field, ValidationInfo, field_validator

from pulumi_takoform.client.embedded.provisioning import CallSettings, EmbeddedRoutes
from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.client.port import Content, Host, Resource
from pulumi_takoform.form.call_settings import (
    check_call_token,
    check_headers,
    check_retry_statuses,
    retry_for_seconds,
)
from pulumi_takoform.form.ownership import Owner
from pulumi_takoform.form.specs import (
    DEFAULT_TIMEOUT_SECONDS,
    TOTAL_WEIGHT,
    AnyWorkerSpec,
    Deployment,
    TimeoutSeconds,
    Whole,
    WorkerSpec,
)
from pulumi_takoform.provisioning.hosts import Hosts
from pulumi_takoform.provisioning.kinds.base import ResourceKind
from pulumi_takoform.provisioning.review import Review
from pulumi_takoform.provisioning.stored import UNKNOWN, Inputs, Values, is_unknown, set_for_you

UNKNOWN_URL = "https://not-known-yet.invalid"
_UNKNOWN_DEPLOYMENT = [{"url": UNKNOWN_URL, "handlers": ["not-known-yet"], "weight": TOTAL_WEIGHT}]


class AnyWorkerInputs(Inputs):
    """The inputs that both classes of worker have."""

    is_endpoint: ClassVar[bool] = False

    timeout_seconds: TimeoutSeconds = Field(DEFAULT_TIMEOUT_SECONDS, description="How long one call may take.")
    token: Annotated[str, AfterValidator(check_call_token)] | None = Field(
        None, repr=False, description="Sent with each call, as a bearer token. Always secret."
    )
    headers: dict[str, str] | None = Field(None, repr=False, description="Sent with each call. Always secret.")
    retry_statuses: Annotated[list[Annotated[int, Whole]], AfterValidator(check_retry_statuses)] | None = Field(
        None, description="The replies that are tried again. Left out beside retry_for, they are the quick refusals."
    )
    retry_for: str | None = Field(None, description="How long a call is tried again, such as 2h. By default a minute.")

    @field_validator("headers", mode="before")
    @classmethod
    def _sendable(cls, headers: object, info: ValidationInfo) -> dict[str, str] | None:
        """Check the headers before pydantic does, since its message would quote a name that has the value in it."""
        has_token = info.data.get("token") is not None
        return None if headers is None else check_headers(headers, has_token, for_endpoint=cls.is_endpoint)

    @field_validator("retry_for")
    @classmethod
    def _a_length_of_time(cls, length: str | None) -> str | None:
        if length is not None:
            retry_for_seconds(length)
        return length

    @property
    def spec(self) -> AnyWorkerSpec:
        raise NotImplementedError

    @property
    def settings(self) -> CallSettings:
        return CallSettings(
            urls=[*dict.fromkeys(version.url for version in self.spec.versions)],
            token=self.token,
            headers=self.headers or {},
            retry_statuses=self.retry_statuses,
            retry_for=retry_for_seconds(self.retry_for) if self.retry_for else 0,
        )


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
    call_fields: ClassVar[tuple[str, ...]] = ("token", "headers", "retry_statuses", "retry_for")
    """The inputs that the host judges before it takes a worker's settings."""
    class_field: ClassVar[str]
    """An input that every worker of this class has, and none of the other."""

    def review(self, review: Review[WorkerInputsT], hosts: Hosts) -> Values:
        wanted = review.wanted
        if review.step:
            _routes(hosts.for_review(review))
        if review.knows(*self.call_fields) and (review.predecessor or self._has_new_settings(review)):
            _routes(hosts.for_review(review)).check(wanted.spec, wanted.settings)
        known = [version.model_dump() for version in wanted.spec.versions] != _UNKNOWN_DEPLOYMENT
        return {"handlers": self.observed(wanted.spec, {})["handlers"] if known else UNKNOWN}

    def prepare(self, host: Host, live: Resource, wanted: WorkerInputsT, owner: Owner | None) -> None:
        """Bind only the URLs that are new. The others keep their secrets until the host has taken the spec."""
        assert isinstance(live.content, AnyWorkerSpec)
        called = {version.url for version in live.content.versions}
        if new := [url for url in wanted.settings.urls if url not in called]:
            _routes(host).set_settings(live.uid, wanted.settings.model_copy(update={"urls": new}), owner)

    def configure(
        self, host: Host, uid: str, wanted: WorkerInputsT, owner: Owner, *, is_new: bool = False
    ) -> str | None:
        """Put the settings even if state shows no change in them: an update that failed halfway may have put others."""
        if is_new and wanted.settings.is_default:
            return None
        return _routes(host).set_settings(uid, wanted.settings, owner)

    def settings_drift(self, host: Host, uid: str, outputs: Values) -> str | None:
        """The host never returns a secret, but it gives each put a random revision, which state keeps."""
        settings = self.model.model_validate(outputs).settings
        if _routes(host).has_settings(uid, settings, outputs.get("settings_revision")):
            return None
        return "its token, headers or other call settings are not as this stack set them"

    def content(self, wanted: WorkerInputsT) -> AnyWorkerSpec:
        return wanted.spec

    def can_inherit_name(self, old: Values) -> bool:
        """A worker of the other class keeps its name until its triggers have moved to this one."""
        return self.class_field in old

    def replacing_changes(self, old: Values, new: Values) -> list[str]:
        changed = super().replacing_changes(old, new)
        has_other_class = (self.class_field in old) != (self.class_field in new)  # Under an alias.
        return [*changed, self.class_field] if has_other_class else changed

    def _has_new_settings(self, review: Review[WorkerInputsT]) -> bool:
        """Say whether the host must check the settings. A preview of a worker that does not change needs no host."""
        inputs = review.wanted.model_dump()
        if review.wanted.settings.is_default and not inputs.get("verify"):
            return False
        return any(review.previous.get(field) != inputs[field] for field in self.call_fields)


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
        return {"versions": _UNKNOWN_DEPLOYMENT if is_unknown(versions) else versions}

    def before_write(self, host: Host, wanted: WorkerInputs) -> None:
        if wanted.verify:
            _routes(host).verify(wanted.spec, wanted.settings)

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

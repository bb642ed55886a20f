"""An HttpWorker."""

from pydantic import Field

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.client.port import Content
from pulumi_takoform.form.gate import gate_problem
from pulumi_takoform.form.specs import DEFAULT_TIMEOUT_SECONDS, TOTAL_WEIGHT, Deployment, TimeoutSeconds, WorkerSpec
from pulumi_takoform.provisioning.decision import Intent
from pulumi_takoform.provisioning.hosts import Hosts
from pulumi_takoform.provisioning.kind import Kind
from pulumi_takoform.provisioning.review import Review
from pulumi_takoform.provisioning.stored import UNKNOWN, Inputs, Values, is_unknown, set_for_you
from pulumi_takoform.provisioning.worker_replacement import review_replacement
from pulumi_takoform.text import quote_all

_UNKNOWN_URL = "https://not-known-yet.invalid"
_UNKNOWN_DEPLOYMENT = [{"url": _UNKNOWN_URL, "handlers": ["not-known-yet"], "weight": TOTAL_WEIGHT}]


class WorkerInputs(Inputs):
    """The inputs of an HttpWorker, as they stand in a plan and in state."""

    versions: Deployment = Field(description="The active deployment.")
    timeout_seconds: TimeoutSeconds = Field(DEFAULT_TIMEOUT_SECONDS, description="How long one call may take.")
    handlers: list[str] | None = set_for_you("the handlers that every version declares.")


class Worker(Kind[WorkerInputs]):
    noun = "worker"
    model = WorkerInputs

    def holds(self, content: Content | None) -> bool:
        return isinstance(content, WorkerSpec)

    def stand_ins(self, given: Values) -> Values:
        """A URL is often another resource's output. While only that is unknown, the handlers can still be judged."""
        versions = given.get("versions")
        if isinstance(versions, list):
            versions = [
                version | {"url": _UNKNOWN_URL}
                if isinstance(version, dict) and is_unknown(version.get("url"))
                else version
                for version in versions
            ]
        return {"versions": _UNKNOWN_DEPLOYMENT if is_unknown(versions) else versions}

    def judge(self, review: Review[WorkerInputs], hosts: Hosts) -> Values:
        declaration, spec = review.declaration, self.content(review.wanted)
        if review.intent and not (host := hosts.for_review(review)).embedded:
            raise TakoformError(
                f"{host.endpoint} does not serve the HttpWorker Form; only `takoform-cron serve` does. On this host, "
                'deploy the worker with its own tools, and pass its name: worker="api".'
            )
        known = spec.model_dump()["versions"] != _UNKNOWN_DEPLOYMENT
        if known and declaration.triggers and (problem := gate_problem(declaration.logical_name, spec.handlers)):
            callers = quote_all(trigger.logical_name for trigger in declaration.triggers)
            raise TakoformError(f"{problem} These triggers call it: {callers}.")
        if review.intent is Intent.REPLACING and review.predecessor:
            review_replacement(host, review, spec, review.predecessor)
        return {"handlers": self.observed(spec, {})["handlers"] if known else UNKNOWN}

    def content(self, wanted: WorkerInputs) -> WorkerSpec:
        return WorkerSpec.model_construct(versions=wanted.versions, timeout_seconds=wanted.timeout_seconds)

    def observed(self, content: Content, inputs: Values) -> Values:
        assert isinstance(content, WorkerSpec)
        shared = [name for name in content.versions[0].handlers if all(name in v.handlers for v in content.versions)]
        return content.model_dump() | {"handlers": shared}

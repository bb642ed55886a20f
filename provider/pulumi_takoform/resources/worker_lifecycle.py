"""What is particular to an HttpWorker's life cycle."""

from pulumi.output import UNKNOWN

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.client.port import Content
from pulumi_takoform.form.gate import gate_problem
from pulumi_takoform.form.specs import TOTAL_WEIGHT, WORKER_FORM, WorkerSpec
from pulumi_takoform.resources.lifecycle import Lifecycle
from pulumi_takoform.resources.models import WorkerInputs
from pulumi_takoform.resources.review import Props, Review, is_unknown
from pulumi_takoform.text import quote_all

_UNKNOWN_URL = "https://not-known-yet.invalid"
_UNKNOWN_DEPLOYMENT = [{"url": _UNKNOWN_URL, "handlers": ["not-known-yet"], "weight": TOTAL_WEIGHT}]


class WorkerLifecycle(Lifecycle[WorkerInputs]):
    noun = "worker"
    kind = WorkerSpec
    model = WorkerInputs

    def _stand_ins(self, news: Props) -> Props:
        """A URL is often another resource's output. While only that is unknown, the handlers can still be judged."""
        versions = news.get("versions")
        if isinstance(versions, list):
            versions = [
                version | {"url": _UNKNOWN_URL}
                if isinstance(version, dict) and is_unknown(version.get("url"))
                else version
                for version in versions
            ]
        return {"versions": _UNKNOWN_DEPLOYMENT if is_unknown(versions) else versions}

    def _judge(self, review: Review[WorkerInputs]) -> Props:
        wanted, hints = review.wanted, review.hints
        if not review.olds and WORKER_FORM not in (host := self.hosts.connect(wanted)).forms:
            raise TakoformError(
                f"{host.endpoint} does not serve the HttpWorker Form; only `takoform-cron serve` does. On this host, "
                'deploy the worker with its own tools, and pass its name: worker="api".'
            )
        # Replacing a worker deletes its triggers before the engine checks them, so their refusals must come from here.
        if review.destructive and hints.get("refused_triggers"):
            raise TakoformError(
                f"it is not replaced while these triggers are refused: {quote_all(hints['refused_triggers'])}"
            )
        spec = _spec(wanted)
        if spec.model_dump()["versions"] == _UNKNOWN_DEPLOYMENT:
            return {"handlers": UNKNOWN}
        if hints.get("triggers") and (problem := gate_problem(hints["logical_name"], spec.handlers)):
            raise TakoformError(f"{problem} These triggers call it: {quote_all(hints['triggers'])}.")
        return {"handlers": self._observed(spec)["handlers"]}

    def _content(self, wanted: WorkerInputs) -> Content:
        return _spec(wanted)

    def _observed(self, content: Content) -> Props:
        assert isinstance(content, WorkerSpec)
        shared = [name for name in content.versions[0].handlers if all(name in v.handlers for v in content.versions)]
        return content.model_dump() | {"handlers": shared}


def _spec(wanted: WorkerInputs) -> WorkerSpec:
    return WorkerSpec.model_construct(versions=wanted.versions, timeout_seconds=wanted.timeout_seconds)

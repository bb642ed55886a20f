"""What is particular to a trigger's life cycle: the handler gate, offerings, and a worker that never changes."""

import sys
from contextlib import suppress

from pulumi.output import UNKNOWN

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.client.port import Attachment, Content, Host, Resource, Selection, WorkerFacts
from pulumi_takoform.cron.words import describe_text
from pulumi_takoform.form.gate import gate_problem, missing_worker_problem
from pulumi_takoform.resources.lifecycle import Lifecycle
from pulumi_takoform.resources.models import TriggerInputs
from pulumi_takoform.resources.review import Props, Review, is_unknown
from pulumi_takoform.text import quote


class TriggerLifecycle(Lifecycle[TriggerInputs]):
    noun = "trigger"
    kind = Attachment
    model = TriggerInputs

    def _stand_ins(self, news: Props) -> Props:
        return {
            field: value
            for field, value in (("cron", "0 0 * * *"), ("worker", "unknown"))
            if is_unknown(news.get(field))
        }

    def _judge(self, review: Review[TriggerInputs]) -> Props:
        wanted = review.wanted
        if not review.olds and not review.unknown & {"offering", "space"}:
            host = self.hosts.connect(wanted)
            if problem := host.offering_problem(wanted.space, self._offering(wanted), cached=review.cached):
                raise TakoformError(problem)
        verified = (
            _declared_gate(review) if review.hints.get("worker_handlers") is not None else self._asked_gate(review)
        )
        if not verified and not review.olds:  # The engine shows this line in a preview, as it does not the inputs.
            print(
                f"trigger {quote(wanted.name)}: its worker's scheduled handler is unverified until `up`",
                file=sys.stderr,
            )
        schedule = UNKNOWN if "cron" in review.unknown else describe_text(wanted.cron)
        return {"schedule": schedule, "gate": "verified" if verified else "unverified"}

    def _asked_gate(self, review: Review[TriggerInputs]) -> bool:
        wanted, olds = review.wanted, review.olds
        if review.unknown & {"worker", "space", "deployment"}:
            return False
        host = self.hosts.connect(wanted)
        writing = olds.get("cron") != wanted.cron or not olds
        facts = None
        if review.cached:
            with suppress(_GateError):  # Never refuse on an old answer: the worker may have been deployed since.
                facts = _passing(host, wanted, writing=writing, cached=True)
        if (facts or _passing(host, wanted, writing=writing, cached=False)).versions is not None:
            return True
        if _leaves_its_worker(review):
            raise TakoformError(
                f"worker {quote(wanted.worker)}: a change of worker deletes the old trigger first, and Host API "
                f"{host.api} cannot say beforehand whether this one has a scheduled handler. Pass "
                'deployment="<the name of its WorkerDeployment>", so that it can be verified.'
            )
        return False

    def _content(self, wanted: TriggerInputs) -> Content:
        return Attachment(wanted.worker, wanted.cron, wanted.worker_uid)

    def _cleared(self, host: Host, wanted: TriggerInputs) -> Content:
        if wanted.worker_uid:  # An HttpWorker, whose host applies the gate in the change's own transaction.
            return self._content(wanted)
        return Attachment(wanted.worker, wanted.cron, _passing(host, wanted, writing=True, cached=False).uid)

    def _observed(self, content: Content) -> Props:
        assert isinstance(content, Attachment)
        return {"worker": content.worker, "cron": content.cron, "schedule": describe_text(content.cron)}

    def _offering(self, wanted: TriggerInputs) -> Selection | None:
        return Selection(wanted.offering.id, wanted.offering.revision) if wanted.offering else None

    def _cannot_adopt(self, existing: Resource, wanted: TriggerInputs) -> str | None:
        assert isinstance(existing.content, Attachment)
        if existing.content.worker != wanted.worker:
            return f"on another worker, {quote(existing.content.worker)}"
        if existing.offering and wanted.offering and existing.offering.id != wanted.offering.id:
            return f"with another offering, {quote(existing.offering.id)}"
        return None

    def _changed(self, field: str, olds: Props, news: Props) -> bool:
        old, new = olds.get(field), news.get(field)
        if field == "offering" and isinstance(old, dict) and isinstance(new, dict):
            return super()._changed("id", old, new)
        if field == "worker" and "worker_uid" in news and (is_unknown(news["worker_uid"]) or "worker_uid" in olds):
            return super()._changed("worker_uid", olds, news)  # A worker that is replaced may keep its name.
        return super()._changed(field, olds, news)


class _GateError(TakoformError):
    pass


def _declared_gate(review: Review[TriggerInputs]) -> bool:
    """Judge an HttpWorker by what the program declares, so that a handler and its trigger can arrive together."""
    wanted, handlers, space = review.wanted, review.hints["worker_handlers"], review.hints.get("worker_space")
    if not is_unknown(space) and "space" not in review.unknown and space != wanted.space:
        raise TakoformError(
            f"space {quote(wanted.space)}: a trigger must be in its worker's space. Pass space={quote(str(space))}."
        )
    if is_unknown(handlers):
        return False
    if problem := gate_problem(wanted.worker, [("", handlers)]):
        raise TakoformError(problem)
    return True


def _passing(host: Host, wanted: TriggerInputs, *, writing: bool, cached: bool) -> WorkerFacts:
    """What the host knows of the worker, unless that is a reason to refuse."""
    facts = host.worker(wanted.space, wanted.worker, wanted.deployment, cached=cached)
    if facts is None:
        raise _GateError(missing_worker_problem(wanted.worker, wanted.space))
    if facts.versions is not None and (problem := gate_problem(wanted.worker, facts.versions)):
        raise _GateError(problem)
    if writing and not facts.ready:
        raise _GateError(
            f"worker {quote(wanted.worker)} is not ready. A trigger that is made or changed now can stay stuck, and "
            "block the worker's next update. Apply the worker again, and retry when it is ready."
        )
    return facts


def _leaves_its_worker(review: Review[TriggerInputs]) -> bool:
    if review.replaced is not None:
        return (review.replaced["space"], review.replaced["worker"]) != (review.wanted.space, review.wanted.worker)
    content = review.existing.content if review.existing else None
    return isinstance(content, Attachment) and content.worker != review.wanted.worker

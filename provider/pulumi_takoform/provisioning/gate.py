"""Apply the handler gate to a declared trigger, from the program or from reads of the host."""

from contextlib import suppress
from typing import Any, Protocol

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.client.port import Attachment, Host, WorkerFacts
from pulumi_takoform.form.gate import gate_problem, missing_worker_problem
from pulumi_takoform.provisioning.hosts import Hosts
from pulumi_takoform.provisioning.review import Review
from pulumi_takoform.provisioning.stored import is_unknown
from pulumi_takoform.text import quote

NEEDS_DEPLOYMENT = 'Pass deployment="<the name of its WorkerDeployment>", so that it can be verified.'


class _WorkerReference(Protocol):
    @property
    def space(self) -> str: ...
    @property
    def worker(self) -> str: ...
    @property
    def deployment(self) -> str | None: ...


class _GateError(TakoformError):
    pass


def is_verified(review: Review[Any], hosts: Hosts) -> bool | None:
    """Say whether the worker is known to have a scheduled handler. Raises if it is known to have none.

    The answer is False if the host cannot say, and None if a preview cannot tell yet.
    """
    if review.declaration.worker_handlers is not None:
        return _by_the_program(review)
    if not review.knows("worker", "space", "deployment"):
        return None
    wanted, host = review.wanted, hosts.for_review(review)
    try:
        facts = _ask(host, review)
    except TakoformError:
        # Old inputs do not say which Host API made the trigger, and its worker may show only on that one.
        others = () if review.step else hosts.on_other_apis(wanted, host)
        home = next((other for other in others if other.find(review.previous["space"], review.previous["name"])), None)
        if home is None:
            raise
        facts = _ask(home, review)
    if facts.versions is None and _leaves_its_worker(review):
        raise TakoformError(
            f"worker {quote(wanted.worker)}: a change of worker deletes the old trigger first, and Host API "
            f"{host.api} cannot say beforehand whether this one has a scheduled handler. {NEEDS_DEPLOYMENT}"
        )
    return facts.versions is not None


def passing_worker(host: Host, wanted: _WorkerReference, *, writing: bool, cached: bool) -> WorkerFacts:
    """Return what the host knows of the worker. Raises if that is a reason to refuse."""
    if cached:
        with suppress(_GateError):  # Never refuse on an old answer: the worker may have been deployed since.
            return _passing_worker(host, wanted, writing=writing, cached=True)
    return _passing_worker(host, wanted, writing=writing, cached=False)


def _passing_worker(host: Host, wanted: _WorkerReference, *, writing: bool, cached: bool) -> WorkerFacts:
    facts = host.worker(wanted.space, wanted.worker, wanted.deployment, cached=cached)
    if facts is None:
        other_api = "" if host.embedded else f" This asked Host API {host.api}; takoform:api picks another."
        raise _GateError(missing_worker_problem(wanted.worker, wanted.space) + other_api)
    if facts.versions is not None and (problem := gate_problem(wanted.worker, facts.versions)):
        raise _GateError(problem)
    if writing and facts.not_ready:
        raise _GateError(
            f"worker {quote(wanted.worker)} is not ready. A trigger that is made or changed now can stay stuck, and "
            f"block the worker's next update. {facts.not_ready}"
        )
    return facts


def _by_the_program(review: Review[Any]) -> bool | None:
    """Judge a worker resource by what the program declares, so that a handler and its trigger can arrive together."""
    wanted, handlers, space = review.wanted, review.declaration.worker_handlers, review.declaration.worker_space
    if not is_unknown(space) and review.knows("space") and space != wanted.space:
        raise TakoformError(
            f"space {quote(wanted.space)}: a trigger must be in its worker's space. Pass space={quote(str(space))}."
        )
    if is_unknown(handlers):
        return None
    if problem := gate_problem(wanted.worker, [("", handlers)]):
        raise TakoformError(problem)
    return True


def _ask(host: Host, review: Review[Any]) -> WorkerFacts:
    writing = review.step is not None or review.previous.get("cron") != review.wanted.cron
    return passing_worker(host, review.wanted, writing=writing, cached=review.cached)


def _leaves_its_worker(review: Review[Any]) -> bool:
    wanted, old = review.wanted, review.predecessor
    if review.step and old:
        return (old.address[0], old.worker) != (wanted.space, wanted.worker)
    live = review.existing.content if review.existing else None
    return isinstance(live, Attachment) and live.worker != wanted.worker

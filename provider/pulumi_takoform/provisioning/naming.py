"""Decide what to do about the resource that has a wanted name, and say why a name is refused."""

from typing import Any

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.client.port import Attachment, Host, Resource
from pulumi_takoform.client.settings import from_environment
from pulumi_takoform.form.ownership import Owner
from pulumi_takoform.form.specs import AnyWorkerSpec
from pulumi_takoform.provisioning.decision import CreateOptions, Decision, ExistingResource, Holder, decide
from pulumi_takoform.provisioning.holders import calls_our_worker, find_renamed, holder_of
from pulumi_takoform.provisioning.kinds.base import ResourceKind
from pulumi_takoform.provisioning.review import Review
from pulumi_takoform.text import quote

ADOPT_COMMAND = "`TAKOFORM_ADOPT=1 pulumi up`"
AUDIT_COMMAND = "`pulumi stack export | takoform-cron audit --delete`"
_ALLOWED = (Decision.CREATE, Decision.CREATE_IF_DELETED, Decision.SWAP, Decision.TAKE_OVER)
_WAY_OUT = {
    Holder.SAME_STACK_AND_RESOURCE: (
        "If `--replace` or a taint hides that it is this resource, make the change without that."
    ),
    Holder.SAME_STACK_NAME: (
        "If it is this resource, renamed in the program, give it an alias. If it is another that gives up the name, "
        "list that one in depends_on."
    ),
}


def review_name(kind: ResourceKind[Any], host: Host, review: Review[Any], *, cached: bool) -> None:
    """Fill in the review's `existing`, `decision` and `swapped`. Raises if the decision is to refuse."""
    review.existing = found = host.find(review.wanted.space, review.wanted.name, cached=cached)
    review.decision, review.swapped = Decision.CREATE, None
    if found and (reason := _decide(kind, host, review, found)):
        if not cached:
            raise TakoformError(f"name {quote(found.name)} is taken in space {quote(found.space)}{reason}")
        review_name(kind, host, review, cached=False)  # Never refuse on an old answer.
    elif review.decision is Decision.SWAP:
        review.swapped = found
    elif review.decision is Decision.CREATE and not kind.is_worker:
        review.swapped = find_renamed(host, review, cached=cached)


def _decide(kind: ResourceKind[Any], host: Host, review: Review[Any], found: Resource) -> str | None:
    """Set the review's decision, and return the rest of the message if that is a refusal."""
    wanted, declaration = review.wanted, review.declaration
    same_kind = kind.holds(found.content)
    if kind.is_worker and not same_kind and isinstance(found.content, AnyWorkerSpec):
        return (
            " by a worker of the other class. An HttpWorker and an HttpEndpoint cannot take each other's place under "
            "one name. Pass another name: the triggers follow, and keep their history."
        )
    if not (same_kind or (isinstance(found.content, Attachment) and not kind.is_worker)):
        return f" by something that is not a {kind.noun} ({quote(found.form)}). Pass another name."
    obstacle = kind.obstacle(found, review)
    owner = host.ownership(found).owner
    holder = holder_of(found, owner, review)
    # While a value is unknown the two may be identical, and `up` looks again.
    identical = not obstacle and (kind.is_same(found.content, wanted) or bool(review.unknown - {"worker_uid"}))
    options = CreateOptions(
        worker=kind.is_worker,
        derived_name=wanted.derived_name,
        adopt=wanted.adopt,
        recover=from_environment("ADOPT") == "1",
        retained=declaration.retained,
        deletes_first=declaration.deletes_first,
    )
    existing = ExistingResource(holder, not obstacle, identical, calls_our_worker(found, review))
    assert review.step is not None
    review.decision = decide(review.step, options, existing)
    if review.decision in _ALLOWED:
        return None
    if not same_kind and review.decision is not Decision.REFUSE_RETAINED:
        return _other_class(found)
    return _reason(review.decision, kind.noun, holder, owner, obstacle)


def _other_class(found: Resource) -> str:
    assert isinstance(found.content, Attachment)
    theirs = "TimezoneSchedule" if found.content.timezone else "WorkerCronTrigger"
    return (
        f" by a {theirs}. If that is this resource, whose class you changed, give it "
        f'aliases=[pulumi.Alias(type_="pulumi-python:dynamic/takoform:{theirs}")]. If not, pass another name.'
    )


def _reason(decision: Decision, noun: str, holder: Holder, owner: Owner | None, obstacle: str | None) -> str:
    owned = f" that {owner} owns" if owner else ""
    if decision is Decision.REFUSE_RETAINED:
        return (
            f" by the {noun} that this one replaces, which is retained. It is still live. Pass another name, or undo "
            "the change and run `pulumi up`."
        )
    if decision is Decision.REFUSE_UNPROVED:
        forced = "`--replace` or a taint hides that it is this stack's, " if noun == "worker" else ""
        return (
            f" by a {noun} that looks like this one. Either {forced}an update of this stack was cut off while it made "
            f"that {noun}, or it belongs to a stack of the same name on another backend. If it is this stack's, run "
            f"{ADOPT_COMMAND} once, with the same options. If not, pass another name or space."
        )
    if holder in _WAY_OUT:
        adopting = "" if obstacle else " To take it over, pass adopt=True."
        return (
            f" by a {noun}{owned}{f', {obstacle}' if obstacle else ''}. {_WAY_OUT[holder]} If a restore or a cut-off "
            f"update left it, {AUDIT_COMMAND} removes it.{adopting} If it belongs to a stack of the same name on "
            "another backend, choose another name."
        )
    if decision is Decision.REFUSE_UNFIT:
        return f" by a {noun}{owned}, {obstacle}, so even adopt=True will not take it over. Pass another name."
    return (
        f"{f' by a {noun}{owned}' if owner else ''}. Pass adopt=True to take that {noun} over, or another name. If it "
        "is this resource, renamed in the program, give it an alias."
    )

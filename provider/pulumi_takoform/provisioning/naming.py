"""Find out whose resource has a wanted name, decide, and say why a name is refused."""

from typing import Any

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.client.port import Host, Resource
from pulumi_takoform.client.settings import from_environment
from pulumi_takoform.form.ownership import Owner
from pulumi_takoform.provisioning.decision import CreateOptions, Decision, ExistingResource, Holder, decide
from pulumi_takoform.provisioning.kinds.base import ResourceKind
from pulumi_takoform.provisioning.review import Review
from pulumi_takoform.text import quote

RECOVERY = "`TAKOFORM_ADOPT=1 pulumi up`"
_ALLOWED = (Decision.CREATE, Decision.CREATE_IF_DELETED, Decision.RESUME, Decision.TAKE_OVER)


def review_name(kind: ResourceKind[Any], host: Host, review: Review[Any], *, cached: bool) -> None:
    """Fill in the review's existing and decision. Raises if the decision is to refuse."""
    wanted = review.wanted
    review.existing = found = host.find(wanted.space, wanted.name, cached=cached)
    review.decision = Decision.CREATE
    if found is None:
        return
    taken = f"name {quote(wanted.name)} is taken in space {quote(wanted.space)}"
    fits = kind.holds(found.content)
    obstacle = kind.obstacle(found, review) if fits else None
    owner = host.ownership(found).owner if fits else None
    # While a value is unknown the two may be identical, and `up` looks again.
    identical = (
        fits and not obstacle and (kind.is_same(found.content, wanted) or bool({*review.unknown} - {"worker_uid"}))
    )
    recover = from_environment("ADOPT") == "1"
    assert review.step is not None
    review.decision = decide(
        review.step,
        CreateOptions(wanted.derived_name, wanted.adopt, recover, review.declaration.retained),
        ExistingResource(_holder(found, owner, review), fits and not obstacle, identical),
    )
    if review.decision in _ALLOWED:
        return
    if cached:  # Never refuse on an old answer.
        review_name(kind, host, review, cached=False)
    elif fits:
        raise TakoformError(taken + _reason(review.decision, kind.noun, owner, obstacle))
    else:
        raise TakoformError(f"{taken} by something that is not a {kind.noun} ({quote(found.form)}). Pass another name.")


def _holder(found: Resource, owner: Owner | None, review: Review[Any]) -> Holder:
    declaration, old = review.declaration, review.predecessor
    if old and old.state:
        if old.state.uid == found.uid and (owner is None or owner.id == old.state.owner_id):
            return Holder.PREDECESSOR
    elif (
        old
        and (old.space, old.name) == (found.space, found.name)
        and (not owner or declaration.shares_stack_name(owner))
    ):
        return Holder.PREDECESSOR
    if owner and not declaration.shares_stack_name(owner):
        return Holder.ANOTHER_STACK
    if found.uid in review.leaving and not (old and old.state and old.state.uid == found.uid):
        return Holder.LEAVING
    if owner is None:
        return Holder.UNRECORDED
    return Holder.NAMESAKE if owner.resource == declaration.default_name else Holder.SAME_STACK_NAME


def _reason(decision: Decision, noun: str, owner: Owner | None, obstacle: str | None) -> str:
    owned = f" that {owner} owns" if owner else ""
    match decision:
        case Decision.REFUSE_KEPT:
            return (
                f" by the {noun} that this one replaces, which is retained or could not be deleted. It is still live. "
                "Pass another name, or undo the change and run `pulumi up`."
            )
        case Decision.REFUSE_TWIN:
            return (
                f" by an identical {noun}. Either an update of this stack was cut off while it made that {noun}, or it "
                "belongs to a stack of the same name on another backend. If it is this stack's, run "
                f"{RECOVERY} once. If not, pass another name or space."
            )
        case Decision.REFUSE_UNFIT:
            return f" by a {noun}{owned} {obstacle}, so even adopt=True will not take it over. Pass another name."
    return (
        f"{f' by a {noun}{owned}' if owner else ''}. Pass adopt=True to take that {noun} over, or another name. If it "
        "is this resource, renamed in the program, give it an alias."
    )

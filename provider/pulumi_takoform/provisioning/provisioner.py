"""Review, create, find, update and delete a resource of any kind on its host."""

import re
import secrets
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic

from pulumi_takoform.client.errors import RefusedError, TakoformError, UncertainError
from pulumi_takoform.client.port import Host, Resource
from pulumi_takoform.form.names import IDENTIFIER_PATTERN, check_space
from pulumi_takoform.form.ownership import OWNED_BY_ANOTHER, Owner
from pulumi_takoform.provisioning.decision import Decision
from pulumi_takoform.provisioning.declaration import Declaration
from pulumi_takoform.provisioning.hosts import Hosts
from pulumi_takoform.provisioning.kinds.base import ResourceKind
from pulumi_takoform.provisioning.naming import RECOVERY, review_name
from pulumi_takoform.provisioning.review import InputsT, Review
from pulumi_takoform.provisioning.stored import Connection, Inputs, State, Values
from pulumi_takoform.text import quote


@dataclass(frozen=True)
class LocatedResource:
    """A resource, where it is, and whose."""

    host: Host
    resource: Resource
    owner_id: str
    default_name: str


class Provisioner(Generic[InputsT]):
    def __init__(self, kind: ResourceKind[InputsT], hosts: Hosts) -> None:
        self.kind = kind
        self.hosts = hosts

    def review(self, review: Review[InputsT]) -> Values:
        """Raises for whatever could refuse the declaration later. Returns the inputs that are set for the user."""
        if review.step and review.knows("space", "name"):
            review_name(self.kind, self.hosts.for_review(review), review, cached=review.cached)
        return self.kind.judge(review, self.hosts)

    def create(self, review: Review[InputsT]) -> LocatedResource:
        """It deletes nothing, whatever has the name."""
        wanted, host = review.wanted, self.hosts.for_review(review)
        review_name(self.kind, host, review, cached=False)
        resumed = review.predecessor.state if review.predecessor and review.decision is Decision.RESUME else None
        owner = review.declaration.as_owner(resumed.owner_id if resumed else secrets.token_hex(8))
        self.kind.before_write(host, wanted)
        if review.existing is None:
            made = self._make(host, wanted, owner)
            self._configure_or_undo(host, made, wanted, owner)
            return LocatedResource(host, made, owner.id, owner.resource)
        self.kind.prepare(host, review.existing, wanted, None)  # The recorded owner may be about to change.
        if review.decision is Decision.TAKE_OVER and host.embedded:  # Even with no change, to record the owner.
            made = host.update(review.existing, self.kind.content_to_send(host, wanted), owner, adopt=True)
        else:
            made = self._make_match(host, review.existing, wanted, owner)
        self.kind.configure(host, made.uid, wanted, owner)
        return LocatedResource(host, made, owner.id, owner.resource)

    def find(self, state: State) -> LocatedResource | None:
        """The resource, on the configured host. Only the host that made it can say that it is gone."""
        host = self.hosts.connect(self.hosts.connection_for(state), state.api)
        found = host.read(state.space, state.name, state.uid)
        if found and (found.space, found.name) == state.address and self.kind.holds(found.content):
            return LocatedResource(host, found, state.owner_id, state.default_name)
        subject = f"{self.kind.noun} {quote(state.name)} (uid {quote(state.uid)})"
        if host.endpoint != state.endpoint:
            raise TakoformError(
                f"{subject} was made on {state.endpoint}, but the endpoint is now {host.endpoint}, which does not have "
                "it. It may still be live, so it stays in state. Set the endpoint back; to move to another host, "
                "destroy the stack on the old one first, or use `pulumi state delete` if that one is gone for good."
            )
        if found or host.api != state.api or state.form not in host.forms:
            raise TakoformError(
                f"{subject} was made through Host API {state.api} as {quote(state.form)}, which {host.endpoint} no "
                "longer serves. It may still be live, so it stays in state."
            )
        if doubt := host.absence_doubt(
            state.space, state.uid, state.form, state.form_digest, state.worker or state.name
        ):
            raise TakoformError(
                f"{subject} is not found, but {doubt}. It may still be live, so it stays in state. If it is really "
                "gone, use `pulumi state delete`."
            )
        return None

    def look_up(self, connection: Connection, api: str | None, space: str, reference: str) -> LocatedResource:
        """A resource that the program only reads. `reference` is NAME, SPACE/NAME or a uid."""
        given_space, _, name = reference.rpartition("/")
        try:
            space = check_space(given_space or space)
        except ValueError as error:
            raise TakoformError(str(error)) from None
        host = self.hosts.connect(connection, api)
        valid = re.fullmatch(IDENTIFIER_PATTERN, name)
        found = (host.find(space, name) or host.read(space, name, name)) if valid else None
        if found is None or not self.kind.holds(found.content):
            raise TakoformError(f"{host.endpoint} has no {self.kind.noun} {quote(name)} in space {quote(space)}.")
        return LocatedResource(host, found, "", "")

    def update(self, state: State, seen: Values, wanted: InputsT, declaration: Declaration) -> LocatedResource:
        """`seen` is what the resource said when this stack last looked."""
        located, subject = self.find(state), f"{self.kind.noun} {quote(state.name)}"
        if located is None:
            raise TakoformError(f"{subject} has been deleted on the host. `pulumi up --refresh` makes it again.")
        host, found, owner = located.host, located.resource, declaration.as_owner(state.owner_id)
        assert found.content is not None
        if not self.kind.is_same(found.content, wanted):
            self._refuse_if_adopted(located)
            now = self.kind.observed(found.content, seen)
            edited = any(
                seen.get(field) != now[field] for field in self.kind.model.fields_that("update") if field in now
            )
            if edited and not found.trouble:
                raise TakoformError(
                    f"{subject} has been changed on the host since this stack last saw it, so the plan was made from "
                    "old facts. `pulumi up --refresh` shows the change, and then overwrites it."
                )
        self.kind.before_write(host, wanted)
        self.kind.prepare(host, found, wanted, owner)
        changed = self._make_match(host, found, wanted, owner)
        self.kind.configure(host, found.uid, wanted, owner)
        return LocatedResource(host, changed, owner.id, owner.resource)

    def _refuse_if_adopted(self, located: LocatedResource) -> None:
        if owner := _new_owner(located):
            raise TakoformError(
                f"{self.kind.noun} {quote(located.resource.name)} has been adopted by {owner}, so this stack cannot "
                "change it. Remove it from this program, which leaves it on the host."
            )

    def _make(self, host: Host, wanted: InputsT, owner: Owner) -> Resource:
        content = self.kind.content_to_send(host, wanted)
        try:
            return host.create(wanted.space, wanted.name, content, self.kind.offering(wanted), owner)
        except UncertainError as error:
            with suppress(TakoformError):
                found = host.find(wanted.space, wanted.name)
                if (
                    found
                    and not found.trouble
                    and (found.uid == error.accepted_uid or host.ownership(found).owner == owner)
                ):
                    return found
            raise UncertainError(f"{error} The {self.kind.noun} may have been made. {_recovery(wanted)}") from None

    def _configure_or_undo(self, host: Host, made: Resource, wanted: InputsT, owner: Owner) -> None:
        try:
            self.kind.configure(host, made.uid, wanted, owner, is_new=True)
        except TakoformError as error:
            try:
                host.delete(made, owner)  # No state will know of it.
            except TakoformError:
                raise UncertainError(f"{error} The {self.kind.noun} was made. {_recovery(wanted)}") from None
            raise

    def _make_match(self, host: Host, found: Resource, wanted: InputsT, owner: Owner) -> Resource:
        if not found.trouble and self.kind.is_same(found.content, wanted):
            return found
        changed = host.update(found, self.kind.content_to_send(host, wanted), owner)
        again = host.read(found.space, found.name, found.uid) if found.trouble else None
        if again and again.trouble:
            raise TakoformError(
                f"{self.kind.noun} {quote(found.name)} was applied again, and the host still says that {again.trouble}."
            )
        return changed


def _recovery(wanted: Inputs) -> str:
    step = f"run {RECOVERY}" if wanted.derived_name else "pass adopt=True"
    return f"Run `pulumi up` again, and {step} if it says that the name is taken."


def _new_owner(located: LocatedResource) -> Owner | None:
    """Who has adopted the resource since this stack made or adopted it."""
    owner = located.host.ownership(located.resource).owner
    return owner if owner and owner.id != located.owner_id else None


def delete(located: LocatedResource) -> Owner | None:
    """Returns the new owner instead, if the resource has one."""
    try:
        located.host.delete(located.resource, Owner(id=located.owner_id))
    except RefusedError as refusal:
        if refusal.code == OWNED_BY_ANOTHER and (owner := _new_owner(located)):
            return owner
        raise
    return None

"""Review, create, find, update and delete a resource of any kind on its host."""

import re
from contextlib import suppress
from typing import Generic

from pulumi_takoform.client.errors import RefusedError, TakoformError, UncertainError
from pulumi_takoform.client.port import Content, Host, Resource
from pulumi_takoform.form.gate import named_with_owners
from pulumi_takoform.form.names import IDENTIFIER_PATTERN, check_space
from pulumi_takoform.form.ownership import OWNED_BY_ANOTHER, Owner
from pulumi_takoform.provisioning.decision import Decision
from pulumi_takoform.provisioning.declaration import Declaration
from pulumi_takoform.provisioning.holders import new_owner
from pulumi_takoform.provisioning.hosts import Hosts
from pulumi_takoform.provisioning.kinds.base import ResourceKind
from pulumi_takoform.provisioning.locating import LocatedResource, find_successor, locate
from pulumi_takoform.provisioning.naming import ADOPT_COMMAND, AUDIT_COMMAND, review_name
from pulumi_takoform.provisioning.review import InputsT, Review
from pulumi_takoform.provisioning.stored import Connection, State, Values
from pulumi_takoform.text import quote


class Provisioner(Generic[InputsT]):
    def __init__(self, kind: ResourceKind[InputsT], hosts: Hosts) -> None:
        self.kind = kind
        self.hosts = hosts

    def review(self, review: Review[InputsT]) -> Values:
        """Raise for whatever could refuse the declaration later, and return the inputs that are set for the user."""
        if review.step and review.knows("space", "name"):
            review_name(self.kind, self.hosts.for_review(review), review, cached=review.cached)
        return self.kind.review(review, self.hosts)

    def create(self, review: Review[InputsT], *, is_plain: bool) -> LocatedResource:
        """Make the resource, by a swap or a take-over if need be. With `is_plain`, the check saw no need of either."""
        wanted, host, owner = review.wanted, self.hosts.for_review(review), new_owner(review)
        self.kind.before_write(host, wanted)
        made = self._create_without_looking(host, review, owner) if is_plain and host.embedded else None
        if made is None:
            review_name(self.kind, host, review, cached=False)
            if review.existing and review.decision is Decision.TAKE_OVER:
                return self._take_over(host, review.existing, wanted, owner)
            made = self._create(host, review, self.kind.content_to_send(host, wanted), owner, review.swapped)
        try:
            revision = self.kind.configure(host, made.uid, wanted, owner, is_new=True)
        except TakoformError as error:
            try:
                host.delete(made, owner)  # No state will know of it.
            except TakoformError:
                raise UncertainError(f"{error} The {self.kind.noun} was made. {_recovery(review)}") from None
            raise
        return LocatedResource(host, made, owner.id, revision)

    def find(self, state: State, *, rebuilding: bool = False) -> LocatedResource | None:
        """Return the resource on the configured host, or None if it is gone."""
        # A refresh or a destroy asks about each resource once, before it changes that one, so one list will do.
        cached = not self.hosts.has_program
        return locate(self.hosts.for_state(state), state, self.kind.noun, rebuilding=rebuilding, cached=cached)

    def is_gone(self, state: State) -> bool:
        """Say whether the host has surely lost the resource. For one that is there, a cached list is enough."""
        listed = self.hosts.for_state(state).find(state.space, state.name, cached=True)
        return not (listed and listed.uid == state.uid) and self.find(state) is None

    def has_lost_its_name(self, state: State) -> bool:
        """Say whether the name of a resource that is gone is now held by one of another lineage."""
        host = self.hosts.for_state(state)
        return host.find(state.space, state.name) is not None and find_successor(host, state) is None

    def look_up(self, connection: Connection, api: str | None, space: str, reference: str) -> LocatedResource:
        """Return a resource that the program only reads. `reference` is NAME, SPACE/NAME or a uid."""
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
        return LocatedResource(host, found, owner_id="")

    def update(self, state: State, seen: Values, wanted: InputsT, declaration: Declaration) -> LocatedResource:
        """Change the resource in place. `seen` is what it said when this stack last looked."""
        located, subject = self.find(state), f"{self.kind.noun} {quote(state.name)}"
        if located is None:
            raise TakoformError(f"{subject} has been deleted on the host. `pulumi up --refresh` makes it again.")
        host, found = located.host, located.resource
        recorded = (found.ownership or host.ownership(found)).owner
        # Within a lineage the host's id is the right one: a take-over was cut off, or the host was restored.
        owner = declaration.as_owner(recorded.id if recorded and recorded.lineage == state.lineage else state.owner_id)
        if not self.kind.is_same(found.content, wanted):
            if recorded and recorded.id != owner.id:
                raise TakoformError(
                    f"{subject} has been adopted by {recorded}, so this stack cannot change it. Remove it from this "
                    "program, which leaves it on the host."
                )
            if self._was_edited(found, seen):
                raise TakoformError(
                    f"{subject} has been changed on the host since this stack last saw it, so the plan was made from "
                    "old facts. `pulumi up --refresh` shows the change, and then overwrites it."
                )
        self.kind.before_write(host, wanted)
        self.kind.prepare(host, found, wanted, owner)
        changed = self._make_match(host, found, wanted, owner)
        revision = self.kind.configure(host, found.uid, wanted, owner)
        return LocatedResource(host, changed, owner.id, revision)

    def keep_program_name(self, state: State, declaration: Declaration) -> None:
        """Tell the embedded host an unchanged resource's name in the program. An alias changes it with no update."""
        if routes := self.hosts.for_state(state).embedded:
            routes.program_names.keep(state.space, state.uid, declaration.as_owner(state.owner_id))

    def delete(
        self, state: State, located: LocatedResource | None, asking: Owner, *, name_is_wanted: bool, is_first_half: bool
    ) -> Owner | None:
        """Delete the resource, as `find` gave it. If another declaration has adopted it, return that owner instead.

        With `is_first_half`, the create of its replacement is still to come.

        Unless the program still wants the name, this also deletes what has succeeded the resource under it within its
        lineage. Pulumi has no record of a successor whose create was cut off.
        """
        host = self.hosts.for_state(state)
        if located is None:
            if not name_is_wanted and (successor := find_successor(host, state)):
                self._delete(host, *successor, awaits_successor=is_first_half)
            return None
        try:
            self._delete(host, located.resource, asking, awaits_successor=is_first_half)
        except RefusedError as refusal:
            owner = host.ownership(located.resource).owner if refusal.code == OWNED_BY_ANOTHER else None
            if owner is None:
                raise
            if owner.lineage != state.lineage:
                return owner
            if not name_is_wanted:
                self._delete(host, located.resource, owner, awaits_successor=is_first_half)
        return None

    def _create_without_looking(self, host: Host, review: Review[InputsT], owner: Owner) -> Resource | None:
        """Create from what the check saw, since the embedded host applies every rule in the create's transaction.

        Returns None if the name or the worker has changed since, and nothing was made.
        """
        content = self.kind.content_to_send(host, review.wanted, cached=True)
        try:
            return self._create(host, review, content, owner, None)
        except RefusedError as refusal:
            if refusal.code in ("name_conflict", "invalid_spec"):
                return None
            raise

    def _create(
        self, host: Host, review: Review[InputsT], content: Content, owner: Owner, old: Resource | None
    ) -> Resource:
        wanted = review.wanted
        try:
            return host.create(wanted.space, wanted.name, content, self.kind.offering(wanted), owner, replaces=old)
        except UncertainError as error:
            with suppress(TakoformError):
                found = host.find(wanted.space, wanted.name)
                if found and not found.trouble and (found.uid == error.accepted_uid or _is_owned(host, found, owner)):
                    return found
            raise UncertainError(f"{error} The {self.kind.noun} may have been made. {_recovery(review)}") from None

    def _take_over(self, host: Host, existing: Resource, wanted: InputsT, owner: Owner) -> LocatedResource:
        self.kind.prepare(host, existing, wanted, None)  # The recorded owner is about to change.
        if host.embedded:  # Even with no change, to record the owner.
            taken = host.update(existing, self.kind.content_to_send(host, wanted), owner, adopt=True)
        else:
            taken = self._make_match(host, existing, wanted, owner)
        revision = self.kind.configure(host, taken.uid, wanted, owner)
        return LocatedResource(host, taken, owner.id, revision)

    def _was_edited(self, found: Resource, seen: Values) -> bool:
        assert found.content is not None
        now = self.kind.observed(found.content, seen)
        fields = (field for field in self.kind.model.fields_that("update") if field in now)
        return not found.trouble and any(seen.get(field) != now[field] for field in fields)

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

    def _delete(self, host: Host, resource: Resource, owner: Owner, *, awaits_successor: bool) -> None:
        try:
            host.delete(resource, owner, awaits_successor=awaits_successor)
        except RefusedError as refusal:
            in_use = self.kind.is_worker and refusal.code == "dependency_conflict"
            if not (in_use and (triggers := host.ownership(resource).triggers)):
                raise
            raise TakoformError(
                f"worker {quote(resource.name)} cannot be deleted while these triggers call it: "
                f"{named_with_owners(triggers)}. They keep firing, and Pulumi tries the delete again next time. If "
                "this program declares them, pass them the worker resource, and run `pulumi up` with no --target. If "
                "another stack does, move or delete them there first. If they were retained, or a restore or a "
                f"cut-off update left them, {AUDIT_COMMAND} removes them."
            ) from None


def _is_owned(host: Host, resource: Resource, owner: Owner) -> bool:
    recorded = host.ownership(resource).owner
    return recorded is not None and recorded.id == owner.id


def _recovery(review: Review[InputsT]) -> str:
    step = f"run {ADOPT_COMMAND}" if review.wanted.derived_name else "pass adopt=True"
    return f"Run `pulumi up` again, and {step} if it says that the name is taken."

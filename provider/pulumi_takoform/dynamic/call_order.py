"""What the engine's calls so far reveal, in one run of it.

A dynamic provider is told neither a resource's URN nor that a call is part of a replacement, so each declaration's
calls are put together here. Nothing here starts a delete: it can only hold back one that the engine has asked for.
"""

import threading
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.client.port import Address
from pulumi_takoform.form.ownership import Owner
from pulumi_takoform.provisioning.decision import Decision, Step
from pulumi_takoform.provisioning.declaration import Declaration
from pulumi_takoform.provisioning.gate import NEEDS_DEPLOYMENT
from pulumi_takoform.provisioning.review import Predecessor, Review
from pulumi_takoform.provisioning.stored import State, Values
from pulumi_takoform.text import quote


@dataclass(eq=False)
class Entry:
    """One declaration, and the calls so far for it. The engine makes those one after another."""

    declaration: Declaration
    old_inputs: Values | None = None
    predecessor: Predecessor | None = None
    review: Review[Any] | None = None
    """The review of the create that is to come."""
    postponed_review: Review[Any] | None = None
    """A preview's review of an unchanged trigger. `diff` makes it, unless the trigger is on the embedded host."""

    @property
    def step(self) -> Step:
        """Say what follows a check with no old inputs, which is the engine's last word before it acts."""
        if not self.declaration.deletes_first:
            return Step.CREATE_FIRST
        # A create, `--replace` and a taint all start with no old inputs.
        return Step.DELETE_FIRST if self.predecessor else Step.CANNOT_TELL


@dataclass(frozen=True)
class Deletion:
    """What is known of a delete that the engine asks for."""

    declaration: Declaration = field(default_factory=Declaration)
    """The one that replaces the trigger, or an empty one."""
    is_first_half: bool = False
    """Whether the create of its replacement is still to come."""
    objection: str | None = None
    """Why it must not happen: it may start a `--replace` whose create would be refused."""


class CallOrder:
    """The provider's threads share one. A lock guards all that it holds."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._entries: dict[str, Entry] = {}
        self._by_address: dict[Address, Entry] = {}
        self._by_old_address: dict[Address, Entry] = {}
        self._awaiting_diff: dict[Address, Entry] = {}
        self._awaiting_create: set[Entry] = set()
        self._cannot_tell: dict[Entry, Review[Any]] = {}
        self._without_old_inputs: dict[str, Entry] = {}  # By each `resource` that the host may have for their owner.
        self._to_delete_before_check: set[str] = set()
        self._deleted_before_check: dict[str, State] = {}  # By the owner's `resource`.
        self._swapped_unseen: dict[Address, Entry] = {}  # By the old address, which the engine did not show.
        self._leaving: set[str] = set()
        self._owner_ids: defaultdict[str, set[str]] = defaultdict(set)

    def checking(self, declaration: Declaration, olds: Values) -> Entry:
        """Return the declaration's entry. A replacement is checked twice, the second time with no old inputs."""
        with self._lock:
            # With ignore_changes=["*"], the engine passes the old inputs alone, and no declaration.
            key = declaration.default_name or f"{olds.get('space')}/{olds.get('name')}"
            entry = self._entries.setdefault(key, Entry(declaration))
            if olds:
                entry.old_inputs, entry.predecessor = olds, Predecessor.from_inputs(olds)
                old_address = olds["space"], olds["name"]
                self._awaiting_diff[old_address] = self._by_old_address[old_address] = entry
                if other := self._swapped_unseen.get(old_address):
                    raise TakoformError(
                        f"the host still records {quote(olds['name'])} under its old name in the program, which "
                        f"{quote(other.declaration.program_name)} now has. Run `pulumi up` once without that one."
                    )
            elif entry.predecessor:
                self._awaiting_diff.pop(entry.predecessor.address, None)
            elif deleted := next(filter(None, map(self._deleted_before_check.get, declaration.names)), None):
                entry.predecessor = Predecessor.from_state(deleted)
            return entry

    def reserve(self, entry: Entry, address: Address) -> None:
        """Give an address to a declaration. Raises if another in this program has it."""
        with self._lock:
            if self._by_address.setdefault(address, entry) is not entry:
                raise TakoformError(
                    f"name {quote(address[1])}: another resource in this program has it. Pass another name."
                )

    def diffing(self, state: State) -> Entry | None:
        """Return the entry whose check came just before. There is none in a refresh."""
        with self._lock:
            if entry := self._awaiting_diff.pop(state.address, None):
                entry.predecessor = Predecessor.from_state(state)
                self._owner_ids[state.uid].add(state.owner_id)
            return entry

    def will_delete_before_check(self, state: State) -> None:
        """Note a trigger that the engine replaces, and deletes first, because it depends on another such resource."""
        with self._lock:
            self._to_delete_before_check.add(state.uid)

    def complete(self, review: Review[Any], entry: Entry) -> None:
        """Add what the other calls have shown to the review of a create."""
        review.predecessor = entry.predecessor
        review.is_leaving, review.is_in_state = self._is_leaving, self._is_in_state
        if entry.declaration.worker_handlers is not None and review.knows("space", "worker"):
            worker = self.declared_at((review.wanted.space, review.wanted.worker))
            old = worker and worker.predecessor and worker.predecessor.state
            review.old_worker_uid = old.uid if old else None

    def will_create(self, entry: Entry, review: Review[Any]) -> None:
        """Keep the review of a check with no old inputs, for the delete and the create that may follow it."""
        with self._lock:
            entry.review, old, declaration = review, entry.predecessor, entry.declaration
            self._awaiting_create.add(entry)
            if review.step is Step.CANNOT_TELL:
                self._cannot_tell[entry] = review
            if old is None:
                self._without_old_inputs |= dict.fromkeys(declaration.names, entry)
            renamed = review.swapped if review.decision is Decision.CREATE else None
            if renamed and old is None:
                self._swapped_unseen[renamed.address] = entry
            deleted = old.state if old and review.step is Step.DELETE_FIRST and not declaration.retained else None
            if declaration.preview and (leaving := renamed or deleted):
                self._leaving.add(leaving.uid)

    def creating(self, address: Address) -> Entry | None:
        """Return the entry that is being created. Any delete for it has happened."""
        with self._lock:
            if entry := self._by_address.get(address):
                self._awaiting_create.discard(entry)
                self._cannot_tell.pop(entry, None)
            return entry

    def created(self, uid: str, owner_id: str) -> None:
        with self._lock:
            self._owner_ids[uid].add(owner_id)

    def declared_at(self, address: Address) -> Entry | None:
        with self._lock:
            return self._by_address.get(address)

    def has_another_owner(self, state: State) -> bool:
        """Say whether a resource in this program has taken over the uid. An outside host records no owner."""
        with self._lock:
            return bool(self._owner_ids[state.uid] - {state.owner_id})

    def deleting(self, state: State, recorded: Owner | None) -> Deletion:
        """Work out which replacement a delete is part of, if any. `recorded` is the owner that the host has."""
        if state.worker is None:
            return Deletion()
        with self._lock:
            if entry := self._replacer(state, recorded):
                return self._deleting_for(entry, state)
            if state.uid in self._to_delete_before_check:
                if recorded and recorded.resource:
                    self._deleted_before_check[recorded.resource] = state
                return Deletion(is_first_half=True)
            objections = (_objection(review, state) for review in self._cannot_tell.values())
            if objection := next(filter(None, objections), None):
                return Deletion(objection=objection)
            # A likeness is too little to pass anything on. Naming that declaration has the host alert what is lost.
            alike = self._look_alike(state) if recorded else None
            return Deletion(alike.declaration, is_first_half=alike in self._cannot_tell) if alike else Deletion()

    def _replacer(self, state: State, recorded: Owner | None) -> Entry | None:
        """Return the entry that had this trigger: by its old inputs, by the name that it wants, or by its owner."""
        if entry := self._by_old_address.get(state.address):
            return entry
        for entry, review in self._cannot_tell.items():
            if review.existing and review.existing.uid == state.uid:
                return entry
        return self._without_old_inputs.get(recorded.resource) if recorded else None

    def _look_alike(self, state: State) -> Entry | None:
        """Return the latest entry that seems new, and has this trigger's worker and cron."""
        for entry in reversed(self._without_old_inputs.values()):
            if (review := entry.review) and not (entry.predecessor or review.swapped):
                wanted = vars(review.wanted)
                if all(wanted.get(key) == getattr(state, key) for key in ("space", "worker", "cron")):
                    return entry
        return None

    def _deleting_for(self, entry: Entry, state: State) -> Deletion:
        if not (entry in self._awaiting_create and entry.declaration.deletes_first):
            return Deletion(entry.declaration)
        review = self._cannot_tell.get(entry)
        frees_the_name = review and review.existing and review.existing.uid == state.uid
        if review and not frees_the_name and (objection := _objection(review, state)):
            return Deletion(objection=objection)
        self._cannot_tell.pop(entry, None)
        entry.predecessor = Predecessor.from_state(state)
        return Deletion(entry.declaration, is_first_half=True)

    def _is_leaving(self, uid: str) -> bool:
        with self._lock:
            return uid in self._leaving

    def _is_in_state(self, address: Address) -> bool:
        with self._lock:
            return address in self._by_old_address


def _objection(review: Review[Any], state: State) -> str | None:
    """Say why the reviewed create could be refused after the delete of this trigger."""
    if review.decision is Decision.CREATE_IF_DELETED:
        return f"the name {quote(review.wanted.name)} is taken. Pass adopt=True, or another name."
    if not review.verified and (review.wanted.space, review.wanted.worker) != (state.space, state.worker):
        return f"worker {quote(review.wanted.worker)} may have no scheduled handler. {NEEDS_DEPLOYMENT}"
    return None

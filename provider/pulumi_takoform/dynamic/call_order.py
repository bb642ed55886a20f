"""What the engine's calls so far reveal, in one run of it.

A dynamic provider is told neither a resource's URN nor that a call is part of a replacement, so each declaration's
calls are put together here. Nothing here starts a delete: it can only hold back one that the engine has asked for.
"""

import threading
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.provisioning.decision import Decision, Step
from pulumi_takoform.provisioning.declaration import Declaration
from pulumi_takoform.provisioning.gate import NEEDS_DEPLOYMENT
from pulumi_takoform.provisioning.review import Predecessor, Review
from pulumi_takoform.provisioning.stored import State, Values
from pulumi_takoform.text import quote

Address = tuple[str, str]
"""A space and a name."""


@dataclass(eq=False)
class Entry:
    """One declaration, and the calls so far for it. The engine makes those one after another."""

    declaration: Declaration
    old_inputs: Values | None = None
    predecessor: Predecessor | None = None
    diff_deletes_first: bool = False
    review: Review[Any] | None = None
    """The review of the create that is to come."""
    postponed_review: Review[Any] | None = None
    """A preview's review of an unchanged trigger. `diff` makes it, unless the trigger is on the embedded host."""

    @property
    def step(self) -> Step:
        """Say what follows a check with no old inputs, which is the engine's last word before it acts."""
        if not (self.declaration.deletes_first or self.diff_deletes_first):
            return Step.CREATE_FIRST
        # A create, `--replace` and a taint all start with no old inputs.
        return Step.DELETE_FIRST if self.predecessor else Step.CANNOT_TELL


class CallOrder:
    """The provider's threads share one. A lock guards all that it holds."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._entries: dict[str, Entry] = {}
        self._by_address: dict[Address, Entry] = {}
        self._by_old_address: dict[Address, Entry] = {}
        self._awaiting_diff: dict[Address, Entry] = {}
        self._cannot_tell: dict[Entry, Review[Any]] = {}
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
            elif entry.predecessor:
                self._awaiting_diff.pop((entry.predecessor.space, entry.predecessor.name), None)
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

    def will_create(self, entry: Entry, review: Review[Any]) -> None:
        """Keep the review of a check with no old inputs, for the delete and the create that may follow it."""
        with self._lock:
            entry.review, old = review, entry.predecessor
            if review.step is Step.CANNOT_TELL:
                self._cannot_tell[entry] = review
            plans_a_delete = review.step is Step.DELETE_FIRST and not entry.declaration.retained
            if plans_a_delete and entry.declaration.preview and old and old.state:
                self._leaving.add(old.state.uid)

    def is_leaving(self, uid: str) -> bool:
        """Say whether a preview has planned this trigger's delete ahead of its replacement. At `up`, the host says."""
        with self._lock:
            return uid in self._leaving

    def creating(self, address: Address) -> Entry | None:
        """Return the entry that is being created. Any delete for it has happened."""
        with self._lock:
            if entry := self._by_address.get(address):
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

    def objection(self, state: State) -> str | None:
        """Say why a trigger's delete must not happen: it may start a `--replace` whose create would be refused."""
        with self._lock:
            if state.worker is None or state.address in self._by_old_address:
                return None
            for entry, review in self._cannot_tell.items():
                if review.existing and review.existing.uid == state.uid:  # So that was the declaration's own.
                    entry.predecessor = Predecessor.from_state(state)
                    del self._cannot_tell[entry]
                    return None
            for review in self._cannot_tell.values():
                if review.decision is Decision.CREATE_IF_DELETED:
                    return f"the name {quote(review.wanted.name)} is taken. Pass adopt=True, or another name."
                if not review.verified and (review.wanted.space, review.wanted.worker) != (state.space, state.worker):
                    return f"worker {quote(review.wanted.worker)} may have no scheduled handler. {NEEDS_DEPLOYMENT}"
            return None

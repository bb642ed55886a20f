"""What the order of the engine's calls reveals, in one run of it.

A dynamic provider is told neither a resource's URN nor that a call is part of a replacement. Nothing here permits a
delete: only the engine's own call does. What cannot be told is a reason to hold one back.
"""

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
    """One declaration, and the calls so far for it."""

    noun: str
    declaration: Declaration
    old_inputs: Values | None = None
    predecessor: Predecessor | None = None
    unchanged: bool = False
    """Whether its diff found no change."""
    review: Review[Any] | None = None
    """Of the create that is to come."""

    @property
    def step(self) -> Step:
        """For a check with no old inputs, which is the engine's last word before it deletes or creates."""
        if self.predecessor is None:
            return Step.CANNOT_TELL  # A create, `--replace` and a taint all start like this.
        # With no change, it is finishing a replacement whose delete it counts as done.
        return Step.NEW if self.unchanged else Step.REPLACING


class CallOrder:
    def __init__(self) -> None:
        self.leaving: set[str] = set()
        """The uids of the resources whose diff made them a replacement."""
        self._entries: dict[str, Entry] = {}
        self._by_address: dict[Address, Entry] = {}
        self._by_old_address: dict[Address, Entry] = {}
        self._awaiting_diff: dict[Address, Entry] = {}
        self._awaiting_create: dict[Entry, None] = {}
        self._last_checked: Entry | None = None
        self._holders: defaultdict[str, set[str]] = defaultdict(set)

    def checked(self, noun: str, declaration: Declaration, address: Address | None, olds: Values) -> Entry:
        key = declaration.default_name or str(address)
        self._last_checked = entry = self._entries.setdefault(key, Entry(noun, declaration))
        if address and self._by_address.setdefault(address, entry) is not entry:
            raise TakoformError(
                f"name {quote(address[1])}: another resource in this program has it. Pass another name."
            )
        if olds:
            old_address = olds["space"], olds["name"]
            entry.old_inputs, entry.predecessor = olds, Predecessor(*old_address, olds.get("worker"))
            self._awaiting_diff[old_address] = self._by_old_address[old_address] = entry
        return entry

    def will_create(self, entry: Entry, review: Review[Any]) -> None:
        entry.review = review
        self._awaiting_create[entry] = None

    def diffed(self, state: State, *, replaces: bool, updates: bool) -> Entry | None:
        """None if no check came first: in a refresh, or for a dependent of a resource that is being replaced."""
        entry = self._awaiting_diff.pop(state.address, None)
        if entry:
            entry.predecessor = Predecessor(*state.address, state.worker, state)
            entry.unchanged = not (replaces or updates)
            if not replaces:
                self.hold(state)
        if replaces and entry:
            self.leaving.add(state.uid)
        return entry

    def replacer_of_worker(self, trigger: State, *, by_uid: bool) -> Entry | None:
        """For a trigger that was diffed with no check, and with its worker unknown: the declaration for which that
        worker is being replaced. The engine diffs dependents right after that declaration's last check."""
        self.leaving.add(trigger.uid)
        entry, worker = self._last_checked, (trigger.space, trigger.worker or "")
        if entry is None or entry.noun != "worker" or entry not in self._awaiting_create:
            return None
        if entry.predecessor is None and (by_uid or self._by_address.get(worker) is entry):
            entry.predecessor = Predecessor(*worker, None)
            self._by_old_address[worker] = entry
        return entry if self._by_old_address.get(worker) is entry else None

    def objection(self, noun: str, state: State) -> str | None:
        """Why a delete must not happen: it may be the first half of a `--replace` whose create would be refused."""
        if state.uid in self.leaving or state.address in self._by_old_address:
            return None
        unexplained = [e.review for e in [*self._awaiting_create] if e.noun == noun and not e.predecessor and e.review]
        if any(review.existing and review.existing.uid == state.uid for review in unexplained):
            self._explain(state)
            return None
        for review in unexplained:
            if review.decision is Decision.CREATE_IF_DELETED:
                return f"the name {quote(review.wanted.name)} is taken. Pass adopt=True, or another name."
            if not review.verified and (review.wanted.space, review.wanted.worker) != (state.space, state.worker):
                return f"worker {quote(review.wanted.worker)} may have no scheduled handler. {NEEDS_DEPLOYMENT}"
        return None

    def creating(self, address: Address) -> Entry | None:
        """None if no check came first: `--target` makes a dependent again from its old inputs."""
        entry = self._by_address.get(address)
        if entry:
            self._awaiting_create.pop(entry, None)
        return entry

    def declared_at(self, address: Address) -> Entry | None:
        return self._by_address.get(address)

    def hold(self, state: State) -> None:
        self._holders[state.uid].add(state.owner_id)

    def held_by_another(self, state: State) -> bool:
        """Whether a resource that is still in the program has adopted this uid, as happens on a rename."""
        return bool(self._holders[state.uid] - {state.owner_id})

    def _explain(self, state: State) -> None:
        """The engine deletes what has a declaration's name, so that was the declaration's own."""
        if entry := self._by_address.get(state.address):
            entry.predecessor = Predecessor(*state.address, state.worker, state)

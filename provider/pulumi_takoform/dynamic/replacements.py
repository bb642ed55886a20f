"""Carry out the engine's deletes so that a replacement which cannot finish loses nothing."""

import sys
import threading
from dataclasses import replace
from typing import Any

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.dynamic.call_order import Address, CallOrder, Entry
from pulumi_takoform.dynamic.deletes import AskedDeletes
from pulumi_takoform.dynamic.redaction import Redactor
from pulumi_takoform.dynamic.values import Props
from pulumi_takoform.provisioning import provisioner as provisioning
from pulumi_takoform.provisioning.decision import Step
from pulumi_takoform.provisioning.declaration import Declaration
from pulumi_takoform.provisioning.kinds.worker import HttpWorkerKind
from pulumi_takoform.provisioning.provisioner import LocatedResource, Provisioner
from pulumi_takoform.provisioning.stored import State
from pulumi_takoform.text import quote

_VACATING_SECONDS = 10


class Replacements:
    """The delete of a trigger that goes with its worker waits for the worker's. If any trigger then turns out to stay,
    as one that is retained does, the worker cannot go, and none has been deleted."""

    def __init__(self, calls: CallOrder, redactor: Redactor) -> None:
        self._calls = calls
        self._redactor = redactor
        self._asked = AskedDeletes()
        self._going: dict[Address, tuple[Provisioner[Any], State]] = {}
        """The triggers that go with their workers."""
        self._replacers: dict[Address, Entry] = {}
        """By the address of the old worker."""
        self._successors: dict[Entry, LocatedResource] = {}
        self._deleted: set[str] = set()
        self._a_delete_ended = threading.Condition()

    def goes_with_its_worker(self, provisioner: Provisioner[Any], trigger: State, *, by_uid: bool) -> None:
        """Raises if that worker must not be replaced. No step has started yet."""
        entry, worker = self._calls.replacer_of_worker(trigger, by_uid=by_uid), (trigger.space, trigger.worker or "")
        if not (entry and entry.review and entry.predecessor):
            return
        review = entry.review
        if worker not in self._replacers and review.step is Step.CANNOT_TELL:
            HttpWorkerKind().judge(
                replace(review, step=Step.REPLACING, predecessor=entry.predecessor), provisioner.hosts
            )
        self._replacers[worker], self._going[trigger.address] = entry, (provisioner, trigger)

    def stays(self, state: State) -> None:
        self._asked.forget(state.uid)

    def delete(self, provisioner: Provisioner[Any], state: State) -> None:
        if self._calls.held_by_another(state):
            return
        self._asked.note(state.uid, state.owner_id)
        if problem := self._calls.objection(provisioner.kind.noun, state):
            raise TakoformError(
                f"{provisioner.kind.noun} {quote(state.name)} was not deleted, because its replacement could be "
                f"refused: {problem}"
            )
        if self._going.get(state.address) != (provisioner, state):
            self._carry_out(provisioner, state)

    def before_create(self, provisioner: Provisioner[Any], entry: Entry) -> None:
        old = entry.predecessor and entry.predecessor.state
        if old and self._asked.asked_by(old.uid) == old.owner_id and not entry.declaration.retained:
            self._carry_out(provisioner, old)
        existing = entry.review and entry.review.existing
        if existing and existing.uid in self._calls.leaving and not (old and old.uid == existing.uid):
            with self._a_delete_ended:  # Another declaration is giving up this name, in a step that runs beside ours.
                self._a_delete_ended.wait_for(lambda: existing.uid in self._deleted, _VACATING_SECONDS)

    def after_create(self, entry: Entry, made: LocatedResource) -> None:
        self._asked.forget(made.resource.uid)
        self._successors[entry] = made
        for provisioner, trigger in [*self._going.values()] if entry in self._replacers.values() else ():
            ours = self._replacers[trigger.space, trigger.worker or ""] is entry
            if ours and self._asked.asked_by(trigger.uid):  # The old worker was retained, so its delete never came.
                self._carry_out(provisioner, trigger)

    def follow_worker(self, props: Props, noun: str) -> tuple[Props, Entry]:
        """With `--target` on a worker, the engine makes its triggers again from their old inputs, unchecked."""
        replacer = self._replacers.get((props["space"], props.get("worker", "")))
        if replacer is None or replacer not in self._successors or (props["space"], props["name"]) not in self._going:
            return props, Entry(noun, Declaration())
        worker, (_, old) = self._successors[replacer].resource, self._going[props["space"], props["name"]]
        followed = {"worker": worker.name, "space": worker.space}
        if "worker_uid" in props:
            followed["worker_uid"] = worker.uid
        declaration = replace(replacer.declaration, default_name=old.default_name, retained=False, secret_inputs=())
        return props | followed, Entry(noun, declaration)

    def _carry_out(self, provisioner: Provisioner[Any], state: State) -> None:
        if located := provisioner.find(state):
            if state.worker is None:
                self._delete_triggers_of(located)
            self._delete(provisioner.kind.noun, located)
        self._ended(state.uid)

    def _delete_triggers_of(self, worker: LocatedResource) -> None:
        """All or none. With none, the host refuses the worker's delete, and names them."""
        host, space = worker.host, worker.resource.space
        calling = host.ownership(worker.resource).triggers
        asked = {trigger.uid: self._asked.asked_by(trigger.uid) for trigger in calling}
        if not all(asked[t.uid] and (t.owner is None or t.owner.id == asked[t.uid]) for t in calling):
            return
        for trigger in calling:
            if live := host.read(space, trigger.name, trigger.uid):
                self._delete("trigger", LocatedResource(host, live, asked[trigger.uid] or "", ""))
            self._ended(trigger.uid)

    def _delete(self, noun: str, located: LocatedResource) -> None:
        if owner := provisioning.delete(located):
            remark = f"{noun} {quote(located.resource.name)} has been adopted by {owner}, so it stays on the host"
            print(self._redactor.redact(f"{remark}, and only leaves this stack's state"), file=sys.stderr)

    def _ended(self, uid: str) -> None:
        self._asked.forget(uid)
        with self._a_delete_ended:
            self._deleted.add(uid)
            self._a_delete_ended.notify_all()

"""The engine's calls for one kind of resource, answered with typed values from `provisioning`."""

import sys
from collections.abc import Callable
from typing import Generic

from pulumi.dynamic import CheckFailure, CheckResult, CreateResult, DiffResult, ReadResult, UpdateResult
from pydantic import ValidationError

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.digests import digest
from pulumi_takoform.dynamic.call_order import CallOrder, Entry
from pulumi_takoform.dynamic.redaction import Redactor, without_secret
from pulumi_takoform.dynamic.values import Props, from_engine, outputs_of, take_apart, to_engine, with_own_environment
from pulumi_takoform.form.problems import problems_of
from pulumi_takoform.provisioning.decision import Step
from pulumi_takoform.provisioning.declaration import Declaration
from pulumi_takoform.provisioning.holders import new_lineage
from pulumi_takoform.provisioning.locating import is_another_host, is_rebuilding
from pulumi_takoform.provisioning.provisioner import Provisioner
from pulumi_takoform.provisioning.review import InputsT, Review
from pulumi_takoform.provisioning.stored import (
    UNKNOWN,
    Connection,
    State,
    Values,
    is_unknown,
    read_state,
)
from pulumi_takoform.state.layout import stored_inputs, upgrade
from pulumi_takoform.text import quote

_NOT_FROM_THE_PROGRAM = ("trouble", "live_", "lineage")  # ignore_changes=["*"] copies these from the old inputs.


class EngineAdapter(Generic[InputsT]):
    """Each public method answers the engine's call of the same name."""

    def __init__(self, provisioner: Provisioner[InputsT], calls: CallOrder, redactor: Redactor) -> None:
        self._provisioner = provisioner
        self._kind = provisioner.kind
        self._hosts = provisioner.hosts
        self._calls = calls
        self._redactor = redactor
        self._updating = self._kind.model.fields_that("update")
        self._host_answers = True

    def check(self, olds: Props, news: Props) -> CheckResult:
        given, declaration = take_apart(news)
        self._redactor.learn(given, declaration.secret_inputs)
        problems = ["its arguments were refused; see the error that names it"] if declaration.refused else []
        try:
            given = given if problems else self._checked(olds and upgrade(olds), given, declaration)
        except (ValidationError, TakoformError) as error:
            problems = self._messages(error, declaration)
        # With a property's name, the engine would also print its raw value. Each message names its own field.
        return CheckResult(to_engine(stored_inputs(given)), [CheckFailure("", text) for text in problems])

    def problems_without_a_host(self, news: Props) -> list[str]:
        """List what `check` would refuse in the arguments themselves."""
        given, declaration = take_apart(news)
        self._redactor.learn(given, declaration.secret_inputs)
        try:
            self._parse(given)
        except ValidationError as error:
            return self._messages(error, declaration)
        return []

    def diff(self, olds: Props, news: Props) -> DiffResult:
        state, old, new = read_state(olds), upgrade(olds), upgrade(from_engine(news))
        replaces, updates = self._changes(old, new)
        if entry := self._calls.diffing(state):
            if entry.postponed_review and not state.host_id:
                self._provisioner.review(entry.postponed_review)
            if new.get("endpoint") != state.endpoint or (replaces and self._is_on_another_host(state)):
                self._provisioner.find(state, rebuilding=is_rebuilding())  # It raises before anything is made there.
            if not (replaces or entry.declaration.preview) and self._must_make_again(state):
                replaces = ["uid"]
            if not (replaces or updates or entry.declaration.preview):
                self._ask_host(lambda: self._provisioner.keep_program_name(state, entry.declaration))
            if not replaces and any((entry.old_inputs or {}).get(field) != new.get(field) for field in updates):
                # The engine then compares the inputs itself, which is the only way for it to apply replace_on_changes.
                return DiffResult(changes=None)
        elif replaces and is_unknown(new):  # The engine asks what goes ahead of a resource that is deleted first.
            self._calls.will_delete_before_check(state)
        return DiffResult(changes=bool(replaces or updates), replaces=replaces)

    def create(self, props: Props) -> CreateResult:
        inputs = upgrade(props)
        wanted = self._kind.model.model_validate(inputs)
        entry = self._calls.creating((wanted.space, wanted.name)) or Entry(Declaration())
        review = Review(wanted, entry.declaration, step=Step.CREATE_FIRST)
        self._calls.complete(review, entry)
        is_plain = bool(entry.review and not (entry.review.existing or entry.review.swapped))
        located = self._provisioner.create(review, is_plain=is_plain)
        self._calls.created(located.resource.uid, located.owner_id)
        change_mark: str | None
        if entry.predecessor and entry.predecessor.state:
            change_mark = _next_mark(entry.predecessor.state.change_mark)
        else:  # After `--replace` or a taint the old mark is not known, so a random one must do.
            change_mark = None if is_plain else _next_mark(located.owner_id)
        outputs = outputs_of(self._kind, inputs | _own_outputs(entry.declaration, change_mark), located)
        return CreateResult(located.resource.uid, outputs)

    def read(self, reference: str, props: Props) -> ReadResult:
        values, lineage = upgrade(with_own_environment(props)), {}
        if "uid" in values:
            state = read_state(props)
            located = self._provisioner.find(state, rebuilding=is_rebuilding())
            values["endpoint_source"] = self._hosts.connection_for(state).endpoint_source
            lineage = {"lineage": state.lineage}
        else:
            connection = Connection.model_validate(values)
            located = self._provisioner.look_up(connection, values.get("api"), values["space"], reference)
        if located is None:
            return ReadResult("", {})
        outputs = outputs_of(self._kind, values, located)
        if drift := self._kind.settings_drift(located.host, located.resource.uid, outputs):
            outputs["trouble"] = drift
        inputs = {field: value for field, value in outputs.items() if field in self._kind.model.model_fields}
        return ReadResult(reference, outputs, stored_inputs(inputs | lineage))

    def update(self, olds: Props, news: Props) -> UpdateResult:
        state, inputs = read_state(olds), upgrade(news)
        declaration = (self._calls.declared_at(state.address) or Entry(Declaration())).declaration
        located = self._provisioner.update(state, upgrade(olds), self._kind.model.model_validate(inputs), declaration)
        own = _own_outputs(declaration, _next_mark(state.change_mark))
        return UpdateResult(outputs_of(self._kind, inputs | own, located))

    def delete(self, outputs: Props) -> None:
        state = read_state(outputs)
        if self._calls.has_another_owner(state):
            return
        located = self._provisioner.find(state)
        recorded = located and located.resource.ownership
        deletion = self._calls.deleting(state, recorded.owner if recorded else None)
        if deletion.objection:
            raise TakoformError(
                f"{self._kind.noun} {quote(state.name)} was not deleted, because its replacement could be refused: "
                f"{deletion.objection}"
            )
        adopter = self._provisioner.delete(
            state,
            located,
            deletion.declaration.as_owner(state.owner_id),
            name_is_wanted=self._calls.declared_at(state.address) is not None,
            is_first_half=deletion.is_first_half,
        )
        if adopter:
            self._say(
                f"{self._kind.noun} {quote(state.name)} has been adopted by {adopter}, so it stays on the host, and "
                "only leaves this stack's state"
            )

    def _checked(self, olds: Values, given: Values, declaration: Declaration) -> Values:
        entry = self._calls.checking(declaration, olds)
        old = entry.old_inputs or {}
        if given.get("derived_name") is True and old.get("derived_name") and self._kind.can_inherit_name(old):
            given["name"] = old["name"]  # The name lasts through an alias, and through a replacement.
        if olds and declaration.ignores_worker:  # The engine has put back the worker's name, but cannot see its uid.
            given["worker_uid"] = olds.get("worker_uid")
        wanted, unknown = self._parse(given)
        self._hosts.note_program(wanted, token_in_config=declaration.token_in_config)
        review = Review(wanted, declaration, frozenset(unknown), previous=olds)
        if review.knows("space", "name"):
            self._calls.reserve(entry, (wanted.space, wanted.name))
        if not olds:
            review.step = entry.step
            self._calls.complete(review, entry)
        inputs = wanted.model_dump(exclude_none=True) | unknown
        names_its_worker = not self._kind.is_worker and declaration.worker_handlers is None
        if olds and declaration.preview and names_its_worker and not any(self._changes(olds, inputs)):
            # The embedded host keeps the gate for a trigger that it has. Only `diff` is told which host that is.
            entry.postponed_review = review
            added: Values = {field: olds[field] for field in ("schedule", "gate") if field in olds}
        else:
            added = self._provisioner.review(review)
        lineage = entry.predecessor and entry.predecessor.lineage
        if not olds:
            self._calls.will_create(entry, review)
            self._remark(review, added)
            # A saved plan must hold at `up`, so a preview leaves a random value unknown.
            lineage = lineage or (UNKNOWN if declaration.preview else new_lineage())
        return inputs | added | ({"lineage": lineage} if lineage else {})

    def _changes(self, old: Values, new: Values) -> tuple[list[str], list[str]]:
        """List the changed fields that replace the resource, and those that update it."""
        updates = [field for field in self._updating if old.get(field) != new.get(field)]
        return self._kind.replacing_changes(old, new), updates

    def _parse(self, given: Values) -> tuple[InputsT, Values]:
        """Return the typed inputs, with a stand-in for each that is unknown, and those unknown ones."""
        given = {name: v for name, v in given.items() if v is not None and not name.startswith(_NOT_FROM_THE_PROGRAM)}
        unknown = {field: value for field, value in given.items() if is_unknown(value)}
        stand_ins = {"name": "unknown", "space": "unknown"} | self._kind.stand_ins(given) if unknown else {}
        known = {field: value for field, value in given.items() if field not in unknown}
        return self._kind.model.model_validate({f: v for f, v in stand_ins.items() if f in unknown} | known), unknown

    def _is_on_another_host(self, state: State) -> bool:
        return is_another_host(self._hosts.for_state(state), state)

    def _must_make_again(self, state: State) -> bool:
        """Say whether a delete or a swap that Pulumi never recorded has taken the resource, and its name can be had.

        After an undo the inputs are as in state, so nothing else would show it.
        """
        if not self._ask_host(lambda: self._provisioner.is_gone(state)):
            return False
        gone = f"{self._kind.noun} {quote(state.name)} is no longer on the host"
        if self._provisioner.has_lost_its_name(state):
            self._say(f"{gone}, and one that this stack did not make has its name. `pulumi refresh` forgets it.")
            return False
        self._say(f"{gone}, so it is made again")
        return True

    def _ask_host(self, ask: Callable[[], object]) -> object:
        """Ask about an unchanged resource. That must not stop an `up` while the host is away, so it fails only once."""
        try:
            return ask() if self._host_answers else None
        except TakoformError as error:
            self._host_answers = False
            self._say(f"unchanged triggers were not compared with the host: {error}")
            return None

    def _messages(self, error: ValidationError | TakoformError, declaration: Declaration) -> list[str]:
        if isinstance(error, TakoformError):
            return [self._redactor.redact(str(error))]
        texts = (without_secret(problem, declaration.secret_inputs) for problem in problems_of(error))
        return [*map(self._redactor.redact, texts)]

    def _remark(self, review: Review[InputsT], added: Values) -> None:
        """Print what a reader of the plan must know. A preview shows the inputs only with --diff."""
        subject = f"{self._kind.noun} {quote(review.wanted.name)}"
        if not review.verified:
            self._say(f"{subject}: its worker's scheduled handler is unverified until `up`")
        if isinstance(live := added.get("live_cron"), str):
            self._say(f"{subject}: it adopts a live trigger, whose cron is {quote(live)} ({added['live_schedule']})")

    def _say(self, remark: str) -> None:
        print(self._redactor.redact(remark), file=sys.stderr)


def _own_outputs(declaration: Declaration, change_mark: str | None) -> Values:
    """Give the outputs that come from neither the inputs nor the host."""
    return {
        # It is no input, since it can come out after a plan was saved.
        "secret_inputs": declaration.secret_inputs or None,
        "change_mark": change_mark,
    }


def _next_mark(last: str) -> str:
    """Follow from the last mark alone, so that two stacks which were deployed alike have the same marks."""
    return digest(last)[:16]

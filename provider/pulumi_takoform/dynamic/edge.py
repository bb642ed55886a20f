"""The engine's calls for one kind of resource, answered with typed values from `provisioning`."""

import sys
from dataclasses import replace
from typing import Generic

from pulumi.dynamic import CheckFailure, CheckResult, CreateResult, DiffResult, ReadResult, UpdateResult
from pydantic import ValidationError

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.dynamic.call_order import CallOrder, Entry
from pulumi_takoform.dynamic.redaction import Redactor, without_secret
from pulumi_takoform.dynamic.replacements import Replacements
from pulumi_takoform.dynamic.values import Props, check_format, from_engine, outputs_of, state_in, take_apart, to_engine
from pulumi_takoform.form.problems import problems_of
from pulumi_takoform.provisioning.decision import Step
from pulumi_takoform.provisioning.declaration import Declaration
from pulumi_takoform.provisioning.provisioner import Provisioner
from pulumi_takoform.provisioning.review import InputsT, Review
from pulumi_takoform.provisioning.stored import Connection, Values, is_unknown
from pulumi_takoform.text import quote

_NOT_FROM_THE_PROGRAM = ("trouble", "live_")  # ignore_changes=["*"] copies these from the old inputs.


class Edge(Generic[InputsT]):
    def __init__(
        self, provisioner: Provisioner[InputsT], calls: CallOrder, replacements: Replacements, redactor: Redactor
    ) -> None:
        self._provisioner = provisioner
        self._kind = provisioner.kind
        self._hosts = provisioner.hosts
        self._calls = calls
        self._replacements = replacements
        self._redactor = redactor
        self._replacing = self._kind.model.fields_that("replace")
        self._updating = self._kind.model.fields_that("update")

    def check(self, olds: Props, news: Props) -> CheckResult:
        given, declaration = take_apart(news)
        self._redactor.learn(given, declaration.secret_inputs)
        problems = ["its arguments were refused; see the error that names it"] if declaration.refused else []
        try:
            given = given if problems else self._checked(olds, given, declaration)
        except ValidationError as error:
            problems = [without_secret(problem, declaration.secret_inputs) for problem in problems_of(error)]
        except TakoformError as error:
            problems = [str(error)]
        # With a property's name, the engine would also print its raw value. Each message names its own field.
        return CheckResult(to_engine(given), [CheckFailure("", self._redactor.redact(text)) for text in problems])

    def diff(self, olds: Props, news: Props) -> DiffResult:
        state, new = state_in(olds), from_engine(news)
        replaces = [field for field in self._replacing if self._kind.differs(field, olds, new)]
        updates = [field for field in self._updating if self._kind.differs(field, olds, new)]
        entry = self._calls.diffed(state, replaces=bool(replaces), updates=bool(updates))
        if entry is None and "worker" in replaces and is_unknown(new.get("worker_uid", new["worker"])):
            self._replacements.goes_with_its_worker(self._provisioner, state, by_uid="worker_uid" in new)
        if entry and not replaces:
            self._replacements.stays(state)
        if entry and new.get("endpoint") != state.endpoint:
            self._provisioner.find(state)
        if entry and not replaces and any((entry.old_inputs or {}).get(field) != new.get(field) for field in updates):
            # The engine then compares the inputs itself, which is the only way for it to apply replace_on_changes.
            return DiffResult(changes=None, delete_before_replace=True)
        return DiffResult(changes=bool(replaces or updates), replaces=replaces, delete_before_replace=True)

    def create(self, props: Props) -> CreateResult:
        entry = self._calls.creating((props["space"], props["name"]))
        if entry is None:
            props, entry = self._replacements.follow_worker(props, self._kind.noun)
        review = Review(self._kind.model.model_validate(props), entry.declaration, step=Step.NEW)
        review.predecessor = entry.predecessor
        self._replacements.before_create(self._provisioner, entry)
        located = self._provisioner.create(review)
        outputs = outputs_of(self._kind, _with_secrecy(props, entry.declaration), located)
        self._calls.hold(state_in(outputs))
        self._replacements.after_create(entry, located)
        return CreateResult(located.resource.uid, outputs)

    def read(self, reference: str, props: Props) -> ReadResult:
        if "uid" in props:
            state = state_in(props)
            located = self._provisioner.find(state)
            props = props | {"endpoint_source": self._hosts.connection_for(state).endpoint_source}
        else:
            connection = Connection.model_validate(props)
            located = self._provisioner.look_up(connection, props.get("api"), props["space"], reference)
        if located is None:
            return ReadResult("", {})
        outputs = outputs_of(self._kind, props, located)
        if trouble := self._kind.settings_drift(located.host, located.resource.uid, outputs):
            outputs["trouble"] = trouble
        inputs = {field: value for field, value in outputs.items() if field in self._kind.model.model_fields}
        return ReadResult(reference, outputs, inputs)

    def update(self, olds: Props, news: Props) -> UpdateResult:
        state, wanted = state_in(olds), self._kind.model.model_validate(news)
        entry = self._calls.declared_at(state.address)
        declaration = entry.declaration if entry else Declaration()
        located = self._provisioner.update(state, olds, wanted, declaration)
        return UpdateResult(outputs_of(self._kind, _with_secrecy(news, declaration), located))

    def delete(self, outputs: Props) -> None:
        self._replacements.delete(self._provisioner, state_in(outputs))

    def _checked(self, olds: Props, given: Values, declaration: Declaration) -> Values:
        check_format(olds)
        if given.get("derived_name") is True and olds.get("derived_name"):
            given["name"] = olds["name"]  # An alias keeps the name.
        given = {name: v for name, v in given.items() if v is not None and not name.startswith(_NOT_FROM_THE_PROGRAM)}
        unknown = {field: value for field, value in given.items() if is_unknown(value)}
        stand_ins = {"name": "unknown", "space": "unknown"} | self._kind.stand_ins(given) if unknown else {}
        known = {field: value for field, value in given.items() if field not in unknown}
        wanted = self._kind.model.model_validate({f: v for f, v in stand_ins.items() if f in unknown} | known)
        self._hosts.note_program(wanted, token_in_config=declaration.token_in_config)
        review = Review(wanted, declaration, unknown, previous=olds, leaving=self._calls.leaving)
        address = (wanted.space, wanted.name) if review.knows("space", "name") else None
        entry = self._calls.checked(self._kind.noun, declaration, address, olds)
        if not olds:
            review = replace(review, step=entry.step, predecessor=entry.predecessor)
        added = self._provisioner.review(review)
        if not olds:
            self._calls.will_create(entry, review)
            self._remark(entry, review, added)
        return wanted.model_dump(exclude_none=True) | unknown | added

    def _remark(self, entry: Entry, review: Review[InputsT], added: Values) -> None:
        """A preview shows what a provider prints, but the inputs only with --diff."""
        remarks = [] if review.verified else ["its worker's scheduled handler is unverified until `up`"]
        if isinstance(live := added.get("live_cron"), str):
            remarks.append(f"it adopts a live trigger, whose cron is {quote(live)} ({added['live_schedule']})")
        for remark in remarks:
            print(self._redactor.redact(f"{entry.noun} {quote(review.wanted.name)}: {remark}"), file=sys.stderr)


def _with_secrecy(inputs: Props, declaration: Declaration) -> Props:
    """An output only: whether a value is secret can come out after a plan was saved."""
    return inputs | {"secret_inputs": declaration.secret_inputs or None}

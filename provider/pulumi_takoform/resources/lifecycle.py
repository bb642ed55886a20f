"""Check, diff, create, read, update and delete, as far as they are the same for a trigger and a worker."""

import re
import secrets
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import asdict
from typing import ClassVar, Generic

from pydantic import ValidationError

from pulumi_takoform.client.errors import TakoformError, UncertainError
from pulumi_takoform.client.port import Content, Host, Resource, Selection
from pulumi_takoform.client.settings import NO_ENDPOINT
from pulumi_takoform.form.names import IDENTIFIER_PATTERN, check_space
from pulumi_takoform.form.problems import problems_of
from pulumi_takoform.resources.hosts import Hosts
from pulumi_takoform.resources.ledger import Declaration, Ledger
from pulumi_takoform.resources.models import (
    FORMAT,
    REPLACES,
    UPDATES,
    Connection,
    State,
    check_format,
    fields_that,
    read_state,
)
from pulumi_takoform.resources.review import InputsT, Props, Review, is_unknown
from pulumi_takoform.text import quote


class Lifecycle(ABC, Generic[InputsT]):
    noun: ClassVar[str]
    kind: ClassVar[type[Content]]
    model: type[InputsT]

    def __init__(self, hosts: Hosts, ledger: Ledger) -> None:
        self.hosts = hosts
        self._ledger = ledger
        self._replacing = fields_that(REPLACES, self.model)
        self._updating = fields_that(UPDATES, self.model)

    @abstractmethod
    def _stand_ins(self, news: Props) -> Props:
        """A valid value for each field that needs one while it is unknown."""

    @abstractmethod
    def _judge(self, review: Review[InputsT]) -> Props:
        """Refuse what this kind of resource must refuse, and return the inputs that `check` adds."""

    @abstractmethod
    def _content(self, wanted: InputsT) -> Content: ...

    @abstractmethod
    def _observed(self, content: Content) -> Props:
        """The inputs that say what `content` says."""

    def _cleared(self, host: Host, wanted: InputsT) -> Content:
        """The content, after a last look at the host before it is sent."""
        return self._content(wanted)

    def _offering(self, wanted: InputsT) -> Selection | None:
        return None

    def _cannot_adopt(self, existing: Resource, wanted: InputsT) -> str | None:
        return None

    def _changed(self, field: str, olds: Props, news: Props) -> bool:
        return is_unknown(news.get(field)) or olds.get(field) != news.get(field)

    def check(self, olds: Props, news: Props) -> tuple[Props, list[str]]:
        """The inputs to keep, and every reason to refuse them."""
        news = dict(news)
        hints = news.pop("declaration", {})
        news |= hints.get("inputs", {})
        if hints.get("refused"):
            return news, ["its arguments were refused; see the error that names it"]
        if news.get("derived_name") is True and olds.get("derived_name"):
            news["name"] = olds["name"]  # An alias keeps the name.
        unknown = {field for field, value in news.items() if is_unknown(value)}
        stand_ins = {"name": "unknown", "space": "unknown"} | self._stand_ins(news) if unknown else {}
        known = {field: value for field, value in news.items() if field not in unknown and value is not None}
        try:
            check_format(olds)
            wanted = self.model.model_validate(stand_ins | known)
            added = self._review(Review(wanted, unknown, hints, olds))
        except ValidationError as error:
            return news, [problem.message for problem in problems_of(error)]
        except TakoformError as error:
            return news, [str(error)]
        return wanted.model_dump(exclude_none=True) | {field: news[field] for field in unknown} | added, []

    def diff(self, olds: Props, news: Props) -> tuple[bool, list[str]]:
        """Whether anything changes, and the fields that force a replacement."""
        state = read_state(olds)
        replaces = [field for field in self._replacing if self._changed(field, olds, news)]
        if replaces:
            self._ledger.vacate((state.space, state.name))
        address = (news["space"], news["name"])
        if not any(map(is_unknown, address)) and (declaration := self._ledger.at(address)):
            declaration.outputs = olds
            if not replaces:
                self._ledger.hold(state.uid, state.claim)
            if news.get("endpoint") != state.endpoint:
                self._locate(state)
        return bool(replaces) or any(self._changed(field, olds, news) for field in self._updating), replaces

    def create(self, props: Props) -> Props:
        wanted = self.model.model_validate(props)
        if left_over := self._ledger.left_over((wanted.space, wanted.name)):
            self.delete(left_over)
        host = self.hosts.connect(wanted)
        existing = host.find(wanted.space, wanted.name)
        if existing is None:
            made = self._make(host, wanted)
        elif problem := self._taken(existing, wanted):
            raise TakoformError(problem)
        else:
            made = self._bring(host, existing, wanted)
        claim = secrets.token_hex(8)
        self._ledger.hold(made.uid, claim)
        return self._outputs(props, host, made, claim)

    def read(self, outputs: Props) -> Props | None:
        """The outputs as they are now; None if the host that made the resource says that it is gone."""
        state = read_state(outputs)
        host, found = self._locate(state)
        if found is None:
            return None
        source = self.hosts.connection_for(state).endpoint_source
        return self._outputs(outputs | {"endpoint_source": source}, host, found, state.claim)

    def look_up(self, reference: str, props: Props) -> Props:
        """The outputs of a resource that the program only reads. `reference` is NAME, SPACE/NAME or a uid."""
        space, _, name = reference.rpartition("/")
        try:
            space = check_space(space or props["space"])
        except ValueError as error:
            raise TakoformError(str(error)) from None
        host = self.hosts.connect(Connection.model_validate(props))
        valid = re.fullmatch(IDENTIFIER_PATTERN, name)
        found = (host.find(space, name) or host.read(space, name, name)) if valid else None
        if found is None or not isinstance(found.content, self.kind):
            raise TakoformError(f"{host.endpoint} has no {self.noun} {quote(name)} in space {quote(space)}.")
        return self._outputs(props, host, found, claim="")

    def update(self, olds: Props, news: Props) -> Props:
        state, wanted = read_state(olds), self.model.model_validate(news)
        host, found = self._locate(state)
        subject = f"{self.noun} {quote(state.name)}"
        if found is None:
            raise TakoformError(f"{subject} has been deleted on the host. `pulumi up --refresh` makes it again.")
        assert found.content is not None
        now = self._observed(found.content)
        edited = any(olds.get(field) != now[field] for field in self._updating if field in now)
        if edited and found.settled and found.content != self._content(wanted):
            raise TakoformError(
                f"{subject} has been changed on the host since this stack last saw it, so the plan was made from old "
                "facts. `pulumi up --refresh` shows the change, and then overwrites it."
            )
        return self._outputs(news, host, self._bring(host, found, wanted), state.claim)

    def delete(self, outputs: Props) -> None:
        state = read_state(outputs)
        if self._ledger.held_by_another(state):
            return
        host, found = self._locate(state)
        if found is not None:
            host.delete(found)
        self._ledger.note_deleted(state.uid)

    def inputs_in(self, outputs: Props) -> Props:
        return {field: value for field, value in outputs.items() if field in self.model.model_fields}

    def _review(self, review: Review[InputsT]) -> Props:
        wanted, hints = review.wanted, review.hints
        if wanted.endpoint is None:
            raise TakoformError(NO_ENDPOINT)
        self.hosts.note_program(wanted, token_in_config=bool(hints.get("token_in_config")))
        address = None if review.unknown & {"space", "name"} else (wanted.space, wanted.name)
        declaration = self._ledger.declare(hints.get("key", wanted.name), address, retained=bool(hints.get("retained")))
        if declaration is None:
            raise TakoformError(
                f"name {quote(wanted.name)}: another resource in this program has it. Pass another name."
            )
        if not review.olds:
            review.replaced = declaration.outputs
            if address:
                self._check_name(review, declaration)
        return self._judge(review)

    def _check_name(self, review: Review[InputsT], declaration: Declaration) -> None:
        wanted = review.wanted
        host = self.hosts.connect(wanted)
        review.existing = host.find(wanted.space, wanted.name, cached=review.cached)
        if review.existing is None or self._ledger.will_be_free((wanted.space, wanted.name), declaration):
            return
        if self._name_problem(review, review.existing):  # Never refuse on an old answer.
            review.existing = host.find(wanted.space, wanted.name)
            if review.existing and (problem := self._name_problem(review, review.existing)):
                raise TakoformError(problem)

    def _name_problem(self, review: Review[InputsT], existing: Resource) -> str | None:
        wanted = review.wanted
        if isinstance(existing.content, self.kind):
            if review.unknown - {"worker_uid"} and (wanted.adopt or review.replaced is None):
                return None  # `up` checks again, with everything known.
            # `pulumi up --replace` looks just like a create whose name is taken. If this could be that, let it
            # through: should it be a create after all, nothing is deleted, and `create` refuses.
            if review.replaced is None and (wanted.derived_name or existing.content == self._content(wanted)):
                return None
        return self._taken(existing, wanted)

    def _taken(self, existing: Resource, wanted: InputsT) -> str | None:
        """Why `existing` cannot become this resource, or None if it can."""
        taken = f"name {quote(wanted.name)} is taken in space {quote(wanted.space)}"
        if not isinstance(existing.content, self.kind):
            return f"{taken} by something that is not a {self.noun} ({quote(existing.form)}). Pass another name."
        if reason := self._cannot_adopt(existing, wanted):
            return f"{taken} by a {self.noun} {reason}, so even adopt=True will not take it over. Pass another name."
        # Only this declaration derives this name, so a twin under it is our own create, cut short.
        if wanted.adopt or (wanted.derived_name and existing.content == self._content(wanted)):
            return None
        return (
            f"{taken}. Pass adopt=True to take that {self.noun} over, or another name. If it is this resource, "
            "renamed in the program, give it an alias."
        )

    def _make(self, host: Host, wanted: InputsT) -> Resource:
        content = self._cleared(host, wanted)
        try:
            return host.create(wanted.space, wanted.name, content, self._offering(wanted))
        except UncertainError as error:
            with suppress(TakoformError):  # The name was free a moment ago, so a twin under it is ours.
                found = host.find(wanted.space, wanted.name)
                if found and found.settled and found.content == content:
                    return found
            then = "" if wanted.derived_name else ", and pass adopt=True if it says that the name is taken"
            raise UncertainError(f"{error} The {self.noun} may have been made. Run `pulumi up` again{then}.") from None

    def _bring(self, host: Host, found: Resource, wanted: InputsT) -> Resource:
        if found.settled and found.content == self._content(wanted):
            return found
        return host.update(found, self._cleared(host, wanted))

    def _locate(self, state: State) -> tuple[Host, Resource | None]:
        """The configured host, and the resource on it. Only the host that made it can say that it is gone."""
        host = self.hosts.connect(self.hosts.connection_for(state), state.api)
        found = host.read(state.space, state.name, state.uid)
        if found and (found.space, found.name) == (state.space, state.name) and isinstance(found.content, self.kind):
            return host, found
        subject = f"{self.noun} {quote(state.name)} (uid {quote(state.uid)})"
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
        return host, None

    def _outputs(self, inputs: Props, host: Host, resource: Resource, claim: str) -> Props:
        assert resource.content is not None
        offering = {"offering": asdict(resource.offering)} if resource.offering else {}
        place = {"endpoint": host.endpoint, "api": host.api, "form": resource.form, "space": resource.space}
        identity = {"name": resource.name, "uid": resource.uid, "generation": resource.generation, "claim": claim}
        return inputs | self._observed(resource.content) | offering | place | identity | {"format": FORMAT}

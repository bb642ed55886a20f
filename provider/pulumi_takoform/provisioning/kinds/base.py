"""What one kind of resource must say about itself. All else is the same for every kind."""

from abc import ABC, abstractmethod
from typing import ClassVar, Generic

from pulumi_takoform.client.port import Content, Host, Resource, Selection
from pulumi_takoform.form.ownership import Owner
from pulumi_takoform.provisioning.hosts import Hosts
from pulumi_takoform.provisioning.review import InputsT, Review
from pulumi_takoform.provisioning.stored import Values


class ResourceKind(ABC, Generic[InputsT]):
    noun: ClassVar[str]
    model: type[InputsT]

    @abstractmethod
    def holds(self, content: Content | None) -> bool:
        """Whether a resource on a host is of this kind."""

    @abstractmethod
    def stand_ins(self, given: Values) -> Values:
        """A valid value for each field that needs one while it is unknown."""

    @abstractmethod
    def judge(self, review: Review[InputsT], hosts: Hosts) -> Values:
        """Refuse what this kind must refuse, and return the inputs that are set for the user."""

    @abstractmethod
    def content(self, wanted: InputsT) -> Content: ...

    @abstractmethod
    def observed(self, content: Content, inputs: Values) -> Values:
        """The inputs that say what `content` says, spelt as in `inputs` where they mean the same."""

    def content_to_send(self, host: Host, wanted: InputsT) -> Content:
        """The content, after a last look at the host."""
        return self.content(wanted)

    def before_write(self, host: Host, wanted: InputsT) -> None:
        """Refuse, with nothing changed yet, what only `up` can find out."""
        return

    def prepare(self, host: Host, live: Resource, wanted: InputsT, owner: Owner | None) -> None:
        """Set what the new content needs from its first instant. The old must go on working, should that be refused."""
        return

    def configure(self, host: Host, uid: str, wanted: InputsT, owner: Owner, *, is_new: bool = False) -> None:
        """Set what a host keeps beside the content, once it has taken that."""
        return

    def settings_drift(self, host: Host, uid: str, outputs: Values) -> str | None:
        """On a refresh: what is amiss beside the content."""
        return None

    def is_same(self, live: Content | None, wanted: InputsT) -> bool:
        return live == self.content(wanted)

    def offering(self, wanted: InputsT) -> Selection | None:
        return None

    def obstacle(self, existing: Resource, review: Review[InputsT]) -> str | None:
        """Why no update could turn a resource of this kind into the wanted one."""
        return None

    def differs(self, field: str, old: Values, new: Values) -> bool:
        return old.get(field) != new.get(field)

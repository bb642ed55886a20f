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
    """What messages call a resource of this kind."""
    is_worker: ClassVar[bool] = False
    model: type[InputsT]

    @abstractmethod
    def holds(self, content: Content | None) -> bool:
        """Say whether a resource on a host is of this kind."""

    @abstractmethod
    def stand_ins(self, given: Values) -> Values:
        """Give a valid value for each field that needs one while it is unknown."""

    @abstractmethod
    def review(self, review: Review[InputsT], hosts: Hosts) -> Values:
        """Refuse what this kind must refuse, and return the inputs that are set for the user."""

    @abstractmethod
    def content(self, wanted: InputsT) -> Content:
        """Give what the host should hold for these inputs."""

    @abstractmethod
    def observed(self, content: Content, inputs: Values) -> Values:
        """Give the inputs that say what `content` says, spelt as in `inputs` where they mean the same."""

    def content_to_send(self, host: Host, wanted: InputsT, *, cached: bool = False) -> Content:
        """Give the content, completed by what only the host knows. With `cached`, an earlier answer will do."""
        return self.content(wanted)

    def before_write(self, host: Host, wanted: InputsT) -> None:
        """Refuse, with nothing changed yet, what only `up` can find out."""
        return

    def prepare(self, host: Host, live: Resource, wanted: InputsT, owner: Owner | None) -> None:
        """Set what the new content needs from its first instant. The old must go on working, should that be refused."""
        return

    def configure(self, host: Host, uid: str, wanted: InputsT, owner: Owner, *, is_new: bool = False) -> str | None:
        """Set what the host keeps beside the content, and return the revision that it gives those settings."""
        return None

    def settings_drift(self, host: Host, uid: str, outputs: Values) -> str | None:
        """Say how the host's settings differ from those that `configure` last set. A refresh asks."""
        return None

    def is_same(self, live: Content | None, wanted: InputsT) -> bool:
        """Say whether the host already holds what is wanted."""
        return live == self.content(wanted)

    def offering(self, wanted: InputsT) -> Selection | None:
        return None

    def obstacle(self, existing: Resource, review: Review[InputsT]) -> str | None:
        """Say why no update could turn `existing` into the wanted resource."""
        return None

    def can_inherit_name(self, old: Values) -> bool:
        """Say whether a resource of this kind can have the name of the one that it succeeds, whose inputs are `old`."""
        return True

    def replacing_changes(self, old: Values, new: Values) -> list[str]:
        """List the fields whose change makes the resource a replacement."""
        return [field for field in self.model.fields_that("replace") if old.get(field) != new.get(field)]

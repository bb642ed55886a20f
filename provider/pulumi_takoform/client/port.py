"""What the provider needs from a host, whichever API it speaks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from pulumi_takoform.cron.api import Grammar
from pulumi_takoform.form.gate import Versions
from pulumi_takoform.form.ownership import Owner, Ownership
from pulumi_takoform.form.specs import AnyWorkerSpec

if TYPE_CHECKING:
    from pulumi_takoform.client.embedded.provisioning import EmbeddedRoutes

Address = tuple[str, str]
"""A space and a name."""


@dataclass(frozen=True)
class Attachment:
    """A trigger's content: which worker it calls, and when. `cron` is the host's text, not what the user typed."""

    worker: str
    cron: str
    worker_uid: str | None = field(default=None, compare=False)
    grammar: Grammar | None = field(default=None, compare=False)
    """Picks the Form on the embedded host. It is None when read from an outside host, which has one Form for both."""
    timezone: str | None = None
    paused: bool | None = field(default=None, compare=False)
    """Whether its program declares it paused. None if the host was not asked: only `Host.read` asks."""
    catch_up: int | None = field(default=None, compare=False)
    """In seconds, or 0 for none. None as for `paused`, and for a WorkerCronTrigger."""


Content = Attachment | AnyWorkerSpec


@dataclass(frozen=True)
class Selection:
    """The offering that a user chose, at one revision."""

    id: str
    revision: str


@dataclass(frozen=True)
class Resource:
    """A resource as a host has it."""

    uid: str
    space: str
    name: str
    form: str
    generation: int
    content: Content | None
    """None if the provider does not manage resources of this Form."""
    offering: Selection | None = None
    trouble: str | None = None
    """Why the host may not be doing what `content` says: the last change is under way or failed, or it is not ready."""
    form_digest: str | None = None
    ownership: Ownership | None = field(default=None, compare=False)
    """What `Host.ownership` said, if reading the resource took that request."""

    @property
    def address(self) -> Address:
        return self.space, self.name


@dataclass(frozen=True)
class WorkerFacts:
    """What a host says of a worker, for the handler gate."""

    uid: str | None
    """None if the Host API refers to a worker by its name."""
    versions: Versions | None
    """Empty if the worker is not deployed. None if the Host API cannot say."""
    not_ready: str | None = None
    """What to do first, if a trigger that is made or changed now could stay stuck on the host."""


class Host(Protocol):
    """A host, through one Host API.

    A method that cannot tell raises TakoformError, so None always means that the host said "no such thing". With
    `cached`, an answer may be as old as this object. That saves most of a preview's requests.
    """

    endpoint: str
    api: str
    forms: frozenset[str]
    """The Forms that both the host and the provider know."""

    @property
    def embedded(self) -> "EmbeddedRoutes | None":
        """The embedded host's own routes, or None for an outside host."""

    def find(self, space: str, name: str, *, cached: bool = False) -> Resource | None:
        """Return the resource that keeps a new one from having this name, if there is one."""

    def read(self, space: str, name: str, uid: str, *, cached: bool = False) -> Resource | None:
        """Return the resource with this uid, and never a later one of the same name."""

    def worker(self, space: str, name: str, deployment: str | None, *, cached: bool = False) -> WorkerFacts | None:
        """Describe a worker. Only v1 and v1beta1 need the name of its `deployment`."""

    def offering_problem(self, space: str, offering: Selection | None, *, cached: bool = False) -> str | None:
        """Say why a new trigger could not be made with this offering, or without one. None if it could."""

    def check_schedule(self, content: Attachment) -> None:
        """Raise if the host cannot take this schedule. Every host takes the closed grammar, if it is not paused."""

    def absence_doubt(self, space: str, uid: str, form: str, form_digest: str | None, worker: str) -> str | None:
        """Say why a trigger that `read` did not find may be live all the same. None if it is surely gone."""

    def ownership(self, resource: Resource) -> Ownership:
        """Return a resource's owner and the triggers that call it. An outside host records neither."""

    def trigger_owners(self, project: str, stack: str) -> Mapping[Address, Owner]:
        """List the triggers that a stack of this name owns. The answer is cached. An outside host records no owner."""

    def create(
        self,
        space: str,
        name: str,
        content: Content,
        offering: Selection | None = None,
        owner: Owner | None = None,
        replaces: Resource | None = None,
    ) -> Resource:
        """Create a resource.

        The embedded host can swap the new trigger for `replaces`, whatever its space and name, in one transaction.
        It refuses with `not_found` if that one is gone, and `generation_conflict` if it has changed.
        """

    def update(
        self, resource: Resource, content: Content, owner: Owner | None = None, *, adopt: bool = False
    ) -> Resource:
        """Change a resource in place. The embedded host refuses if it has another owner, unless `adopt` is set."""

    def delete(self, resource: Resource, owner: Owner | None = None, *, awaits_successor: bool = False) -> None:
        """Delete a resource, or do nothing if it is gone. A worker that triggers still call is tried for 5 s.

        With `awaits_successor`, the embedded host keeps what a trigger has for the next one of the same lineage.
        """

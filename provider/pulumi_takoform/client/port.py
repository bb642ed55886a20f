"""What the provider needs from a host, whichever API it speaks."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.cron.api import Grammar
from pulumi_takoform.form.gate import Versions
from pulumi_takoform.form.ownership import Owner, Ownership
from pulumi_takoform.form.specs import WorkerSpec
from pulumi_takoform.text import quote

if TYPE_CHECKING:
    from pulumi_takoform.client.embedded import EmbeddedRoutes

_OUTSIDE_CRON_LENGTH = 64


@dataclass(frozen=True)
class Attachment:
    """What a trigger says. Its cron is a host's text, never what a user typed."""

    worker: str
    cron: str
    worker_uid: str | None = field(default=None, compare=False)
    grammar: Grammar | None = field(default=None, compare=False)
    """It picks the embedded host's Form. None when read from an outside host, which has one Form for both."""
    timezone: str | None = None


Content = Attachment | WorkerSpec


@dataclass(frozen=True)
class Selection:
    """An offering, at one revision."""

    id: str
    revision: str


@dataclass(frozen=True)
class Resource:
    uid: str
    space: str
    name: str
    form: str
    generation: int
    content: Content | None
    """None for a Form that is not ours to manage."""
    offering: Selection | None = None
    trouble: str | None = None
    """Why the host may not be doing what `content` says: the last change is under way or failed, or it is not ready."""
    form_digest: str | None = None


@dataclass(frozen=True)
class WorkerFacts:
    uid: str | None
    """None where the API refers to a worker by name."""
    versions: Versions | None
    """Empty for a worker that is not deployed; None if the host cannot be asked."""
    ready: bool = True


def check_outside_schedule(endpoint: str, content: Attachment) -> None:
    """Every official trigger Form takes a portable cron, in UTC."""
    if content.timezone:
        raise TakoformError(
            f"{endpoint} has no TimezoneSchedule; only `takoform-cron serve` does. On this host, use a "
            "WorkerCronTrigger, whose times are in UTC."
        )
    if len(content.cron) > _OUTSIDE_CRON_LENGTH:
        raise TakoformError(
            f"cron: its portable form has {len(content.cron)} characters, and {endpoint} takes {_OUTSIDE_CRON_LENGTH} "
            "at most. Split it between two triggers."
        )


def unseen_worker(worker: str) -> str:
    """A host keeps a worker for as long as a trigger calls it, but hides both from another tenant."""
    return f"its worker {quote(worker)} cannot be seen either, which is what another tenant's token would show"


class Host(Protocol):
    """Methods raise TakoformError when they cannot tell, so None always means that the host said "no such thing".

    With `cached`, an answer may be as old as this object. That is for previews, where it saves most requests.
    """

    endpoint: str
    api: str
    forms: frozenset[str]
    """The Forms, of those we know, that the host serves."""

    @property
    def embedded(self) -> "EmbeddedRoutes | None":
        """None unless it is `takoform-cron serve`."""

    def find(self, space: str, name: str, *, cached: bool = False) -> Resource | None:
        """Whatever would keep a new resource from having this name."""

    def read(self, space: str, name: str, uid: str) -> Resource | None:
        """This very resource, never a later one of the same name."""

    def worker(self, space: str, name: str, deployment: str | None, *, cached: bool = False) -> WorkerFacts | None: ...

    def offering_problem(self, space: str, offering: Selection | None, *, cached: bool = False) -> str | None:
        """Why a new trigger could not be made with this offering, or without one."""

    def check_schedule(self, content: Attachment) -> None:
        """Raises if the host cannot take a schedule that is outside the closed grammar."""

    def absence_doubt(self, space: str, uid: str, form: str, form_digest: str | None, worker: str) -> str | None:
        """Why a trigger that `read` did not find may be live all the same."""

    def ownership(self, resource: Resource) -> Ownership:
        """With no owners, from a host that records none."""

    def create(
        self, space: str, name: str, content: Content, offering: Selection | None = None, owner: Owner | None = None
    ) -> Resource: ...

    def update(
        self, resource: Resource, content: Content, owner: Owner | None = None, *, adopt: bool = False
    ) -> Resource:
        """A host that records owners refuses if another is recorded, unless `adopt` takes the resource from it."""

    def delete(self, resource: Resource, owner: Owner | None = None) -> None:
        """Succeeds if it is already gone."""

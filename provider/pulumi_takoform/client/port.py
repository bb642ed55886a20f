"""What the provider needs from a host, whichever API it speaks."""

from dataclasses import dataclass, field
from typing import Protocol

from pulumi_takoform.form.gate import Versions
from pulumi_takoform.form.specs import WorkerSpec


@dataclass(frozen=True)
class Attachment:
    """What a trigger says. Read from a host, its cron may be in a wider grammar than ours."""

    worker: str
    cron: str
    worker_uid: str | None = field(default=None, compare=False)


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
    settled: bool = True
    """False while the last change is under way, and after it failed."""


@dataclass(frozen=True)
class WorkerFacts:
    uid: str | None
    """None where the API refers to a worker by name."""
    versions: Versions | None
    """Empty for a worker that is not deployed; None if the host cannot be asked."""
    ready: bool = True


class Host(Protocol):
    """Methods raise TakoformError when they cannot tell, so None always means that the host said "no such thing".

    With `cached`, an answer may be as old as this object. That is for previews, where it saves most requests.
    """

    endpoint: str
    api: str
    forms: frozenset[str]
    """The Forms, of those we know, that the host serves."""

    def find(self, space: str, name: str, *, cached: bool = False) -> Resource | None:
        """Whatever would keep a new resource from having this name."""

    def read(self, space: str, name: str, uid: str) -> Resource | None:
        """This very resource, never a later one of the same name."""

    def worker(self, space: str, name: str, deployment: str | None, *, cached: bool = False) -> WorkerFacts | None: ...

    def offering_problem(self, space: str, offering: Selection | None, *, cached: bool = False) -> str | None:
        """Why a new trigger could not be made with this offering, or without one."""

    def create(self, space: str, name: str, content: Content, offering: Selection | None = None) -> Resource: ...

    def update(self, resource: Resource, content: Content) -> Resource: ...

    def delete(self, resource: Resource) -> None:
        """Succeeds if it is already gone."""

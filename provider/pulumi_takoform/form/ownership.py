"""Which stack resource owns a trigger or a worker. Only the embedded host records it."""

from typing import Annotated, Self
from urllib.parse import parse_qsl, urlencode

from pydantic import BaseModel, ConfigDict, Field

from pulumi_takoform.form.names import IDENTIFIER_PATTERN, LONGEST_PROGRAM_NAME
from pulumi_takoform.text import quote

OWNER_HEADER = "Takoform-Cron-Owner"
"""On a change: who asks for it. The change is refused if another owner is recorded."""

ADOPT_HEADER = "Takoform-Cron-Adopt"
"""On an update, with the value `true`: the one who asks becomes the owner, whoever was."""

REPLACES_HEADER = "Takoform-Cron-Replaces"
"""On a trigger's create: the uid of the trigger that gives way to the new one, in one transaction."""

PAUSED_HEADER = "Takoform-Cron-Paused"
"""On a trigger's create or update, `true` or `false`: whether its program declares it paused."""

CATCH_UP_HEADER = "Takoform-Cron-Catch-Up"
"""On a trigger's create or update: its `catch_up` in seconds, or 0 for none."""

SUCCESSOR_HEADER = "Takoform-Cron-Awaits-Successor"
"""On a trigger's delete, with the value `true`: a create with the same lineage is to follow, and keeps what it has."""

OWNED_BY_ANOTHER = "owned_by_another"

_Label = Annotated[str, Field(max_length=256)]


class Owner(BaseModel):
    """Two owners are the same only if their `id` is. The rest is for people, and can repeat on another backend."""

    model_config = ConfigDict(frozen=True)

    id: str = Field(pattern=IDENTIFIER_PATTERN)
    """Random, and new each time a Pulumi resource creates or adopts."""
    project: _Label = ""
    stack: _Label = ""
    resource: _Label = ""
    """The resource's default name, which stands for its place in the program."""
    program_name: str = Field("", max_length=LONGEST_PROGRAM_NAME, pattern=r"^[^\x00]*$", exclude=True)
    """The resource's name in the program. Only a request has it: the host keeps it apart from the owner."""

    @property
    def lineage(self) -> str:
        """The part of the id before its dash, which a replacement inherits."""
        return self.id.partition("-")[0]

    def __str__(self) -> str:
        return f"stack {quote(f'{self.project}/{self.stack}')}"

    def as_header(self) -> str:
        return urlencode(dict(self))

    @classmethod
    def from_header(cls, text: str) -> Self:
        return cls.model_validate(dict(parse_qsl(text)))


class AttachedTrigger(BaseModel):
    name: str
    uid: str
    owner: Owner | None = None


class ProgramName(BaseModel):
    uid: str
    program_name: str | None
    resource: str | None
    """As its owner has it."""


class Ownership(BaseModel):
    owner: Owner | None = None
    triggers: list[AttachedTrigger] = []
    """Of a worker: the triggers that call it."""
    paused: bool = False
    """Of a trigger: whether its program declares it paused."""
    catch_up: int | None = None
    """Of a trigger: its `catch_up`, in seconds."""

"""What a rule yields."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from pydantic import Field

from pulumi_takoform.plan.steps import Planned


@dataclass(frozen=True)
class Alias:
    """What tells Pulumi that a new resource is a deleted one under another name or parent."""

    urn: str
    old_urn: str
    option: Annotated[str, Field(description="The Python to add to the new resource's ResourceOptions.")]


class Found(NamedTuple):
    urn: str | None
    message: str
    involves: tuple[Planned, ...] = ()
    """The other resources that it is about. Another change of one of them gives the finding another id."""
    aspect: str = ""
    """What tells it from the rule's other findings on this resource."""
    is_old: bool = False
    """Whether the stack had this warning before the plan, too."""
    aliases: tuple[Alias, ...] = ()
    """For a renamed trigger: its alias, and then its worker's, if that is renamed too."""


Findings = Iterator[Found]
